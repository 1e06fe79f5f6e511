// A stack that lives and dies with this process.
import { type Info, ProcessSupervisor, Sessions, type UpRequest } from "@ptyard/core"
import { defaultHome } from "@ptyard/core/internal/daemon"
import { logLines } from "@ptyard/core/internal/logs"
import { remarksOn } from "@ptyard/core/internal/text"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { survivorsOf } from "../each-session.ts"
import { Finished } from "../finished.ts"
import { printLines } from "../logs/print.ts"
import { usesColor, warn } from "../output.ts"
import { exitCodeOf, takeSignals } from "../signals.ts"
import { showProgress } from "./progress.ts"

/**
 * One Ctrl-C arrives twice under a wrapper that passes signals on, as npm does. Signals within this time count as one.
 */
const duplicateSignalWindow = "100 millis"

/**
 * Gives two effects. `first` waits for the first signal, which stops a stack, and `second` for the next, which kills
 * it.
 */
export const awaitSignals = Effect.gen(function* () {
  const signals = yield* takeSignals
  const announced = Effect.tap(Queue.take(signals), (signal) =>
    Effect.sync(() => warn(`${signal}: stopping; another one kills`)),
  )
  const first = Fiber.join(yield* Effect.forkScoped(announced))
  const steps = Effect.all([first, Effect.sleep(duplicateSignalWindow), Queue.clear(signals), Queue.take(signals)])
  return { first, second: Fiber.join(yield* Effect.forkScoped(steps)) }
})

/** Stops a stack, or kills it after `secondSignal`. It names what was killed or survived, and says whether any survived. */
export const takeDown = Effect.fnUntraced(function* (stack: string, secondSignal: Effect.Effect<unknown>) {
  const supervisor = yield* ProcessSupervisor
  const kill = Effect.andThen(secondSignal, supervisor.down({ stack, kill: true }))
  const stopped = yield* Effect.raceFirst(supervisor.down({ stack }), kill)
  for (const remark of stopped.flatMap(remarksOn)) warn(remark)
  const survivors = stopped.flatMap(survivorsOf)
  for (const { message } of survivors) warn(message)
  return survivors.length > 0
})

/** Lets other commands of the same home reach this process's sessions, until the scope closes. */
export const serveOtherCommands = Effect.flatMap(
  Effect.promise(() => import("@ptyard/core/internal/foreground")),
  (core) => core.serveForeground(defaultHome()),
)

/** Prints the sessions' lines as they come. `drain` removes the sessions, and waits for their last line. */
const printLogs = Effect.fnUntraced(function* (infos: ReadonlyArray<Info>, json: boolean) {
  const sessions = yield* Sessions
  const color = usesColor() && !json
  const logs = infos.map((session) => {
    const opened = Deferred.makeUnsafe<void>()
    const records = Stream.onFirst(sessions.logs({ id: session.id, follow: true }), () =>
      Deferred.succeed(opened, undefined),
    )
    const lines = logLines(records, { color }).pipe(
      Stream.filter(({ kind }) => kind !== "live"),
      Stream.map((line) => ({ ...line, session })),
    )
    // A session is removed only once its log is open, or its output would be lost with it.
    return { lines, opened, close: Effect.andThen(Deferred.await(opened), sessions.remove({ id: session.id })) }
  })
  const merged = Stream.mergeAll(
    logs.map(({ lines }) => lines),
    { concurrency: "unbounded" },
  )
  const printed = Fiber.join(yield* Effect.forkScoped(printLines(merged, { prefixes: infos, json })))
  const closeAll = Effect.forEach(logs, ({ close }) => close, { concurrency: "unbounded" })
  const opened = Effect.forEach(logs, (log) => Deferred.await(log.opened))
  return { opened, printed, drain: Effect.all([closeAll, printed], { concurrency: 2, discard: true }) }
})

/** A closed pipe ends the run quietly, but not with exit code 0, which would say that every process has completed. */
const cutShort = (unwritten: Finished) =>
  unwritten.exitCode === 0 ? new Finished({ exitCode: exitCodeOf("SIGPIPE") }) : unwritten

/** Runs a stack until it ends or a signal comes, and ends with the exit code for that. */
export const runInForeground = Effect.fnUntraced(function* (request: UpRequest, json: boolean) {
  const supervisor = yield* ProcessSupervisor
  const stack = request.stack.name
  const { first, second } = yield* awaitSignals
  const signalled = Effect.map(first, (signal) => new Finished({ exitCode: exitCodeOf(signal) }))
  const finished = Effect.map(supervisor.awaitEnd({ stack }), ({ exitCode, process }) => {
    const message = process === null ? "" : `the run was ended by ${process}, with exit code ${exitCode}`
    return new Finished({ exitCode, message })
  })

  yield* supervisor.up({ ...request, hold: true })
  const { opened, printed, drain } = yield* printLogs(yield* (yield* Sessions).list(), json)
  // Other commands are served only once our logs are open, or their reading could take the output that is held for
  // ours.
  yield* Effect.forkScoped(Effect.andThen(opened, serveOtherCommands))
  const ending = yield* Effect.scoped(
    Effect.gen(function* () {
      yield* showProgress(stack)
      return yield* Effect.raceAllFirst([finished, signalled, Effect.andThen(printed, Effect.never)])
    }),
  ).pipe(Effect.catchTag("Finished", (unwritten) => Effect.succeed(cutShort(unwritten))))

  yield* takeDown(stack, second)
  // A stalled reader of stdout must not delay the exit after a kill, and a reader that has gone must not change the
  // exit code.
  yield* Effect.raceFirst(drain, Effect.andThen(second, Effect.sleep("1 second"))).pipe(
    Effect.catchTag("Finished", (closed) =>
      closed.exitCode === 0 || ending.exitCode !== 0 ? Effect.void : Effect.fail(closed),
    ),
  )
  return yield* ending
}, Effect.scoped)
