// All that watches one run while it lasts: its probes, its output, its ports and its memory.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { BorrowsChunks } from "../buffer/output-buffer.ts"
import type { OutputChunk } from "../domain/output.ts"
import { localPortOf } from "./checks.ts"
import { type LogCheckpoint, logTargetOf, makeLogFile } from "./log-file.ts"
import type { Monitor } from "./monitor.ts"
import { type ProbeContext, probeHealth } from "./probes.ts"
import { makeProblemFinder } from "./problems.ts"
import { followReadiness } from "./readiness.ts"
import { watchMemory, watchPorts } from "./usage-limits.ts"

/** How long writing a run's last lines to its log file may take. Only a disk that hangs reaches this limit. */
const lastLinesLimit = "10 seconds"

/**
 * How long to wait until the output of a run from an earlier daemon has been read to its end. A run that has printed
 * nothing always waits this long.
 */
const catchUpLimit = "1 second"

export const observe = Effect.fnUntraced(function* (
  run: ProbeContext,
  monitor: Monitor,
  onLogFile: (failure: string | undefined) => Effect.Effect<void>,
  logged: LogCheckpoint,
) {
  const { sessions, info, spec } = run
  const scope = yield* Scope.fork(yield* Effect.scope)
  const fork = (work: Effect.Effect<unknown, unknown>) =>
    Effect.ignore(work).pipe(
      Effect.ignoreCause({ log: "Unhandled", message: `defect in watching "${spec.name}"` }),
      Effect.forkIn(scope, { startImmediately: true }),
    )

  const readiness = yield* Scope.provide(followReadiness(run, monitor), scope)
  const finder = makeProblemFinder(spec, run.resumed)
  const ports = finder && !spec.schedule && localPortOf(spec.ready) === undefined ? watchPorts(run, monitor) : undefined
  const logTarget = logTargetOf(spec, run.commandContext.inherit?.umask)
  const logFile = logTarget && makeLogFile(logTarget, logged, onLogFile)
  if (logFile && info.run > 1 && !run.resumed) yield* fork(logFile.markRestart)

  /**
   * Done once the output printed while there was no daemon has been read. That output may show that the run is not
   * ready.
   */
  const caughtUp = yield* Deferred.make<void>()
  let [readTo, backlogEnd] = [0, Infinity]
  const noteProgress = () => {
    if (readTo >= backlogEnd) Deferred.doneUnsafe(caughtUp, Effect.void)
  }
  const catchUp = Effect.gen(function* () {
    backlogEnd = (yield* sessions.wait({ id: info.id, conditions: [{ idle: 0 }] })).offset
    noteProgress()
    yield* Effect.timeoutOption(Deferred.await(caughtUp), catchUpLimit)
  })

  const read = Effect.fnUntraced(function* (chunks: ReadonlyArray<OutputChunk>) {
    if (finder) {
      const { recovered, relaunchedAt } = finder.read(chunks)
      if (recovered) ports?.forget()
      yield* readiness.onOutput(finder.problem(), finder.openProblems(), relaunchedAt)
      for (const { offset, data } of chunks) readTo = offset + data.length
      noteProgress()
    }
    if (logFile) yield* logFile.add(chunks)
  })
  const output = sessions
    .output({ id: info.id, passive: true, skip: true })
    .pipe(Stream.provideService(BorrowsChunks, true))
  const reading = yield* fork(
    finder || logFile
      ? Effect.andThen(Stream.runForEachArray(output, read), logFile?.close ?? Effect.void)
      : Effect.void,
  )
  yield* fork(Effect.ensuring(finder && run.resumed ? catchUp : Effect.void, Deferred.succeed(caughtUp, undefined)))
  if (ports) yield* fork(ports.loop)
  if (spec.memory) yield* fork(watchMemory(run, monitor, spec.memory))
  if (spec.health) yield* fork(Effect.andThen(readiness.firstReady, probeHealth(spec.health, run)))

  return {
    recheck: Effect.andThen(Deferred.await(caughtUp), readiness.recheck),
    /** After the exit: takes in the last output, and ends all the watching. */
    finish: Effect.gen(function* () {
      yield* readiness.lastVerdict
      if (logFile) yield* Effect.timeoutOption(Fiber.await(reading), lastLinesLimit)
      yield* Scope.close(scope, Exit.void)
    }),
  }
})
