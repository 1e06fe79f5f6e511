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
import { type Located, locateRecords } from "./locate.ts"

export interface TurnRequest extends Omit<AgentTurnRequest, "id"> {
  /** Look only for a turn that is under way, and give it on less evidence. It is good only for its conversation's id. */
  readonly isUnderWay?: boolean
}

/** The agent in the foreground, and the conversation that it was last found to be in. */
interface Foreground extends Located {
  readonly key: string
  known: string | undefined
}

const withoutBlanks = (text: string) => text.replace(/\s/g, "")

export const makeTurnReader = (actor: Actor) => {
  const { view } = actor
  let last: Foreground | undefined

  /**
   * Finds the agent's records. A scan of all processes is slow, so only a `check` or another program makes a new scan.
   */
  const locate = async ({ agent, check }: TurnRequest, group: number | undefined) => {
    const key = `${view.info.run} ${group} ${agent}`
    if (last?.key === key && !check) return last
    const located = await locateRecords(agent, group)
    last = { ...located, key, known: last?.key === key ? last.known : located.named }
    return last
  }

  const find = async (request: TurnRequest, group: number | undefined): Promise<Omit<AgentTurn, "time">> => {
    const { agent, since, prompt, check, isAtRest = false, isUnderWay = false } = request
    const { run, startedAt } = view.info
    const command = view.shell.commands.findLast(({ to }) => to === null)
    const foreground = await locate(request, group)
    const { isOwn, read, known, named, isLoading } = foreground
    const began = command?.startedAt ?? startedAt ?? 0
    if (check) return named && isLoading ? { isLoading: await isLoading(named, began) } : {}
    // An agent may add to a prompt, as with the file that it names.
    const isTyped = ({ text }: Prompt) => prompt !== undefined && withoutBlanks(text).startsWith(withoutBlanks(prompt))
    const isRecent = ({ time }: Prompt) => since === undefined || time >= since
    const isFarEnough = (each: Prompt) => since === undefined || !isRecent(each) || isTyped(each)
    const isWanted = (each: Prompt) => isRecent(each) && (isOwn || prompt === undefined || isTyped(each))
    const conversations = await read({ since, changedSince: since ?? began, known, isFarEnough })
    const turns = conversations.flatMap((conversation) => turnIn(conversation, isWanted) ?? [])

    const profile = profiles.filter(({ name }) => name === agent)
    const choose = (): Choice => {
      const [turn] = turns
      if (!turn || isOwn) return turn && { turn, conversation: turn.conversation, isCertain: true }
      const hasTypedPrompt = prompt !== undefined
      const shown = hasTypedPrompt ? undefined : inspect(pageOf(view.screen.read({ scrollback: true })), profile).prompt
      const candidates = isUnderWay ? turns.filter(({ end }) => !end?.isFinal) : turns
      return chooseTurn(candidates, { text: view.screen.lines().join("\n"), prompt: shown, known, hasTypedPrompt })
    }
    const choice = choose()
    if (choice === "ambiguous") throw new Error("several conversations in its folder could be this session's")
    if (!choice || !(choice.isCertain || isAtRest || isUnderWay)) return {}
    const { turn, conversation: id } = choice
    const conversation = conversations.some((each) => each.id === id && each.isNameless) ? null : id
    const isTitleIdle = profile.some((each) => titleState(each, view.screen.title()) === "idle")
    const end = turn.end?.isFinal || isTitleIdle || isAtRest ? turn.end : undefined
    if (id !== null) {
      if (!isUnderWay) foreground.known = id
      actor.send({ _tag: "Conversation", run, agent, id: conversation, from: command?.from })
    }
    const reply = turn.messages.join("\n\n")
    return { turn: { conversation, reply, end: end?.end ?? null, error: end?.error ?? null } }
  }

  return Effect.fnUntraced(function* (request: TurnRequest): Effect.fn.Return<AgentTurn> {
    // The agents stamp their records by the system's clock, whatever clock the session's timers run on.
    const time = Date.now()
    const terminal = actor.terminal()
    const group = terminal?.isScripted ? undefined : (yield* terminal?.foreground ?? Effect.undefined)?.group
    return yield* Effect.promise(() =>
      find(request, group).then(
        (found) => ({ time, ...found }),
        (error) => ({ time, problem: messageOf(error) }),
      ),
    )
  })
}

export type TurnReader = ReturnType<typeof makeTurnReader>
