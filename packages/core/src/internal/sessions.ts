// Names, and lists of sessions. Shared with the dashboard and the command; not public.
export { afterEvent } from "../client/notifier.ts"
export { findByName, isCalled } from "../domain/names.ts"
