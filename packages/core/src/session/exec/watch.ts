// Watches a running command for what its shell's marks do not say.
import * as Effect from "effect/Effect"
import type { Prompt } from "../../shell/prompt.ts"
import type { Actor } from "../actor/actor.ts"
import { isAtUnmarkedPrompt } from "./obstacle.ts"
import type { Preparer } from "./prepare.ts"

/** How often the session is checked. A prompt counts once no output has come from one check to the next. */
const checkMs = 250

/** Whether a program waits for a line that the terminal will show as it is typed. */
const isReadingLine = Effect.fnUntraced(function* (actor: Actor) {
  const terminal = actor.terminal()
  if (!terminal?.isAwaitingLine()) return false
  const { canonical, echo } = yield* terminal.lineMode
  return canonical && echo
})

/**
 * Ends once the prompt's shell is `gone`, or the session waits at an `unmarked` prompt. Until then, it records whether
 * the command is reading.
 */
export const watchShell = Effect.fnUntraced(function* (actor: Actor, { isGone, situation }: Preparer, prompt: Prompt) {
  const { view } = actor
  for (let seen = -1, judged = -1; ; seen = view.buffer.end) {
    yield* Effect.sleep(checkMs)
    const hasGone = isGone(prompt)
    yield* actor.catchUp
    if (hasGone) return "gone" as const
    view.shell.setReading(prompt, yield* isReadingLine(actor))
    if (view.buffer.end !== seen || seen === judged || !prompt.command) continue
    judged = seen
    const isUnmarked = yield* Effect.orElseSucceed(Effect.map(situation, isAtUnmarkedPrompt), () => false)
    if (isUnmarked && view.buffer.end === seen) return "unmarked" as const
  }
})
