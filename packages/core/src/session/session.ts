import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Stream from "effect/Stream"
import { type CannotSpawn, InvalidRequest, type Unreachable } from "../domain/errors.ts"
import { defaultGraceMs } from "../domain/grace.ts"
import { type Info, isOver } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import type * as R from "../domain/requests.ts"
import { PtyHost } from "../pty/host.ts"
import { makeTerminalLink, type TerminalChannel } from "../typing/link.ts"
import type { Subject } from "../wait/subject.ts"
import { wait } from "../wait/wait.ts"
import { type ActorOptions, makeActor } from "./actor/actor.ts"
import { exitedError } from "./actor/admission.ts"
import type { StopNote } from "./actor/handover.ts"
import type { StopPlan } from "./actor/messages.ts"
import { makeIdentifier } from "./conversation/identify.ts"
import { makeTurnReader } from "./conversation/read-turn.ts"
import { planReopening, typeAtFirstPrompt } from "./conversation/reopen.ts"
import { makeExec } from "./exec/exec.ts"
import { makeInput } from "./input.ts"
import { makeLock } from "./lock.ts"
import { selectRecords, untilOver } from "./readers/logs.ts"
import { bufferedLog } from "./readers/streams.ts"
import { makeViewer } from "./readers/viewer.ts"
import { makeEval } from "./repl/eval.ts"
import { sendSecret } from "./secret.ts"
import { makeSizeClaims } from "./size-claims.ts"

/** How long a stop waits to press its keys, behind other input, before it sends a signal instead. */
const stopKeysPatience = "15 seconds"

interface SessionOptions extends Omit<ActorOptions, "processes" | "onAgentSeen"> {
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
  const host = yield* PtyHost
  const clock = yield* Clock.Clock
  const processes = host.processesOf(options.record.tag ?? options.record.info.id)
  const onAgentSeen: ActorOptions["onAgentSeen"] = (agent, activity) => identify(agent, activity)
  const actor = yield* makeActor({ ...options, processes, onAgentSeen })
  const agentTurn = makeTurnReader(actor)
  const identify = makeIdentifier(actor, agentTurn)
  const { view, files } = actor
  const input = makeInput(actor)
  const sizes = makeSizeClaims(actor)

  /** The shared servers that a stop spares. A supervised session spares none. */
  const sparing = () => (view.info.state === null && view.info.stack === null ? options.sharedServers() : undefined)

  /** Plans a stop, and fails if it names an unknown key. If its keys later cannot be typed, the signal is sent instead. */
  const planStop = (purpose: StopNote["purpose"], options: Omit<R.StopRequest, "id">) =>
    Effect.gen(function* (): Effect.fn.Return<StopPlan, InvalidRequest> {
      const { signal, keys, grace = defaultGraceMs, shared, keepLog } = options
      const bySignal = { signal, graceMs: Duration.toMillis(grace), sparing: shared ? undefined : sparing() }
      if (keys !== undefined && actor.terminal()) yield* input.encodeKeys(keys)
      const note = { purpose, signal, grace: bySignal.graceMs, shared, keepLog }
      if (keys === undefined || !actor.terminal()) return { note, begin: Effect.succeed(bySignal) }
      const begin = input
        .keys({ keys })
        .pipe(
          Effect.timeout(stopKeysPatience),
          Effect.match({ onSuccess: () => ({ ...bySignal, signal: null }), onFailure: () => bySignal }),
        )
      return { note, begin }
    })

  const stop = (_tag: "Stop" | "Close", plan: StopPlan) =>
    actor
      .ask<Info, Unreachable>((reply) => ({ _tag, plan, reply }))
      // A session that was removed meanwhile has been stopped too.
      .pipe(Effect.catchTag("SessionNotFound", () => Effect.succeed(view.info)))

  /** What to run when no program is named. Undefined if that is just what ran before. */
  const relaunch = (before: Launch, { baseEnv, cwd }: Pick<R.Program, "baseEnv" | "cwd">) => {
    const { command, args, ownEnv: env, isEnvGone } = before
    if (isEnvGone && baseEnv && env) {
      const program = { command, args, cwd: cwd ?? before.cwd, baseEnv, env, inherit: before.inherit }
      return Effect.succeed(options.resolve(program))
    }
    if (isEnvGone) {
      const { name, stack } = view.info
      const advice = stack === null ? "start it anew" : `bring its stack up again with "ptyard up"`
      const message = `"${name}" ended under an earlier daemon, and its environment was not kept; ${advice}`
      return Effect.fail(new InvalidRequest({ message }))
    }
    if (cwd !== undefined) return Effect.succeed({ ...before, cwd, env: { ...before.env, PWD: cwd } })
    return Effect.undefined
  }

  const start = (
    { program, resume, baseEnv, inherit: _onlyForStacks, ...stopOptions }: Omit<R.RestartRequest, "id">,
    { cwd, isChecked }: StartOptions = {},
  ) =>
    Effect.gen(function* () {
      const before = actor.launch()
      const record = actor.record()
      if (resume && program) return yield* new InvalidRequest({ message: "resume cannot go with another program" })
      const { args: reopeningArgs, typed } = resume ? yield* planReopening(record) : {}
      const launch = program ? options.resolve(program) : yield* relaunch(before, { baseEnv, cwd: typed?.cwd ?? cwd })
      // Before the stop, so that a restart that cannot work leaves the program running.
      if (!isChecked) yield* host.check(launch ?? before)
      yield* actor.replayed
      const startFields = {
        launch,
        reopeningArgs,
        sweepOnExit: view.info.state !== null,
        sparing: sparing(),
        // A daemon that took over in the middle would not know the new program, and must not run the old one again.
        plan: yield* planStop(program || resume ? "stop" : "restart", stopOptions),
      }
      const info = yield* actor.ask<Info, CannotSpawn | Unreachable>((reply) => ({
        _tag: "Start",
        ...startFields,
        reply,
      }))
      if (typed)
        yield* typeAtFirstPrompt(record, view, typed.cwd, input.send({ id: info.id, text: typed.line, enter: true }))
      return info
    })

  const update = (changes: Omit<R.UpdateRequest, "id">) =>
    Effect.gen(function* () {
      if (changes.size && view.info.status === "exited" && view.info.state === null)
        return yield* exitedError(view.info)
      if (changes.size) yield* actor.replayed
      if (changes.echo !== undefined) yield* (yield* input.terminal).setEcho(changes.echo)
      return yield* actor.ask<Info>((reply) => ({ _tag: "Update", changes, reply }))
    })

  /** Adds an attached terminal, until the scope closes. */
  const addViewer = Effect.fnUntraced(function* (request: R.AttachRequest) {
    const count = (delta: 1 | -1) => actor.ask<void>((reply) => ({ _tag: "Viewer", delta, reply }))
    const claim = request.size && (yield* sizes.claim(request.size, "own"))
    if (!request.passive) yield* Effect.acquireRelease(count(1), () => Effect.ignore(count(-1)))
    return { viewer: makeViewer(view, request), claim }
  })

  const link = Effect.fnUntraced(function* (request: R.AttachRequest) {
    const { viewer, claim } = yield* addViewer(request)
    const fork = yield* FiberSet.makeRuntime<never>()
    const channel: TerminalChannel = {
      watch: viewer.watch,
      write: (keys, done) => {
        claim?.typed()
        input.press(keys, done, fork)
      },
      resize: claim?.resized ?? sizes.resized,
    }
    return yield* makeTerminalLink(channel, view.info.run)
  })

  const subject: Subject = {
    view,
    sentInputs: input.sentInputs,
    catchUp: actor.catchUp,
    releaseHold: () => actor.send({ _tag: "ReleaseHold" }),
    isOutputWhole: () => actor.terminal()?.isScripted === true,
  }

  /** Shows a message for a person, until the scope closes. */
  const askPerson = (message: string) => {
    const tell = (isOpen: boolean) => actor.ask<void>((reply) => ({ _tag: "AskPerson", message, isOpen, reply }))
    return Effect.acquireRelease(tell(true), () => Effect.ignore(tell(false)))
  }

  /**
   * Where the last `handOver` was met. A person's keys move no wait's start, so the same text would meet the next too.
   */
  let handedOverAt = 0
  const waitForPerson = Effect.fnUntraced(function* (message: string, request: R.WaitRequest) {
    yield* askPerson(message)
    const match = yield* wait(subject, request, handedOverAt)
    handedOverAt = match.offset
    return match
  }, Effect.scoped)

  const logs = Effect.fnUntraced(function* (request: R.LogsRequest) {
    const { since } = request
    const follow = request.follow === true && !(request.untilOver && isOver(view.info))
    if (since !== undefined && !files?.log)
      return yield* new InvalidRequest({ message: `"${view.info.name}" keeps no log, so its output has no times` })
    const log = files?.log?.read(follow, request) ?? Stream.suspend(() => bufferedLog(view, follow, clock))
    const endsWithProgram = follow && request.untilOver
    if (endsWithProgram) yield* actor.replayed
    const records = yield* selectRecords(endsWithProgram ? untilOver(view, log) : log, request)
    // `hold: true` waits for the first reader that loses nothing, which a reader of the log is.
    if (!files?.log) yield* actor.replayed
    else if (options.hold) actor.send({ _tag: "ReleaseHold" })
    return records
  })

  return {
    view,
    files,
    input,
    life: actor.life,
    replayed: actor.replayed,
    usage: Effect.map(processes.usage, (used) => ({ ...used, ...(actor.title() && { title: actor.title() }) })),
    leftovers: Effect.suspend(() => processes.leftovers?.(sparing()) ?? Effect.succeed([])),
    launch: actor.launch,
    handover: actor.handover,
    record: actor.record,
    beginShutdown: (isSignalled: boolean) => actor.send({ _tag: "Shutdown", isSignalled }),
    beforeHandOver: actor.beforeHandOver,
    start,
    stop: (options: R.StopOptions) => Effect.flatMap(planStop("stop", options), (plan) => stop("Stop", plan)),
    /** Ends the run, the readers and the fiber. The files stay. */
    close: (options: Omit<R.StopRequest, "id">) =>
      Effect.flatMap(planStop("remove", options), (plan) =>
        Effect.ensuring(
          stop("Close", plan),
          view.until(() => view.removed),
        ),
      ),
    update,
    lock: makeLock(view),
    attach: (request: R.AttachRequest) => Effect.map(addViewer(request), ({ viewer }) => viewer),
    claimSize: sizes.claim,
    link,
    write: (request: R.WriteRequest) =>
      Effect.suspend(() => {
        if (request.size) sizes.typed(request.size)
        return input.write(request)
      }),
    signal: (name: string) => Effect.flatMap(input.terminal, (terminal) => terminal.signal(name)),
    wait: ({ handOver, ...request }: R.WaitRequest) =>
      handOver === undefined ? wait(subject, request) : waitForPerson(handOver, request),
    sendSecret: (request: R.SecretRequest) => sendSecret(actor, input, request),
    exec: makeExec(actor, input),
    eval: makeEval(actor, input),
    agentTurn,
    logs,
  }
})

export type LiveSession = Effect.Success<ReturnType<typeof makeSession>>
