import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import type { EndedBy, Info } from "../domain/info.ts"
import type * as R from "../domain/requests.ts"
import { signalHandlers } from "../process/signal.ts"
import { makeProcessTree } from "../process/tree.ts"
import type { Watchdog } from "../process/watchdog.ts"
import type { Launch } from "../pty/native.ts"
import { preflight } from "../pty/preflight.ts"
import type { SessionFiles } from "../store/store.ts"
import { defaultGraceMs, makeActor } from "./actor.ts"
import { makeAttention } from "./attention.ts"
import type { EventHub } from "./event-hub.ts"
import { makeInput } from "./input.ts"
import { resolveLaunch } from "./launch.ts"
import { bufferedLog, outputStream, viewStream } from "./readers.ts"
import { restoreOutput } from "./restore.ts"
import { SessionState } from "./state.ts"
import { makeViewer } from "./viewer.ts"
import { awaitExit, wait } from "./waits.ts"

export interface SessionOptions {
  readonly info: Info
  readonly launch: Launch
  readonly hold: boolean
  /** Its folder on disk, if sessions are stored. */
  readonly files: SessionFiles | undefined
  readonly events: EventHub
  readonly watchdog: Watchdog
  /** Called with each new info. */
  readonly onInfo: (info: Info) => void
}

/** Joins a session's actor, input, waits and readers into the operations that `Sessions` offers on it. */
export const makeSession = Effect.fnUntraced(function* (options: SessionOptions) {
  const { files, events, watchdog } = options
  const { id } = options.info
  let { launch } = options
  const scope = yield* Scope.make()
  const state = new SessionState(options.info, (info) => {
    files?.save(info, launch)
    options.onInfo(info)
  })
  files?.onError((logError) => state.info.logError === null && state.setInfo({ logError }))
  const firstHold = { offset: 0 }
  if (options.hold && !files?.log) state.holds.add(firstHold)

  const tree = makeProcessTree(id)
  const attention = yield* makeAttention(state).pipe(Scope.provide(scope))
  const input = makeInput(state, attention.onTyped)
  const actor = yield* makeActor({
    state,
    tree,
    log: files?.log,
    events,
    watchdog,
    onOutput: attention.onOutput,
    attentionAfter: attention.after,
  }).pipe(Scope.provide(scope))

  // A session from an earlier daemon reads its log back only when someone first looks at it.
  let restored = options.info.run === 0
  const restore = () => {
    if (!restored) restoreOutput(state, files?.log)
    restored = true
  }

  const stop = Effect.fnUntraced(function* (by: EndedBy, { signal, keys, grace = defaultGraceMs }: R.StopOptions) {
    // Keys that cannot be typed leave the signal to do the job.
    const pressed =
      keys !== undefined &&
      state.pty !== undefined &&
      (yield* input.keys({ keys }).pipe(
        Effect.as(true),
        Effect.catchTag(["SessionExited", "InputQueueFull"], () => Effect.succeed(false)),
      ))
    return yield* actor.stop(by, { signal: pressed ? null : signal, graceMs: Duration.toMillis(grace) })
  })

  const restarts = Semaphore.makeUnsafe(1)
  let closing = false

  const restart = Effect.fnUntraced(
    function* ({ program, ...how }: R.RestartRequest) {
      const next = program ? resolveLaunch(id, program) : launch
      // Before the stop, so that a restart that cannot work leaves the program running.
      yield* preflight(next)
      restore()
      const wasRunning = state.pty !== undefined
      const stopped = yield* stop("restart", how)
      if (closing) return yield* state.removedError()
      if (wasRunning && stopped.endedBy === "stop") return stopped
      launch = next
      return yield* actor.start(next)
    },
    Effect.ensuring(Effect.sync(() => state.info.endedBy === "restart" && state.setInfo({ endedBy: "stop" }))),
    (effect) => restarts.withPermit(Effect.uninterruptible(effect)),
  )

  const signal = Effect.fnUntraced(function* (name: string) {
    const pty = yield* state.running
    if (!(yield* Effect.promise(() => signalHandlers(pty.pid, name)))) pty.signal(name)
  })

  const resize = (size: R.ResizeRequest["size"]) =>
    size.cols === state.info.cols && size.rows === state.info.rows ? Effect.succeed(state.info) : actor.resize(size)

  const countViewer = (change: number) =>
    Effect.sync(() => state.removed || state.setInfo({ viewers: state.info.viewers + change }))

  return {
    state,
    tree,
    input,
    restore,
    start: () => actor.start(launch),
    stop: (how: R.StopOptions) => stop("stop", how),
    restart,
    signal,
    resize,
    seen: attention.onSeen,
    awaitExit: awaitExit(state),
    wait: (request: R.WaitRequest) => wait(state, input, request),
    view: (request: R.ViewRequest) => viewStream(state, request),
    output: ({ from }: R.OutputRequest) => outputStream(state, firstHold, from),
    logs: ({ follow = false }: R.LogsRequest) => files?.log?.read(follow) ?? bufferedLog(state, firstHold, follow),
    attach: Effect.fnUntraced(function* (request: R.AttachRequest) {
      yield* Effect.acquireRelease(countViewer(1), () => Effect.andThen(countViewer(-1), Effect.sync(attention.onSeen)))
      attention.onSeen()
      if (request.size && state.info.status !== "exited") yield* resize(request.size)
      return makeViewer(state, request)
    }),
    /** Ends the run, the readers and the fiber. The files stay. */
    close: Effect.fnUntraced(function* (how: R.StopOptions) {
      if (state.removed) return
      closing = true
      yield* Effect.tapError(stop("stop", how), () => Effect.sync(() => (closing = false)))
      state.markRemoved()
      files?.close()
      yield* Scope.close(scope, Exit.void)
    }, Effect.uninterruptible),
    files,
  }
})

export type LiveSession = Effect.Success<ReturnType<typeof makeSession>>
