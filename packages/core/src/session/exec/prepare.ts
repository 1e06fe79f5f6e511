// Brings a session to a marked prompt with an empty line, at which a command can be typed.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { monotonicNow } from "../../runtime/monotonic.ts"
import { lineKey } from "../../shell/keys.ts"
import type { Prompt } from "../../shell/prompt.ts"
import { invitation, scriptVersion } from "../../shell/scripts.ts"
import type { Actor } from "../actor/actor.ts"
import type { Input } from "../input.ts"
import { execFailed } from "./failure.ts"
import type { Keyboard } from "./keyboard.ts"
import { obstacleIn } from "./obstacle.ts"
import { readSituation } from "./situation.ts"
import { keysFor, needsLineKey, wipeLine } from "./typing.ts"

/** How long the output must pause before what was typed counts as handled, and how long its echo is awaited. */
const quietMs = 30
const echoMs = 1000

/** How long a shell has to answer. */
const answerMs = 10_000

/** A shell that is still in a key's handler may miss a key, so the key is pressed again after this long. */
const clearMs = 300

export const makePreparer = (actor: Actor, input: Input, keyboard: Keyboard) => {
  const { view } = actor
  const { press } = keyboard
  /** The foreground group of each shell that was invited, by its token. */
  const groups = new Map<string, number>()
  const groupOf = ({ token }: Prompt) => groups.get(token) ?? view.info.pid
  /** Whether an invited shell has ended. No mark says so if the shell around it has no marks. */
  const isGone = ({ token }: Prompt) => {
    const group = groups.get(token)
    return group !== undefined && actor.terminal()?.hasGroup(group) === false
  }
  /** The last prompt that said that its line is empty. */
  let asked: Prompt | undefined
  /** The prompt that followed the last attempt to replace a shell's older marks. */
  let renewed: Prompt | undefined

  /** Waits for `check`. Undefined once `millis` have passed, the run has ended, or the session has been removed. */
  const within = <A>(millis: number, check: () => A | undefined | false) =>
    Effect.map(
      Effect.timeoutOption(
        view.until(() => check() || ((view.run.exit || view.removed) && null)),
        millis,
      ),
      (found) => Option.getOrUndefined(found) ?? undefined,
    )

  /** Whether the program has read and answered what was typed, and has paused. */
  const isSettled = Effect.gen(function* () {
    const { offset, time, inputs } = view.run.typed
    const before = view.buffer.end
    yield* Effect.sleep(quietMs)
    yield* actor.catchUp
    const hasEchoed = before > offset || (yield* monotonicNow) - time >= echoMs
    const isUnread = actor.pendingInput() > 0 || (yield* (yield* input.terminal).hasUnreadInput)
    return hasEchoed && !isUnread && view.buffer.end === before && view.run.typed.inputs === inputs
  })

  /** Asks the shell whether its line is empty. Undefined if the shell has gone on to something else. */
  const askIfEmpty = Effect.fnUntraced(function* (prompt: Prompt) {
    const before = prompt.answer
    // Someone's Ctrl-C brings a new prompt, which then gets the answer.
    const hear = (millis: number) =>
      within(millis, () => prompt.answer !== before || !prompt.isEditing || view.shell.prompt !== prompt)
    press(lineKey)
    let heard = yield* hear(clearMs)
    // A shell drops the keys that come while it handles someone's Ctrl-C.
    if (!heard && keyboard.typedLast()) press(lineKey)
    heard ??= yield* hear(answerMs)
    if (!heard && !view.run.exit) return yield* execFailed(view, "busy", "does not answer at its prompt")
    return prompt.answer === before ? undefined : prompt.answer?.isEmpty
  })

  /** Types the invitation that asks a shell without marks to load them, and waits for its first marked prompt. */
  const invite = Effect.fnUntraced(function* (group: number | undefined) {
    const token = yield* actor.ask<string>((reply) => ({ _tag: "Invite", reply }))
    if (group !== undefined && group !== view.info.pid) groups.set(token, group)
    press(wipeLine + invitation(token))
    const prompt = yield* within(answerMs, () => view.shell.prompt?.token === token && view.shell.prompt)
    if (!prompt && !view.run.exit)
      return yield* execFailed(view, "no-shell", "does not answer as sh, bash, zsh or fish would")
    keyboard.acceptAnswers()
    yield* within(answerMs, () => prompt?.dialect === "sh" || view.shell.prompt?.isEditing)
  })

  /** Gives today's marks to a shell that has older ones, and whose line is empty. */
  const renew = Effect.fnUntraced(function* (prompt: Prompt) {
    const failed = execFailed(
      view,
      "no-shell",
      "has the marks of an older ptyard, and does not take new ones; restart it",
    )
    if (prompt === renewed) return yield* failed
    const token = yield* actor.ask<string>((reply) => ({ _tag: "Invite", token: prompt.token, reply }))
    const hasTyped = yield* input.exclusively(
      Effect.sync(() => {
        if (!isReady(prompt)) return false
        press(keysFor(invitation(token).trimEnd(), prompt.dialect))
        return true
      }),
    )
    if (!hasTyped) return
    renewed = yield* within(answerMs, () => typeof prompt.next === "object" && prompt.next)
    if (!renewed) return yield* failed
    keyboard.doubtAnswers()
  })

  const situation = readSituation(view, input, groupOf)

  const isOpen = (prompt: Prompt | undefined): prompt is Prompt =>
    prompt !== undefined &&
    (prompt.dialect === "sh" ? !prompt.command && keyboard.typedLast() : prompt.isEditing && !prompt.wantsMore) &&
    prompt.dialect !== "none" &&
    !isGone(prompt)

  /** One step towards an empty line at a prompt with a line editor. Says whether the line is ready. */
  const checkLine = Effect.fnUntraced(function* (prompt: Prompt, command: string, waited: number) {
    const isCurrent = () => (view.shell.versionOf(prompt) ?? 0) >= scriptVersion
    if (isCurrent() && keyboard.isUndisturbed() && (asked === prompt || !needsLineKey(command))) return true
    if (view.shell.isSearching) return yield* execFailed(view, "busy", "has a search of its history open; C-c ends it")
    if (waited > 2 * answerMs) return yield* execFailed(view, "busy", "is being typed into")
    const typedLast = keyboard.typedLast()
    // A prompt with a clock never pauses, so the wait for a pause is bounded.
    if (!typedLast && !view.shell.hasNoPendingInput && !(yield* isSettled) && waited < 2 * echoMs) return false
    if (view.shell.prompt !== prompt || !prompt.isEditing || view.shell.isSearching) return false
    const isEmpty = yield* askIfEmpty(prompt)
    if (isEmpty && !isCurrent()) yield* renew(prompt)
    else if (isEmpty) asked = prompt
    else if (isEmpty === false && typedLast) {
      // Only the terminal has typed, to answer a query in the last command's output.
      press("\x03")
      keyboard.doubtAnswers()
      yield* within(clearMs, () => view.shell.prompt !== prompt)
    } else {
      keyboard.doubtInputs()
      if (isEmpty === false) return yield* execFailed(view, "busy", "has text at its prompt; C-c clears it")
    }
    return false
  })

  /** One step towards a marked prompt where there is none. Says whether a shell was invited. */
  const seekPrompt = Effect.fnUntraced(function* (waited: number, mayInvite: boolean) {
    const { prompt } = view.shell
    const hasMoved = () => view.shell.prompt !== prompt || isOpen(prompt)
    if (yield* within(quietMs, hasMoved)) return false
    const hasSettled = yield* isSettled
    const now = yield* situation
    if (hasMoved()) return false
    const obstacle = obstacleIn(now)
    const isOverdue = waited >= (obstacle?.patienceMs ?? answerMs)
    if (mayInvite && (obstacle ? isOverdue && obstacle.orInvite : hasSettled))
      return yield* Effect.as(invite(now.foreground?.group), true)
    return isOverdue && (yield* execFailed(view, obstacle?.reason ?? "busy", obstacle?.why ?? "keeps printing"))
  })

  /** Whether a prompt that `prepare` gave is still open, with nothing typed at it since. */
  const isReady = (prompt: Prompt): boolean => view.shell.prompt === prompt && isOpen(prompt) && keyboard.typedLast()

  /** Gives a prompt at which the command can be typed, for as long as `isReady` holds. */
  const prepare = Effect.fnUntraced(function* (command: string) {
    const began = yield* monotonicNow
    for (let mayInvite = true; ;) {
      yield* input.terminal
      const { prompt } = view.shell
      const waited = (yield* monotonicNow) - began
      if (!isOpen(prompt)) {
        if (yield* seekPrompt(waited, mayInvite)) mayInvite = false
      } else if (prompt.dialect === "sh") {
        // Typed before the prompt is printed, the command would stand in front of it.
        yield* within(quietMs, () => view.buffer.end > prompt.offset)
        return prompt
      } else if (yield* checkLine(prompt, command, waited)) return prompt
    }
  })

  return { prepare, isReady, isGone, groupOf, situation }
}

export type Preparer = ReturnType<typeof makePreparer>
