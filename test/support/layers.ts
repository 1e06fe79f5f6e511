import { LocalSessions } from "@ptyard/core/local"
import { Effect, Schedule } from "effect"

/** Each `Sessions` layer, for `describe.each(layers)("$name", ({ layer }) => ...)`. */
export const layers = [{ name: "local", layer: LocalSessions.layer }]

/** Runs a scoped program on a layer. */
export const runOn = (layer, body) => Effect.runPromise(Effect.gen(body).pipe(Effect.scoped, Effect.provide(layer)))

/** Repeats an effect until its result passes `check`. */
export const eventually = (effect, check) =>
  Effect.suspend(() => {
    let last
    return effect.pipe(
      Effect.repeat({ until: (value) => Boolean(check((last = value))), schedule: Schedule.spaced(10) }),
      Effect.map(() => last),
      Effect.timeoutOrElse({
        duration: "60 seconds",
        orElse: () => Effect.die(new Error(`never passed ${check}; last saw ${JSON.stringify(last?.text ?? last)}`)),
      }),
    )
  })

/** Waits until a session's screen shows `text`, and gives the screen. */
export const shows = (session, text) => eventually(session.screen, (screen) => screen.text.includes(text))

export const sh = (script, options = {}) => ({ command: "sh", args: ["-c", script], ...options })
