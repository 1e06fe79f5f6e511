import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { InvalidRequest, OutputLost, WaitFailed } from "../domain/errors.ts"
import type { InputError, Sessions } from "../domain/sessions.ts"
import { streamOnSessionsClock } from "../runtime/sessions-clock.ts"
import { printable } from "../text/printable.ts"
import { checkRecord, type Exchange, followTurn } from "./exchange.ts"
import { type Observation, makeObserver, type Observer } from "./observer.ts"
import { profiles as builtIn } from "./profiles.ts"
import { putDraftBack, setDraftAside, submit } from "./prompt.ts"
import type { ReadOptions } from "./read.ts"
import { type Answer, Turn, type Update } from "./turn.ts"

/** How to ask. */
export interface AskOptions extends ReadOptions {
  /** For the whole exchange, with the wait for earlier ones. Default: 10 minutes. */
  readonly timeout?: Duration.Input | undefined
  /** How long the agent must stay idle to be done, where its record does not settle that. Default: 1 second. */
  readonly quiet?: Duration.Input | undefined
  /** Take the reply as it is drawn, and not from the agent's record. It fails if the reply does not fit the screen. */
  readonly screen?: boolean | undefined
}

/** How asking can fail. An approval, or a reply that is not whole, is a `WaitFailed` with the reason `failed`. */
export type AskError = InputError | WaitFailed | OutputLost

/** An agent that has just started shows its input box a moment before it reads keys. */
const readyMs = 300
/** How long the screen may show no known agent before `ask` gives up. */
const unknownAgentMs = 30_000
/** How long a dialog must stay to count before a turn. A dialog that has just been answered takes a moment to go. */
const answeredDialogMs = 2000

/** Waits until the session shows an agent for which `isReady` holds. The wait fails at a dialog. */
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

/** Types a draft back after an exchange. If that cannot be done, the exchange's failure quotes the draft. */
const keepingDraft = (observer: Observer, draft: string, asking: Effect.Effect<unknown, AskError>) => {
  let isBack = false
  return asking.pipe(
    Effect.onExit((exit) =>
      Effect.ignore(
        Effect.map(putDraftBack(observer, draft, Exit.isSuccess(exit)), (done) => {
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

  /** Only the built-in agents have records that ptyard knows. */
  const recordOf = ({ reading }: Observation) => {
    const known = options.screen ? undefined : builtIn.find(({ name }) => name === reading.agent)
    return known ? checkRecord(observer, known.name) : Effect.undefined
  }

  if (prompt === undefined) {
    const seen = yield* awaitAgent(observer, "try again", ({ reading }) => ["idle", "working"].includes(reading.state))
    return yield* followTurn({ ...exchange, record: yield* recordOf(seen), turn: new Turn() })
  }
  const untilReady = awaitAgent(
    observer,
    "ask again",
    ({ reading, steady }) => reading.state === "idle" && steady >= readyMs,
  )
  const record = yield* recordOf(yield* untilReady)
  const ready = yield* untilReady
  if (/[\r\n]/.test(prompt) && !ready.screen.modes.bracketedPaste) {
    yield* observer.fail("failed", "would take each line break for Enter, so nothing was typed; ask in one line")
  }
  const draft = yield* setDraftAside(observer, ready)
  const asking = Effect.andThen(
    submit(observer, prompt),
    followTurn({ ...exchange, record, turn: new Turn(ready.reading) }),
  )
  yield* draft === undefined ? asking : keepingDraft(observer, draft, asking)
}, Effect.scoped)

const updatesOf = (session: string | { readonly id: string }, prompt: string | undefined, options: AskOptions) =>
  Stream.callback<Update, AskError, Sessions>((queue) =>
    converse(typeof session === "string" ? session : session.id, prompt, options, (update) => {
      if (update) Queue.offerUnsafe(queue, update)
    }).pipe(Queue.into(queue)),
  )

/**
 * Waits for its turn and until the agent in a session is ready, sends it a prompt, and gives its reply as it forms on
 * the screen. The last update has the model's own text, from the agent's record. It fails, and types nothing more,
 * when the agent asks for an approval.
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
): Effect.Effect<Answer, AskError, Sessions> =>
  Stream.runFold(
    ask(session, prompt, options),
    (): Answer => ({ agent: null, state: "unknown", reply: "", source: "screen", conversation: null }),
    (_, { agent, state, reply, source, conversation }) => ({ agent, state, reply, source, conversation }),
  )
