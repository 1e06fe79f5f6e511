import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { InvalidRequest, OutputLost, WaitFailed } from "../domain/errors.ts"
import type { InputError, Sessions } from "../domain/sessions.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { streamOnSessionsClock } from "../runtime/sessions-clock.ts"
import { printable } from "../text/printable.ts"
import { hasFalseStart, RetryDetector } from "./false-start.ts"
import type { Inspection, Reading } from "./inspect.ts"
import { type Observation, pollMs, makeObserver, type Observer } from "./observer.ts"
import { profiles as builtIn } from "./profiles.ts"
import { holdsOnly, isCommand, putDraftBack, setDraftAside, showsPrompt, submit } from "./prompt.ts"
import type { ReadOptions } from "./read.ts"
import { Turn, type Update } from "./turn.ts"
import { readWhole, showsAll } from "./whole-reply.ts"

/** How to ask. */
export interface AskOptions extends ReadOptions {
  /** For the whole exchange, with the wait for earlier ones. Default: 10 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** How long the agent must stay idle, with the same reply, to be done. Default: 1 second. */
  readonly quiet?: Duration.Input | undefined
}

/** How asking can fail. An approval, or a reply that is not whole, is a `WaitFailed` with the reason `failed`. */
export type AskError = InputError | WaitFailed | OutputLost

/** An agent that has just started shows its input box a moment before it reads keys. */
const readyMs = 300
/** How long the screen may show no known agent before `ask` gives up. */
const unknownAgentMs = 30_000
/**
 * How long a dialog must stay on screen to count: during a turn, and before one. A dialog that has just been answered
 * takes a moment to go.
 */
const [dialogMs, answeredDialogMs] = [300, 2000]

/** Waits until the session shows an agent for which `isReady` holds. It fails at a dialog. */
const awaitAgent = Effect.fnUntraced(function* (
  observer: Observer,
  advice: string,
  isReady: (seen: Observation) => boolean,
) {
  const isUnknownAgent = ({ reading, steady }: Observation) => reading.agent === null && steady >= unknownAgentMs
  const isBlocked = ({ reading, steady }: Observation) => reading.dialog !== undefined && steady >= answeredDialogMs
  const seen = yield* observer.pollUntil(
    "it was ready for a prompt",
    (now) => isReady(now) || isBlocked(now) || isUnknownAgent(now),
  )
  yield* observer.refuseDialog(seen, advice)
  if (seen.reading.agent === null) {
    yield* observer.fail("failed", "does not show a coding agent that is known; the settings file can add a profile")
  }
  observer.pinProfile(seen.reading.profile)
  return seen
})

/** Why a turn that has ended gives no reply to rely on, if it does not. */
const flawOf = (
  reading: Inspection,
  { activity }: Observation["info"],
  prompt: string | undefined,
): string | undefined => {
  const { failure } = reading
  const reported = activity?.state === "error" && activity.source === "report" ? activity : undefined
  if (failure?.kind === "retrying")
    return `lost its reply half way, and is trying again: ${failure.message} (both halves stay on its screen, so ask again)`
  if (failure?.kind === "error" || reported) {
    return `ended its turn in an error: ${reported?.message ?? failure?.message ?? "see its screen"}`
  }
  if (failure) return `was interrupted: ${failure.message}`
  if (reading.state !== "idle") return "moved on while its reply was being read; use --continue"
  if (!reading.showsEnd) return "does not show the end of its reply; scroll down to it, then use --continue"
  if (!showsAll(reading)) {
    return "gave a reply that is too long to be read back for certain; ask it to write the reply to a file"
  }
  if (prompt !== undefined && reading.prompt !== undefined && !showsPrompt(reading.prompt, prompt)) {
    return "was given another prompt meanwhile, so its last reply is not to this one; ask again"
  }
  if (reading.profile?.retrying && hasFalseStart(reading.reply)) {
    return "lost its reply half way and began again, and its screen holds both; ask again"
  }
  return reading.reply === "" ? "ended its turn without a reply that could be read; see its screen" : undefined
}

interface Exchange {
  readonly observer: Observer
  readonly turn: Turn
  /** Undefined for a turn that someone else began. */
  readonly prompt: string | undefined
  /** The offset at which the prompt was typed. */
  readonly from?: number
  readonly quietMs: number
  readonly emit: (update: Update | undefined) => void
}

/** Follows a turn to its end. */
const follow = Effect.fnUntraced(function* ({ observer, turn, prompt, from, quietMs, emit }: Exchange) {
  const { sessions, id, quotedName } = observer
  // A slash command may do its work without printing a reply.
  const mayBeSilent = prompt !== undefined && isCommand(prompt)
  /**
   * Whether the session has been `working` since the last input. A turn may end between two polls, and leave the screen
   * as it was.
   */
  const hasWorked = Effect.isSuccess(sessions.wait({ id, conditions: [{ activity: ["working"] }], timeout: 0 }))
  const retries = new RetryDetector()
  const retryWarning = () =>
    retries.brokenAt &&
    `may have lost its reply half way and begun again, after "${retries.brokenAt}"; ask again, or take it as it is with --continue`

  for (;;) {
    yield* Effect.sleep(pollMs)
    const seen = yield* observer.poll
    const { reading, info, steady } = seen
    retries.see(reading, yield* monotonicNow)
    const isOwn = prompt === undefined || mayBeSilent || showsPrompt(reading.prompt ?? "", prompt)
    emit(turn.see(reading, isOwn && (reading.showsStart || !seen.screen.modes.alternateScreen)))
    const isAtRest = reading.state === "idle" && steady >= quietMs && info.status === "running"
    const isAnswered = isAtRest && (turn.isAnswered(reading) || (yield* hasWorked))

    if (isAnswered && prompt && turn.showsOldReply(reading) && holdsOnly(reading.draft ?? "", prompt)) {
      return yield* observer.fail("failed", "was interrupted, and the prompt is back in its input box")
    }
    if (isAnswered || reading.failure?.kind === "retrying") {
      const hasFailed = reading.failure !== undefined || info.activity?.state === "error"
      const whole = hasFailed ? reading : yield* readWhole(observer, seen, from)
      const isSilent = mayBeSilent && !hasFailed && whole.reply === "" && whole.showsEnd
      const flaw = isSilent ? undefined : (flawOf(whole, info, mayBeSilent ? undefined : prompt) ?? retryWarning())
      emit(flaw ? turn.cutShort() : turn.end(whole))
      if (flaw) return yield* observer.fail("failed", flaw)
      return
    }
    if (isAtRest && mayBeSilent) return emit(turn.end({ ...reading, reply: "" }))
    yield* Effect.andThen(
      observer.checkAlive(seen, "its reply was done"),
      steady >= dialogMs ? observer.refuseDialog(seen, `run: ptyard ask ${quotedName} --continue`) : Effect.void,
    ).pipe(Effect.tapError(() => Effect.sync(() => emit(turn.cutShort()))))
  }
})

/** Types a draft back after an exchange. If it cannot, the exchange's failure quotes it. */
const keepingDraft = (observer: Observer, draft: string, asking: Effect.Effect<unknown, AskError>) => {
  let isBack = false
  return asking.pipe(
    Effect.ensuring(
      Effect.ignore(
        Effect.map(putDraftBack(observer, draft), (done) => {
          isBack = done
        }),
      ),
    ),
    Effect.mapError((error) => {
      if (isBack || error._tag !== "WaitFailed") return error
      const { id, reason, exitCode, screen } = error
      const message = `${error.message}; this draft was taken out of its input box: ${printable(draft)}`
      return new WaitFailed({ id, reason, exitCode, screen, message })
    }),
  )
}

const converse = Effect.fnUntraced(function* (
  target: string,
  prompt: string | undefined,
  options: AskOptions,
  emit: Exchange["emit"],
) {
  if (prompt === "") return yield* new InvalidRequest({ message: "the prompt is empty" })
  const timeout = Duration.toMillis(options.timeout ?? "10 minutes")
  const observer = yield* makeObserver(target, options.profiles ?? builtIn, timeout)
  const exchange = { observer, prompt, emit, quietMs: Duration.toMillis(options.quiet ?? "1 second") }

  const acquireLock = yield* Stream.toPull(observer.sessions.lock({ id: observer.id }))
  yield* Effect.timeoutOrElse(Effect.catchIf(acquireLock, Cause.isDone, Effect.die), {
    duration: timeout,
    orElse: () => observer.timedOut("an earlier ask was done"),
  })

  if (prompt === undefined) {
    yield* awaitAgent(observer, "try again", ({ reading }) => reading.state === "idle" || reading.state === "working")
    return yield* follow({ ...exchange, turn: new Turn() })
  }
  const ready = yield* awaitAgent(
    observer,
    "ask again",
    ({ reading, steady }) => reading.state === "idle" && steady >= readyMs,
  )
  if (/[\r\n]/.test(prompt) && !ready.screen.modes.bracketedPaste) {
    yield* observer.fail("failed", "would take each line break for Enter, so nothing was typed; ask in one line")
  }
  const draft = yield* setDraftAside(observer, ready)
  const from = yield* observer.offset
  const asking = Effect.andThen(submit(observer, prompt), follow({ ...exchange, from, turn: new Turn(ready.reading) }))
  yield* draft === undefined ? asking : keepingDraft(observer, draft, asking)
}, Effect.scoped)

const updatesOf = (session: string | { readonly id: string }, prompt: string | undefined, options: AskOptions) =>
  Stream.callback<Update, AskError, Sessions>((queue) =>
    converse(typeof session === "string" ? session : session.id, prompt, options, (update) => {
      if (update) Queue.offerUnsafe(queue, update)
    }).pipe(Queue.into(queue)),
  )

/**
 * Waits for its turn and until the agent in a session is ready, sends it a prompt, and gives its reply as it forms. It
 * fails, and types nothing more, when the agent asks for an approval.
 */
export const ask = (
  session: string | { readonly id: string },
  prompt: string,
  options: AskOptions = {},
): Stream.Stream<Update, AskError, Sessions> => streamOnSessionsClock(updatesOf(session, prompt.trim(), options))

/** Like `ask`, but sends nothing: it follows the turn that is under way, or gives the last one, from its start. */
export const readOn = (
  session: string | { readonly id: string },
  options: AskOptions = {},
): Stream.Stream<Update, AskError, Sessions> => streamOnSessionsClock(updatesOf(session, undefined, options))

/** Like `ask`, but gives only the finished reply. */
export const answer = (
  session: string | { readonly id: string },
  prompt: string,
  options?: AskOptions,
): Effect.Effect<Reading, AskError, Sessions> =>
  Stream.runFold(
    ask(session, prompt, options),
    (): Reading => ({ agent: null, state: "unknown", reply: "" }),
    (_, { agent, state, reply }) => ({ agent, state, reply }),
  )
