import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Info } from "../domain/info.ts"
import type { CreateError, SessionsApi } from "../domain/sessions.ts"

/** The retries while a name is reserved for a session that is still being made, and so has no id to give yet. */
const whileNameIsOnItsWay = Schedule.spaced("20 millis").pipe(Schedule.upTo({ duration: "30 seconds" }))

/** Makes a session, or else gives the running session that has its name. */
export const ifAbsent = (
  sessions: SessionsApi,
  making: Effect.Effect<Info, CreateError>,
): Effect.Effect<Info, CreateError> =>
  Effect.catchTag(making, "NameTaken", (taken) =>
    taken.id === undefined
      ? Effect.fail(taken)
      : Effect.catchTag(sessions.get({ id: taken.id }), "SessionNotFound", () => Effect.fail(taken)),
  ).pipe(Effect.retry({ while: (error) => error._tag === "NameTaken", schedule: whileNameIsOnItsWay }))
