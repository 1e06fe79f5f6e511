import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Queue from "effect/Queue"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { Session } from "../client/session.ts"
import { Sessions } from "../domain/sessions.ts"
import type { Condition } from "../domain/wait.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { streamOnSessionsClock, withSessionsClock } from "../runtime/sessions-clock.ts"
import { type CaptureError, type Frame, type Options, type Reason, withDefaults } from "./options.ts"
import { atDeadline, ticks, whenIdle } from "./timing.ts"
import { type TranscriptSnapshot, makeTranscript } from "./transcript.ts"

export type { CaptureError as Error, Frame, Options, Reason }

/**
 * The grace period for stopping a capture's program. It is shorter than a session's, since only the output is wanted.
 */
const grace = "2 seconds"

const makeFrame = (
  { raw, delta, truncated }: TranscriptSnapshot,
  rest: Omit<Frame, keyof TranscriptSnapshot>,
): Frame => {
  let built: string | undefined
  return {
    // Built on demand, so that a consumer that reads only `delta` pays for each byte once.
    get raw() {
      built ??= raw()
      return built
    },
    delta,
    text: rest.text,
    elapsedMs: rest.elapsedMs,
    truncated,
    reason: rest.reason,
    exitCode: rest.exitCode,
  }
}

/** Runs a capture in fibers of its own, so that neither its reading nor its ending depends on the consumer. */
const begin = Effect.fnUntraced(function* (given: Options) {
  const options = yield* withDefaults(given)
  const sessions = yield* Sessions
  const began = yield* monotonicNow
  const elapsed = Effect.map(monotonicNow, (now) => Math.round(now - began))
  const programScope = yield* Scope.fork(yield* Effect.scope)
  const { session: running, command, args, cwd, env, size } = given
  const session =
    running !== undefined
      ? yield* Session.get(typeof running === "string" ? running : running.id)
      : yield* Scope.provide(Session.spawn({ command, args, cwd, env, size, hold: true, log: false }), programScope)
  if (running === undefined)
    yield* Scope.addFinalizer(programScope, Effect.ignore(sessions.remove({ id: session.id, grace })))

  const transcript = makeTranscript(Math.max(options.maxRawBytes, options.maxFinalRawBytes))
  const activity = yield* Queue.sliding<void>(1)
  const firstOutput = yield* Deferred.make<void>()
  let received = 0
  const reader = yield* Stream.runForEach(sessions.output({ id: session.id, skip: true }), ({ offset, data }) =>
    Effect.suspend(() => {
      transcript.push(data)
      received = offset + data.length
      return Effect.andThen(Queue.offer(activity, undefined), Deferred.succeed(firstOutput, undefined))
    }),
  ).pipe(Effect.forkScoped)
  const exited = Fiber.join(reader)

  const typeInputs = Effect.gen(function* () {
    yield* Effect.sleep(options.warmup)
    for (const [index, input] of options.inputs.entries()) {
      if (index > 0) yield* Effect.sleep(options.stepDelay)
      const enter = input.endsWith("\r")
      yield* session.send(enter ? input.slice(0, -1) : input, { enter })
    }
  }).pipe(Effect.catchTag("SessionExited", () => Effect.void))

  const met = (condition: Condition, reason: Reason) =>
    session.waitFor(condition, { timeout: Infinity }).pipe(
      Effect.as(reason),
      Effect.catchIf(
        (error) => error._tag === "WaitFailed" && error.reason === "exited",
        () => Effect.as(exited, "exited" as const),
      ),
    )
  /** The offset after all that the program has printed by now. */
  const printed = session.waitFor({ idle: 0 }).pipe(
    Effect.map(({ offset }) => offset),
    Effect.catchTag("WaitFailed", () => Effect.succeed(Infinity)),
  )
  // No output for a while may only mean that the daemon, or this process, was stalled.
  const isQuiet = Effect.suspend(() => {
    const before = received
    return Effect.map(printed, (offset) => offset <= before)
  })
  const { until, idle, settled } = options
  const afterOutput = <A, E>(stream: Stream.Stream<A, E>) =>
    Stream.unwrap(Effect.as(Deferred.await(firstOutput), stream))
  // With `until`, an exit is reported by the wait, which first searches the program's last output.
  const outcome =
    until === undefined
      ? Effect.as(exited, "exited" as const)
      : met(typeof until === "string" ? { text: until } : { regex: until }, "matched")
  const quiet: Array<Stream.Stream<Reason, CaptureError>> = [
    ...(idle === undefined ? [] : [afterOutput(whenIdle(Stream.fromQueue(activity), idle, isQuiet))]),
    ...(settled === undefined
      ? []
      : [
          afterOutput(
            Stream.fromEffect(met({ settled }, "settled")).pipe(Stream.filter((reason) => reason === "settled")),
          ),
        ]),
  ]
  const first = (streams: ReadonlyArray<Stream.Stream<Reason, CaptureError>>) =>
    Effect.map(Stream.runHead(Stream.mergeAll(streams, { concurrency: "unbounded" })), Option.getOrThrow)
  const endReason = first([
    atDeadline(options.maxDuration),
    Stream.fromEffect(Effect.as(given.cancel ?? Effect.never, "cancelled" as const)),
    Stream.fromEffect(
      Effect.andThen(Effect.raceFirst(typeInputs, exited), first([Stream.fromEffect(outcome), ...quiet])),
    ),
  ])

  const ended = yield* Deferred.make<void>()
  const conclusion = yield* Effect.gen(function* () {
    const reason = yield* endReason
    const elapsedMs = yield* elapsed
    yield* Deferred.succeed(ended, undefined)
    const { text } = yield* session.screen
    const { exitCode } = yield* session.info
    // The last frame has every byte that its screen shows.
    const offset = yield* printed
    const caughtUp = Effect.repeat(Queue.take(activity), { until: () => received >= offset })
    if (received < offset) yield* Effect.raceFirst(caughtUp, exited)
    yield* Fiber.interrupt(reader)
    transcript.end()
    return { text, elapsedMs, reason, exitCode }
  }).pipe(
    Effect.ensuring(Effect.andThen(Deferred.succeed(ended, undefined), Scope.close(programScope, Exit.void))),
    Effect.forkScoped,
  )

  const nextFrame = Effect.gen(function* () {
    const screen = yield* session.screen
    const rest = { text: screen.text, elapsedMs: yield* elapsed, reason: null, exitCode: null }
    return [makeFrame(transcript.cut(options.maxRawBytes), rest)]
  }).pipe(Effect.catchTag("SessionNotFound", () => Effect.succeed([])))

  return {
    frames: ticks(options.snapshotInterval, Deferred.await(ended)).pipe(
      Stream.filter(transcript.hasNew),
      Stream.mapEffect(() => nextFrame),
      Stream.flattenIterable,
    ),
    last: Effect.map(Fiber.join(conclusion), (rest) => makeFrame(transcript.cut(options.maxFinalRawBytes), rest)),
  }
})

/** Captures a program's output as frames: one each interval in which there was output, then the complete last one. */
export const stream = (options: Options): Stream.Stream<Frame, CaptureError, Sessions> =>
  Stream.unwrap(Effect.map(begin(options), ({ frames, last }) => Stream.concat(frames, Stream.fromEffect(last)))).pipe(
    streamOnSessionsClock,
  )

/** Captures a program's output, and gives only the last frame. */
export const run = (options: Options): Effect.Effect<Frame, CaptureError, Sessions> =>
  Effect.scoped(Effect.flatMap(begin(options), ({ last }) => last)).pipe(withSessionsClock)
