import { Sessions } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { RemoteSessions } from "@ptyard/core/remote"
import { stopHome } from "@ptyard/core/internal/daemon"
import { Effect, Layer, Schedule, Stream } from "effect"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

/** Stops the daemon of a home, if one is running. */
export const stopDaemonIn = (home) => Effect.orDie(stopHome(home))

/** Kills and removes every session, with no grace period. */
export const removeAll = Sessions.use((sessions) =>
  Effect.flatMap(sessions.list(), (all) =>
    Effect.forEach(all, ({ id }) => sessions.remove({ id, signal: "SIGKILL" }), { concurrency: "unbounded" }),
  ),
)

/** A home folder whose daemon is stopped, and which is deleted, when the scope closes. */
const scopedHome = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "ptyard-test-"))),
  (home) => Effect.map(stopDaemonIn(home), () => rmSync(home, { recursive: true })),
)

/** The remote layer, on a daemon of its own. */
export const remoteLayer = Layer.unwrap(Effect.map(scopedHome, RemoteSessions.layerHome))

/** Each `Sessions` layer, for `describe.each(layers)("$name", ({ layer }) => ...)`. */
export const layers = [
  { name: "local", layer: LocalSessions.layer },
  { name: "remote", layer: remoteLayer },
]

/** Runs a scoped program on a layer. */
export const runOn = (layer, body) => Effect.runPromise(Effect.gen(body).pipe(Effect.scoped, Effect.provide(layer)))

/** Often at first, and then seldom enough to leave the processor to what is waited for. */
const polling = Schedule.min([Schedule.exponential(5, 1.5), Schedule.spaced(100)])

/** Repeats an effect until its result passes `check`. */
export const eventually = (effect, check, what = `passed ${check}`) =>
  Effect.suspend(() => {
    let last
    return effect.pipe(
      Effect.repeat({ until: (value) => Boolean(check((last = value))), schedule: polling }),
      Effect.map(() => last),
      Effect.timeoutOrElse({
        duration: "60 seconds",
        orElse: () => Effect.die(new Error(`never ${what}; last saw ${JSON.stringify(last?.text ?? last)}`)),
      }),
    )
  })

/** Waits until a session's screen shows `text`, and gives the screen. */
export const shows = (session, text) =>
  eventually(session.screen, (screen) => screen.text.includes(text), `showed ${JSON.stringify(text)}`)

export const sh = (script, options = {}) => ({ command: "sh", args: ["-c", script], ...options })

/** An array that fills with events, returned once the subscription stands. */
export const subscribe = (sessions) =>
  Effect.gen(function* () {
    const events = []
    yield* Effect.forkScoped(
      Stream.runForEach(sessions.events({ listed: true }), (event) => Effect.sync(() => events.push(event))),
    )
    yield* eventually(Effect.succeed(events), (all) => all.length > 0)
    events.shift()
    return events
  })
