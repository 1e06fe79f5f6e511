// Notices that a command's end will not be marked.
import * as Effect from "effect/Effect"
import type { Prompt } from "../../shell/prompt.ts"
import type { Actor } from "../actor/actor.ts"
import { isAtUnmarkedPrompt } from "./obstacle.ts"
import type { Preparer } from "./prepare.ts"

/** How often the session is checked. A prompt counts once no output has come from one check to the next. */
const checkMs = 250

/** Ends once the prompt's shell is `gone`, or the session waits at an `unmarked` prompt. */
export const watchShell = Effect.fnUntraced(function* (actor: Actor, { isGone, situation }: Preparer, prompt: Prompt) {
  const { view } = actor
  for (let seen = -1, judged = -1; ; seen = view.buffer.end) {
    yield* Effect.sleep(checkMs)
    const hasGone = isGone(prompt)
    yield* actor.catchUp
    if (hasGone) return "gone" as const
    if (view.buffer.end !== seen || seen === judged || !prompt.command) continue
    judged = seen
    const isUnmarked = yield* Effect.orElseSucceed(Effect.map(situation, isAtUnmarkedPrompt), () => false)
    if (isUnmarked && view.buffer.end === seen) return "unmarked" as const
  }
})
