// Lets `<Terminal>` reach the service behind a session, whether the session has effects or promises. Not public.
import type { SessionsApi } from "../domain/sessions.ts"

const key = Symbol.for("@ptyard/core/sessions")

/** The property to spread into a session, so that `sessionsOf` finds its service. */
export const backedBy = (sessions: SessionsApi): object => ({ [key]: sessions })

/** The service behind a session, or undefined if the value is not a session. */
export const sessionsOf = (session: unknown): SessionsApi | undefined => Object(session)[key]
