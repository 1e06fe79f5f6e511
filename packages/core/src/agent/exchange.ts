// Follows one turn to its end. The screen gives the preview and the dialogs, and the record gives the reply.
import * as Effect from "effect/Effect"
import type { AgentTurn } from "../domain/agent-turn.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { knowsPrompts } from "./blocks.ts"
import { type Observation, type Observer, pollMs } from "./observer.ts"
import { holdsOnly, isCommand, showsPrompt } from "./prompt.ts"
import type { Turn, Update } from "./turn.ts"

/** How long a dialog must stay on screen to count. */
const dialogMs = 300
/** How long an agent is given to make its record. */
const appearMs = 2000
/** How long an idle agent is given to write its record. */
const writeMs = 8000
/** While the screen shows the agent at work, a read of the record is followed by a rest this many times as long. */
const restsPerRead = 8

export interface Exchange {
  readonly observer: Observer
  readonly turn: Turn
  /** Undefined for a turn that someone else began. */
  readonly prompt: string | undefined
  /** Whose record to read, and the time on its machine before the prompt was typed. Undefined to read the screen. */
  readonly record: { readonly agent: string; readonly time: number } | undefined
  readonly quietMs: number
  readonly emit: (update: Update | undefined) => void
}

const unreadable = (why: string) => `has a record that cannot be read: ${why}; --screen takes the reply as it is drawn`
const overtaken = "was given another prompt meanwhile, so its last reply is not to this one; ask again"

/** Waits until the agent's record is there and loaded. An agent that has just started takes a moment for that. */
export const checkRecord = Effect.fnUntraced(function* (observer: Observer, agent: string) {
  for (let tries = 1; ; tries++) {
    const { time, problem, isLoading } = yield* observer.sessions.agentTurn({ id: observer.id, agent, check: true })
    if (problem === undefined && !isLoading) return { agent, time }
    if (problem !== undefined && tries * pollMs > appearMs) return yield* observer.fail("failed", unreadable(problem))
    yield* observer.checkAlive(yield* observer.poll, "its record was ready")
    observer.restartClock()
    yield* Effect.sleep(pollMs)
  }
})

/** Why a recorded turn that has ended gives no reply to rely on, if it does not. */
const flawInRecord = ({ end, error, reply }: NonNullable<AgentTurn["turn"]>, prompt: string | undefined) => {
  if (end === "error") return `ended its turn in an error: ${error?.replace(/\s+/g, " ")}`
  if (end === "interrupted") return "was interrupted"
  if (end === "overtaken") return overtaken
  if (end === "patched" && prompt !== undefined)
    return "lost its reply half way, and went on in a second message; ask again, or take both with --continue"
  return reply === "" ? "ended its turn without a reply" : undefined
}

/** How the screen or a report says that the turn has failed, if either does. */
const failureOf = ({ reading: { failure }, info: { activity } }: Observation) => {
  const reported = activity?.state === "error" && activity.source === "report" ? activity : undefined
  if (failure?.kind === "retrying")
    return `lost its reply half way, and is trying again: ${failure.message} (both halves stay on its screen, so ask again)`
  if (failure?.kind === "error" || reported)
    return `ended its turn in an error: ${reported?.message ?? failure?.message ?? "see its screen"}`
  return failure && `was interrupted: ${failure.message}`
}

/** Why the screen does not show the whole reply to a prompt, if it does not. */
const flawOnScreen = ({ reading }: Observation, prompt: string | undefined) => {
  const { profile, showsStart, showsEnd, isFolded, reply } = reading
  if (prompt !== undefined && isCommand(prompt) && reply === "") return undefined
  if (!showsEnd) return "does not show the end of its reply; scroll down to it, then use --continue"
  if (isFolded || (!showsStart && knowsPrompts(profile)))
    return "gave a reply that does not fit on its screen; ask it to write the reply to a file"
  if (prompt !== undefined && !isCommand(prompt) && reading.prompt !== undefined)
    if (!showsPrompt(reading.prompt, prompt)) return overtaken
  return reply === "" ? "ended its turn without a reply that could be read; see its screen" : undefined
}

export const followTurn = Effect.fnUntraced(function* ({ observer, turn, prompt, record, quietMs, emit }: Exchange) {
  const { sessions, id, quotedName } = observer
  // A slash command may do its work without the model, and then leaves no turn in the record.
  const isSlashCommand = prompt !== undefined && isCommand(prompt)
  // A turn may end between two polls, and leave the screen as it was.
  const hasWorked = Effect.isSuccess(sessions.wait({ id, conditions: [{ activity: ["working"] }], timeout: 0 }))
  const giveUp = (why: string) => {
    emit(turn.cutShort())
    return observer.fail("failed", why)
  }
  // The record has what a slash command stands for, and not the command.
  const wanted = prompt === undefined ? {} : { since: record?.time, prompt: isSlashCommand ? undefined : prompt }
  let restUntil = 0

  for (;;) {
    yield* Effect.sleep(pollMs / 2)
    const seen = yield* observer.poll
    const { reading, info, steady } = seen
    const isOwn =
      prompt === undefined || showsPrompt(reading.prompt ?? "", prompt) || (isSlashCommand && turn.hasWorked)
    emit(turn.see(reading, isOwn && (reading.showsStart || !seen.screen.modes.alternateScreen)))
    const isAtRest = reading.state === "idle" && steady >= quietMs && info.status === "running"
    const isAnswered = isAtRest && (turn.isAnswered(reading) || (yield* hasWorked))

    // While the agent works on someone else's prompt, the last turn in its record may still be the turn before.
    const now = yield* monotonicNow
    const isDue = reading.state !== "working" || (prompt !== undefined && now >= restUntil)
    let found: AgentTurn | undefined
    if (record && isDue) {
      found = yield* sessions.agentTurn({ id, agent: record.agent, ...wanted, isAtRest: isAnswered })
      restUntil = now + (restsPerRead + 1) * ((yield* monotonicNow) - now)
      if (found.turn?.end) {
        const flaw = flawInRecord(found.turn, prompt)
        emit(turn.endAs(record.agent, found.turn.reply, found.turn.conversation, flaw === undefined))
        return flaw ? yield* observer.fail("failed", flaw) : undefined
      }
    }

    // After a command such as /clear, whatever looks like a turn is left over from before.
    if (isSlashCommand && isAtRest && !found?.turn && (!isAnswered || !(isOwn || (yield* hasWorked))))
      return emit(turn.end({ ...reading, reply: "" }))
    if (isAnswered && prompt && turn.showsOldReply(reading) && holdsOnly(reading.draft ?? "", prompt))
      return yield* giveUp("was interrupted, and the prompt is back in its input box")
    const failure = failureOf(seen)
    if (failure && (isAnswered || (!record && reading.failure?.kind === "retrying"))) return yield* giveUp(failure)
    if (record && !(isSlashCommand && !found?.turn)) {
      if (isAnswered && steady >= writeMs)
        return yield* giveUp(unreadable(found?.problem ?? "no finished turn in it is known to be this one"))
    } else if (isAnswered && !reading.isCovered) {
      const flaw = flawOnScreen(seen, prompt)
      return flaw ? yield* giveUp(flaw) : emit(turn.end(reading))
    }

    yield* Effect.andThen(
      observer.checkAlive(seen, "its reply was done"),
      steady >= dialogMs ? observer.refuseDialog(seen, `run: ptyard ask ${quotedName} --continue`) : Effect.void,
    ).pipe(Effect.tapError(() => Effect.sync(() => emit(turn.cutShort()))))
  }
})
