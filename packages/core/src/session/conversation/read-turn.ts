// The operation `agentTurn`: reads a turn of a session's coding agent from the agent's own record.
import * as Effect from "effect/Effect"
import { titleState } from "../../agent/follow.ts"
import { inspect } from "../../agent/inspect.ts"
import { pageOf } from "../../agent/page.ts"
import { profiles } from "../../agent/profiles.ts"
import type { AgentTurn, AgentTurnRequest } from "../../domain/agent-turn.ts"
import { messageOf } from "../../store/files.ts"
import type { Actor } from "../actor/actor.ts"
import { type Choice, chooseTurn } from "./choose.ts"
import { type Prompt, turnIn } from "./format.ts"
import { locateRecords } from "./locate.ts"

const withoutBlanks = (text: string) => text.replace(/\s/g, "")

export const makeTurnReader = (actor: Actor) => {
  const { view } = actor
  /** The conversation that a run was last found to be in. */
  let last: { readonly run: number; readonly conversation: string } | undefined

  const find = async (request: Omit<AgentTurnRequest, "id">, group: number | undefined) => {
    const { agent, since, prompt, check, isAtRest = false } = request
    const { run, startedAt } = view.info
    const { isOwn, read } = await locateRecords(agent, group)
    if (check) return undefined
    const known = last?.run === run ? last.conversation : undefined
    // An agent may add to a prompt, as with the file that it names.
    const isTyped = ({ text }: Prompt) => prompt !== undefined && withoutBlanks(text).startsWith(withoutBlanks(prompt))
    const isRecent = ({ time }: Prompt) => since === undefined || time >= since
    const isFarEnough = (each: Prompt) => since === undefined || !isRecent(each) || isTyped(each)
    const isWanted = (each: Prompt) => isRecent(each) && (isOwn || prompt === undefined || isTyped(each))
    const conversations = await read({ since, changedSince: since ?? startedAt ?? 0, known, isFarEnough })
    const turns = conversations.flatMap((conversation) => turnIn(conversation, isWanted) ?? [])

    const profile = profiles.filter(({ name }) => name === agent)
    const choose = (): Choice => {
      const [turn] = turns
      if (!turn || isOwn) return turn && { turn, conversation: turn.conversation, isCertain: true }
      const hasTypedPrompt = prompt !== undefined
      const shown = hasTypedPrompt ? undefined : inspect(pageOf(view.screen.read({ scrollback: true })), profile).prompt
      return chooseTurn(turns, { text: view.screen.lines().join("\n"), prompt: shown, known, hasTypedPrompt })
    }
    const choice = choose()
    if (choice === "ambiguous") throw new Error("several conversations in its folder could be this session's")
    if (!choice || !(choice.isCertain || isAtRest)) return undefined
    const { turn, conversation } = choice
    const isTitleIdle = profile.some((each) => titleState(each, view.screen.title()) === "idle")
    const end = turn.end?.isFinal || isTitleIdle || isAtRest ? turn.end : undefined
    if (conversation !== null) last = { run, conversation }
    return {
      conversation,
      reply: turn.messages.join("\n\n"),
      end: end?.end ?? null,
      error: end?.error ?? null,
    }
  }

  return Effect.fnUntraced(function* (request: Omit<AgentTurnRequest, "id">): Effect.fn.Return<AgentTurn> {
    // The agents stamp their records by the system's clock, whatever clock the session's timers run on.
    const time = Date.now()
    const terminal = actor.terminal()
    const group = terminal?.isScripted ? undefined : (yield* terminal?.foreground ?? Effect.undefined)?.group
    return yield* Effect.promise(() =>
      find(request, group).then(
        (turn) => ({ time, ...(turn && { turn }) }),
        (error) => ({ time, problem: messageOf(error) }),
      ),
    )
  })
}
