import { Sessions } from "@ptyard/core"
import { awaitDaemon, becomeService, defaultHome, socketTransport, stopHome } from "@ptyard/core/internal/daemon"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { existsSync } from "node:fs"
import { refuseHostFlag, withDaemon } from "../connection.ts"
import { reportError } from "../failure.ts"
import { Finished } from "../finished.ts"
import { print, warn } from "../output.ts"
import { takeSignals } from "../signals.ts"
import { resumeAll } from "./resume.ts"

/**
 * Returns once the home has no daemon and no replacement is coming, and says whether the last daemon stopped cleanly.
 */
const awaitLastDaemon = Effect.fnUntraced(function* (home: string, socket: string) {
  const untilGone = Effect.flatMap(awaitDaemon(home, Infinity), (link) =>
    Effect.callback<boolean>((resume) => {
      if (!link || link.stream.destroyed) return resume(Effect.succeed(link !== undefined))
      link.stream.on("close", () => resume(Effect.succeed(true))).resume()
    }),
  )
  // A daemon that does not answer may only be busy.
  yield* Effect.repeat(Effect.scoped(untilGone).pipe(Effect.catch(() => Effect.delay(Effect.succeed(true), 1000))), {
    while: (wasRunning) => wasRunning,
  })
  return !existsSync(socket)
})

/** Says what the daemon's stop has killed and spared, and fails if it has left a process. */
export const reportStop = ({ remarks, survivors }: Record<"remarks" | "survivors", ReadonlyArray<string>>) =>
  Effect.suspend(() => {
    remarks.forEach(warn)
    const message = `these processes outlived SIGKILL: ${survivors.join(", ")}`
    return survivors.length > 0 ? Effect.fail(new Finished({ exitCode: 1, message })) : Effect.void
  })

// The daemon itself must be free to die and be replaced, so the service manager watches this process instead.
export const run = Command.make(
  "run",
  {},
  Effect.fnUntraced(function* () {
    yield* refuseHostFlag("daemon run")
    const home = defaultHome()
    const { isOnDemand, onReady } = becomeService(home)
    const signals = yield* takeSignals
    const { greeting } = yield* Effect.scoped(socketTransport(home).open({ start: true })).pipe(
      // Fails for a daemon of another protocol, whose sessions a signal to this process must not end.
      Effect.tap(withDaemon(Sessions.use((sessions) => sessions.list()))),
      Effect.ensuring(Effect.sync(onReady)),
    )
    yield* print(`ptyard ${greeting.ptyard} is running as pid ${greeting.pid}, on ${greeting.socket}`)
    const serve = Effect.gen(function* () {
      if (!isOnDemand)
        yield* Effect.catch(withDaemon(resumeAll(false)), (error) => Effect.sync(() => reportError(error)))
      return yield* awaitLastDaemon(home, greeting.socket)
    })
    const outcome = yield* Effect.raceFirst(serve, Effect.as(Queue.take(signals), "signalled" as const))
    if (!outcome) return yield* new Finished({ exitCode: 4, message: "the daemon has died, and no keeper is left" })
    const stopped = outcome === "signalled" ? yield* stopHome(home) : undefined
    if (stopped) yield* reportStop(stopped)
  }, Effect.scoped),
).pipe(
  Command.withDescription(
    "Run the daemon and resume, and stay until it stops; a signal stops it. For a service manager",
  ),
  Command.withExamples([{ command: "ptyard daemon run" }]),
)
