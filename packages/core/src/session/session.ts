import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Size } from "../domain/basics.ts"
import type { CannotSpawn, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type * as R from "../domain/requests.ts"
import type { TerminalLink } from "../domain/sessions.ts"
import { PtyHost } from "../pty/host.ts"
import { wait } from "../wait/wait.ts"
import { type ActorOptions, makeActor } from "./actor/actor.ts"
import { defaultGraceMs } from "./actor/lifecycle.ts"
import { exitedError, makeInput } from "./input.ts"
import { resolveLaunch } from "./launch.ts"
import { bufferedLog } from "./readers/streams.ts"
import { makeViewer } from "./readers/viewer.ts"

/** How long a stop waits to press its keys, behind other input, before it sends a signal instead. */
const stopKeysPatience = "15 seconds"

/** Joins a session's actor, input, waits and readers into the operations that `Sessions` offers on it. */
export const makeSession = Effect.fnUntraced(function* (options: Omit<ActorOptions, "processes">) {
  const { id } = options.record.info
  const host = yield* PtyHost
  const clock = yield* Clock.Clock
  const processes = host.processesOf(id)
  const actor = yield* makeActor({ ...options, processes })
  const { view, files } = actor
  const input = makeInput(actor)

  /** Presses a stop's keys, if it has any, and says how the sweep is to go. If they cannot be typed, it signals. */
  const prepareStop = Effect.fnUntraced(function* ({ signal, keys, grace = defaultGraceMs }: R.StopOptions) {
    const pressed =
      keys !== undefined &&
      actor.terminal() !== undefined &&
      (yield* input.keys({ keys }).pipe(
        Effect.as(true),
        Effect.timeout(stopKeysPatience),
        Effect.catchTag(["SessionExited", "InputQueueFull", "TimeoutError"], () => Effect.succeed(false)),
      ))
    return { signal: pressed ? null : signal, graceMs: Duration.toMillis(grace) }
  })

  const stop = (_tag: "Stop" | "Close", how: Effect.Success<ReturnType<typeof prepareStop>>) =>
    actor
      .ask<Info, Unreachable>((reply) => ({ _tag, how, reply }))
      // Whoever asks too late gets the last state.
      .pipe(Effect.catchTag("SessionNotFound", () => Effect.succeed(view.info)))

  const start = Effect.fnUntraced(function* ({ program, ...stopOptions }: Omit<R.RestartRequest, "id">) {
    const launch = program ? resolveLaunch(id, program) : actor.launch()
    // Before the stop, so that a restart that cannot work leaves the program running.
    yield* host.check(launch)
    yield* actor.replayed
    const how = yield* prepareStop(stopOptions)
    const options = { launch, sweepOnExit: view.info.state !== null }
    return yield* actor.ask<Info, CannotSpawn | Unreachable>((reply) => ({ _tag: "Start", options, how, reply }))
  })

  const update = Effect.fnUntraced(function* (changes: Omit<R.UpdateRequest, "id">) {
    if (changes.size && view.info.status === "exited" && view.info.state === null) return yield* exitedError(view.info)
    if (changes.size) yield* actor.replayed
    return yield* actor.ask<Info>((reply) => ({ _tag: "Update", changes, reply }))
  })

  /** Gives the session a viewer's size. Input that is sent afterwards finds the program resized. */
  const claimSize = (size: Size | undefined) => {
    const { status, cols, rows } = view.info
    if (size && status !== "exited" && (size.cols !== cols || size.rows !== rows)) actor.send({ _tag: "Resize", size })
  }

  const attach = Effect.fnUntraced(function* (request: R.AttachRequest) {
    const count = (more: 1 | -1) => actor.ask<void>((reply) => ({ _tag: "Viewer", more, reply }))
    claimSize(request.size)
    yield* Effect.acquireRelease(count(1), () => Effect.ignore(count(-1)))
    return makeViewer(view, request)
  })

  const link = (request: R.AttachRequest) =>
    Effect.map(attach(request), ({ watch }): TerminalLink => {
      let { size } = request
      return {
        watch,
        type: (data) => (claimSize(size), input.press(data)),
        resize: (next) => claimSize((size = next)),
        settled: input.room,
      }
    })

  const catchUp = Effect.catchTag(
    actor.ask<void>((reply) => ({ _tag: "Poll", reply })),
    "SessionNotFound",
    () => Effect.void,
  )

  return {
    view,
    files,
    input,
    life: actor.life,
    replayed: actor.replayed,
    usage: processes.usage,
    start,
    stop: (options: R.StopOptions) => Effect.flatMap(prepareStop(options), (how) => stop("Stop", how)),
    /** Ends the run, the readers and the fiber. The files stay. */
    close: (options: R.StopOptions) =>
      Effect.flatMap(prepareStop(options), (how) =>
        Effect.ensuring(
          stop("Close", how),
          view.until(() => view.removed),
        ),
      ),
    update,
    attach,
    link,
    write: (request: R.WriteRequest) => Effect.suspend(() => (claimSize(request.size), input.write(request))),
    signal: (name: string) => Effect.flatMap(input.terminal, (terminal) => terminal.signal(name)),
    wait: (request: R.WaitRequest) => wait({ view, marks: input.marks, catchUp }, request),
    logs: (follow: boolean) => {
      if (!files?.log) return Stream.unwrap(Effect.map(actor.replayed, () => bufferedLog(view, follow, clock)))
      // The log loses nothing either, so its reader ends the hold for the first lossless one.
      view.buffer.claim()
      return files.log.read(follow)
    },
  }
})

export type LiveSession = Effect.Success<ReturnType<typeof makeSession>>
