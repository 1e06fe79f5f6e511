// Names, and lists of sessions. Shared with the dashboard and the command; not public.
export { afterEvent } from "../client/notifier.ts"
export { resolveName, isCalled } from "../domain/names.ts"
