import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type CannotSpawn, InvalidRequest, type Unreachable } from "../domain/errors.ts"
import { defaultGraceMs } from "../domain/grace.ts"
import type { Info } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import type * as R from "../domain/requests.ts"
import type { TerminalLink } from "../domain/sessions.ts"
import { PtyHost } from "../pty/host.ts"
import { wait } from "../wait/wait.ts"
import { type ActorOptions, makeActor } from "./actor/actor.ts"
import type { StopPlan } from "./actor/messages.ts"
import type { StopNote } from "./actor/keepsakes.ts"
import { makeExec } from "./exec/exec.ts"
import { exitedError, makeInput } from "./input.ts"
import { makeLock } from "./lock.ts"
import { within } from "./readers/log-range.ts"
import { makeSieve } from "./readers/log-sieve.ts"
import { bufferedLog } from "./readers/streams.ts"
import { makeViewer } from "./readers/viewer.ts"
import { makeSizeClaims } from "./size-claims.ts"

/** How long a stop waits to press its keys, behind other input, before it sends a signal instead. */
const stopKeysPatience = "15 seconds"

interface SessionOptions extends Omit<ActorOptions, "processes"> {
  /** The names of the user's shared servers; undefined for a session that ends all that it has started. */
  readonly sharedServers: () => ReadonlyArray<string> | undefined
  readonly resolve: (program: R.Program) => Launch
}

export interface StartOptions {
  /** Another folder for the same program. */
  readonly cwd?: string | undefined
  /** The host has just found that the program can start. */
  readonly isChecked?: boolean
}

/** Joins a session's actor, input, waits and readers into the operations that `Sessions` offers on it. */
export const makeSession = Effect.fnUntraced(function* (options: SessionOptions) {
  const { id } = options.record.info
  const host = yield* PtyHost
  const clock = yield* Clock.Clock
  const processes = host.processesOf(id)
  const actor = yield* makeActor({ ...options, processes })
  const { view, files } = actor
  const input = makeInput(actor)
  const sizes = makeSizeClaims(actor)
  const { lock, borrowSize } = makeLock(actor, sizes)

  const sparing = () => (view.info.state === null && view.info.stack === null ? options.sharedServers() : undefined)

  /** Checks a stop's keys. If they then cannot be typed, the signal does the job. */
  const planStop = (purpose: StopNote["purpose"], { signal, keys, grace = defaultGraceMs, shared }: R.StopOptions) =>
    Effect.gen(function* () {
      const bySignal = { signal, graceMs: Duration.toMillis(grace), sparing: shared ? undefined : sparing() }
      if (keys !== undefined && actor.terminal()) yield* input.encodeKeys(keys)
      actor.keepsakes.noteStop({ purpose, signal, grace: bySignal.graceMs, shared })
      if (keys === undefined || !actor.terminal()) return Effect.succeed(bySignal)
      return input
        .keys({ keys })
        .pipe(
          Effect.timeout(stopKeysPatience),
          Effect.match({ onSuccess: () => ({ ...bySignal, signal: null }), onFailure: () => bySignal }),
        )
    })

  const stop = (_tag: "Stop" | "Close", plan: StopPlan) =>
    actor
      .ask<Info, Unreachable>((reply) => ({ _tag, plan, reply }))
      // A session that was removed meanwhile has been stopped too.
      .pipe(Effect.catchTag("SessionNotFound", () => Effect.succeed(view.info)))

  const start = (
    { program, inherit, ...stopOptions }: Omit<R.RestartRequest, "id">,
    { cwd, isChecked }: StartOptions = {},
  ) =>
    Effect.gen(function* () {
      const before = actor.launch()
      const moved = cwd === undefined ? undefined : { ...before, cwd, env: { ...before.env, PWD: cwd } }
      const launch = program
        ? options.resolve(program)
        : (moved ?? (before.inherit ? undefined : { ...before, inherit }))
      // Before the stop, so that a restart that cannot work leaves the program running.
      if (!isChecked) yield* host.check(launch ?? before)
      yield* actor.replayed
      const order = {
        launch,
        sweepOnExit: view.info.state !== null,
        sparing: sparing(),
        plan: yield* planStop("restart", stopOptions),
      }
      return yield* actor.ask<Info, CannotSpawn | Unreachable>((reply) => ({ _tag: "Start", ...order, reply }))
    })

  const update = (changes: Omit<R.UpdateRequest, "id">) =>
    Effect.gen(function* () {
      if (changes.size && view.info.status === "exited" && view.info.state === null)
        return yield* exitedError(view.info)
      if (changes.size) yield* actor.replayed
      return yield* actor.ask<Info>((reply) => ({ _tag: "Update", changes, reply }))
    })

  const join = Effect.fnUntraced(function* (request: R.AttachRequest) {
    const count = (more: 1 | -1) => actor.ask<void>((reply) => ({ _tag: "Viewer", more, reply }))
    const claim = request.size && (yield* sizes.claim(request.size, "own"))
    if (!request.passive) yield* Effect.acquireRelease(count(1), () => Effect.ignore(count(-1)))
    return { viewer: makeViewer(view, request), claim }
  })

  const link = (request: R.AttachRequest) =>
    Effect.map(join(request), ({ viewer: { watch }, claim }): TerminalLink => ({
      watch,
      type: (data) => (claim?.typed(), input.press(data)),
      resize: (next) => (claim?.resized ?? sizes.resize)(next),
      settled: input.room,
    }))

  const logs = Effect.fnUntraced(function* (request: R.LogsRequest) {
    const { follow = false, from, to, since, lastBytes, containing, offsets } = request
    if (from !== undefined && to !== undefined && from > to)
      return yield* new InvalidRequest({ message: `"from" (${from}) is past "to" (${to})` })
    if (since !== undefined && !files?.log)
      return yield* new InvalidRequest({ message: `"${view.info.name}" keeps no log, so its output has no times` })
    const notBefore = since === undefined ? undefined : clock.currentTimeMillisUnsafe() - Duration.toMillis(since)
    // `hold: true` waits for the first reader that loses nothing, and a reader of the log is one.
    if (files?.log) view.buffer.claim()
    else yield* actor.replayed
    const log = files?.log?.read(follow, { from, lastBytes }) ?? bufferedLog(view, follow, clock)
    const records = within(log, { from, to, notBefore, offsets })
    if (containing === undefined) return records
    const sieve = makeSieve(containing)
    return Stream.flattenIterable(Stream.map(Stream.chunks(records), (batch) => batch.flatMap(sieve)))
  })

  return {
    view,
    files,
    input,
    life: actor.life,
    replayed: actor.replayed,
    usage: Effect.map(processes.usage, (used) => ({ ...used, ...(actor.title() && { title: actor.title() }) })),
    launch: actor.launch,
    keepsakes: actor.keepsakes,
    beforeStop: actor.beforeStop,
    beforeHandOver: actor.beforeHandOver,
    start,
    stop: (options: R.StopOptions) => Effect.flatMap(planStop("stop", options), (plan) => stop("Stop", plan)),
    /** Ends the run, the readers and the fiber. The files stay. */
    close: (options: R.StopOptions) =>
      Effect.flatMap(planStop("remove", options), (plan) =>
        Effect.ensuring(
          stop("Close", plan),
          view.until(() => view.removed),
        ),
      ),
    update,
    lock,
    borrowSize,
    attach: (request: R.AttachRequest) => Effect.map(join(request), ({ viewer }) => viewer),
    claimSize: sizes.claim,
    link,
    write: (request: R.WriteRequest) =>
      Effect.suspend(() => (request.size && sizes.insist(request.size), input.write(request))),
    signal: (name: string) => Effect.flatMap(input.terminal, (terminal) => terminal.signal(name)),
    wait: (request: R.WaitRequest) => wait({ view, marks: input.marks, catchUp: actor.catchUp }, request),
    exec: makeExec(actor, input),
    logs,
  }
})

export type LiveSession = Effect.Success<ReturnType<typeof makeSession>>
