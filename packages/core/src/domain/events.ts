import * as Schema from "effect/Schema"
import { Info } from "./info.ts"

/** The schema of one kind of event. */
export const event = <const Type extends string, Fields extends Schema.Struct.Fields>(type: Type, properties: Fields) =>
  Schema.Struct({ type: Schema.Literal(type), properties: Schema.Struct(properties) })

/**
 * A change among the sessions. A run ends in a `pty.updated` that shows the exit, then one `pty.exited`.
 * `pty.missed` tells a subscriber that it fell behind, or with a count of 0, that the daemon was replaced.
 * `pty.listed` goes only to those that ask for it.
 */
export const SessionEvent = Schema.Union([
  event("pty.created", { info: Info }),
  event("pty.updated", { info: Info }),
  event("pty.exited", { id: Schema.String, exitCode: Schema.NullOr(Schema.Int) }),
  event("pty.deleted", { id: Schema.String }),
  event("pty.missed", { count: Schema.Int }),
  event("pty.listed", { sessions: Schema.Array(Info) }),
])
export type SessionEvent = typeof SessionEvent.Type
