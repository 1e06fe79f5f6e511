// Names, and lists of sessions. Shared with the dashboard and the command; not public.
export { ifAbsent } from "../client/if-absent.ts"
export { afterEvent } from "../client/notifier.ts"
export { isUp } from "../domain/info.ts"
export { isCalled, isId, nameKeyOf, ownStack, qualifiedName, resolveName } from "../domain/names.ts"
export { defaultWaitMs } from "../domain/wait.ts"
export { WorkspaceClaims } from "../session/references.ts"
export { boundsOf } from "../workspace/bounds.ts"
export { type Bounds, folderWithin, startingIn, within } from "../workspace/scoped.ts"
