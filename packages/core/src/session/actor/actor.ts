// A session's fiber. It alone changes the session, one message at a time.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { type SessionNotFound, Unreachable } from "../../domain/errors.ts"
import type { Activity } from "../../domain/info.ts"
import type { InputError } from "../../domain/sessions.ts"
import type { SessionProcesses, Terminal } from "../../pty/host.ts"
import { describeDefect, makeMailbox } from "../../runtime/mailbox.ts"
import type { OpenFiles } from "../../store/session-files.ts"
import { turnMs } from "./draw.ts"
import { makeLifecycle } from "./lifecycle.ts"
import type { Input, Message, Urgent } from "./messages.ts"
import type { StateOptions } from "./state-core.ts"
import { makeState } from "./state.ts"

export interface ActorOptions extends StateOptions {
  readonly processes: SessionProcesses
  /** Opens the session's folder, if sessions are stored. */
  readonly openFiles: OpenFiles | undefined
  /** Runs beside the mailbox, after each look at the screen that has found a coding agent. */
  readonly onAgentSeen: (agent: string, activity: Activity) => Effect.Effect<void>
}

type TerminalView = Pick<
  Terminal,
  | "isScripted"
  | "lineMode"
  | "setEcho"
  | "leaveRawMode"
  | "hasUnreadInput"
  | "isAwaitingLine"
  | "foreground"
  | "hasGroup"
  | "killGroup"
  | "signal"
>

const needsScreen = (message: Message) =>
  message._tag !== "Update" || message.changes.size !== undefined || Boolean(message.changes.supervision?.problem)

/** Makes a session's actor. The caller forks `life`, which ends after a `Close`. */
export const makeActor = Effect.fnUntraced(function* (options: ActorOptions) {
  const mailbox = yield* makeMailbox<Message, SessionNotFound | Unreachable>()
  const files = options.openFiles?.((error) => mailbox.post({ _tag: "Stored", error }))
  const state = yield* makeState(options, files, () => mailbox.post({ _tag: "OutputReady" }))
  const { view } = state
  /** Whether the log has been read back. A session of an earlier daemon puts that off until its output is needed. */
  let replayed = view.info.run === 0
  /** A session whose run goes on reads its log back before the first message that needs its screen. */
  let mustResume = options.held !== undefined
  /** The bytes of the `Input` messages in the mailbox. */
  let queuedInput = 0

  const handleUrgent = (message: Urgent) => {
    if (message._tag === "OutputReady") return state.takeOutputIfRoom(turnMs)
    queuedInput -= message.data.length
    state.typed(message)
  }

  const handleNow = (message: Urgent) => {
    try {
      handleUrgent(message)
      state.endTurn()
    } catch (defect) {
      mailbox.post({ _tag: "Defect", cause: Cause.die(defect) })
    }
  }

  const send = (message: Message): void => {
    const isUrgent = message._tag === "OutputReady" || message._tag === "Input"
    const isHandled = isUrgent && !mustResume && mailbox.runIfIdle(() => handleNow(message))
    if (!isHandled) mailbox.post(message)
  }

  const inputMessage = (input: Omit<Input, "_tag">): Input => {
    queuedInput += input.data.length
    return { _tag: "Input", ...input }
  }

  const lifecycle = makeLifecycle(state, options.processes, send)

  const handle = (message: Message) =>
    Effect.gen(function* () {
      // Before the replay, which can take seconds, and during which this daemon may die.
      if ("plan" in message) state.stopAsked(message.plan.note)
      if (mustResume && needsScreen(message)) {
        mustResume = false
        yield* Effect.ensuring(
          lifecycle.resume,
          Effect.sync(() => {
            replayed = true
          }),
        )
      }
      switch (message._tag) {
        case "Start":
        case "Stop":
        case "Close":
          return yield* lifecycle.request(message)
        case "ProgramExited":
          return yield* lifecycle.programExited(message.scope, message.status)
        case "Swept":
          return yield* lifecycle.swept(message)
        case "OutputReady":
        case "Input":
          return handleUrgent(message)
        case "InputRead":
          // Nothing has changed here, but the end of the turn wakes callers that wait for room.
          return
        case "Shutdown":
          return state.shutdownBegan(message.isSignalled)
        case "KeeperLost":
          return state.keeperLost()
        case "Size":
          return state.sizeChanged(message.event)
        case "ReleaseHold":
          return state.holdReleased()
        case "Invite":
          return message.reply(Effect.succeed(state.shellInvited(message.token)))
        case "Update": {
          const { supervision, size } = message.changes
          if (supervision?.state !== undefined) lifecycle.setSweepOnExit(supervision.state !== null, supervision.grace)
          state.updated(message.changes)
          if (size) state.sizeChanged({ _tag: "Set", size })
          return message.reply(Effect.succeed(view.info))
        }
        case "Viewer":
          state.viewed(message.delta)
          return message.reply(Effect.void)
        case "AskPerson":
          state.personAsked(message.message, message.isOpen)
          return message.reply(Effect.void)
        case "Look": {
          const found = state.looked(message.since)
          if (found?.agent !== undefined) yield* Effect.forkChild(options.onAgentSeen(found.agent, found.activity))
          return
        }
        case "Conversation":
          return state.conversationFound(message)
        case "Stored":
          return state.stored(message.error)
        case "Poll":
          state.terminal()?.poll()
          state.takeOutputIfRoom(turnMs)
          return message.reply(Effect.void)
        case "Replay": {
          const result = yield* Effect.result(replayed ? Effect.void : state.replay)
          replayed = result._tag === "Success"
          return message.reply(Effect.fromResult(result))
        }
        case "Defect":
          return yield* Effect.failCause(message.cause)
      }
    })

  /** A defect ends this session's run, fails the calls that wait for it, and is logged. The session can run again. */
  const recover = (cause: Cause.Cause<never>) =>
    Effect.gen(function* () {
      const defect = describeDefect(cause)
      yield* Effect.logError(`defect in session "${view.info.name}"`, cause)
      yield* Effect.ignoreCause(lifecycle.abort(defect), { log: "Error" })
      mailbox.failOwed(Effect.fail(new Unreachable({ message: `session "${view.info.name}" hit ${defect}` })))
    })

  const serve = Effect.whileLoop({
    while: () => !lifecycle.isClosed(),
    body: () => Effect.flatMap(mailbox.take, (message) => Effect.catchCause(handle(message), recover)),
    step: state.endTurn,
  })

  const close = Effect.suspend(() => {
    const { name, status, survivors } = view.info
    const removed = state.closed()
    state.endTurn()
    const warning = Effect.logWarning(`hanging up on "${name}", which could not be ended: ${survivors.join(", ")}`)
    return Effect.all([
      mailbox.close(Effect.fail(removed)),
      status === "running" ? warning : Effect.void,
      lifecycle.closeRun,
    ])
  })

  return {
    view,
    files,
    send,
    ask: mailbox.ask,
    /** Types into a run, and waits until the input is safe there. */
    type: (input: Omit<Input, "_tag" | "done">) =>
      mailbox.ask<void, InputError>((reply) =>
        inputMessage({ ...input, done: (error) => reply(error ? Effect.fail(error) : Effect.void) }),
      ),
    /** As `type`, but without waiting, and with the least delay. */
    press: (input: Omit<Input, "_tag">): void => send(inputMessage(input)),
    /** Returns once the buffer has what the program has printed by now, unless a lossless reader holds that back. */
    catchUp: Effect.catchTag(
      mailbox.ask<void>((reply) => ({ _tag: "Poll", reply })),
      "SessionNotFound",
      () => Effect.void,
    ),
    /** Waits until the buffer and the screen show what a stored session printed. */
    replayed: Effect.suspend(() =>
      replayed ? Effect.void : mailbox.ask<void, Unreachable>((reply) => ({ _tag: "Replay", reply })),
    ),
    launch: state.launch,
    title: state.title,
    sizing: state.sizing,
    handover: state.handover,
    /** Whether the session's run began under an earlier daemon. */
    wasAdopted: options.held !== undefined,
    record: state.record,
    /**
     * Saves the screen, because the daemon is about to make way for another. This cannot be a message: the process exits
     * in the caller's stack, so a busy actor would never take it. It only copies the screen, and changes nothing in `view`.
     */
    beforeHandOver: (): void => {
      if (replayed) state.checkpoint()
    },
    /** What can be asked of the current run's terminal without changing the session. */
    terminal: (): TerminalView | undefined => state.terminal(),
    /** Whether input is on its way that the view does not show yet. */
    hasQueuedInput: (): boolean => queuedInput > 0,
    pendingInput: (): number => queuedInput + (state.terminal()?.pendingInput() ?? 0),
    /** The body of the actor's fiber. */
    life: Effect.ensuring(
      Effect.andThen(options.held ? lifecycle.adopt(options.held.sparing) : Effect.void, serve),
      close,
    ).pipe(Effect.ignoreCause({ log: "Error" }), Effect.annotateLogs({ session: view.info.id })),
  }
})

export type Actor = Effect.Success<ReturnType<typeof makeActor>>
