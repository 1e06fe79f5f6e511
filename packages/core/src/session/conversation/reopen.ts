// How a session runs again in the conversation that its agent was in.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { existsSync } from "node:fs"
import { InvalidRequest } from "../../domain/errors.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { SessionView } from "../../wait/subject.ts"
import { agentIn, plainReopening, reopeningOf, typedReopeningOf } from "./command-line.ts"

/** How long a shell is given to read its start-up files. */
const promptPatience = "30 seconds"

/** The arguments to run the session's program with, or the line to type into its shell and the folder for that. */
interface Reopening {
  readonly args?: ReadonlyArray<string>
  readonly typed?: { readonly line: string; readonly cwd: string }
}

/** Whether a session's own program is an agent that has had a conversation, and no supervisor or scope owns it. */
export const isPlainAgent = ({ info, owned, conversation }: Pick<SessionRecord, "info" | "owned" | "conversation">) =>
  info.state === null &&
  info.stack === null &&
  !owned &&
  conversation !== undefined &&
  agentIn([info.command, ...info.args])?.agent === conversation.agent

const refusal = ({ info, conversation }: SessionRecord, why: string) => {
  const advice = conversation?.id
    ? `; to reopen it yourself: ${plainReopening(conversation.agent, conversation.id)}`
    : ""
  return new InvalidRequest({ message: `the conversation of "${info.name}" cannot be reopened: ${why}${advice}` })
}

export const planReopening = (record: SessionRecord): Effect.Effect<Reopening, InvalidRequest> => {
  const { info, launch, conversation } = record
  const plan = (): Result.Result<Reopening, string> => {
    if (info.state !== null || info.stack !== null) return Result.fail("it is supervised")
    if (!conversation) return Result.fail("no coding agent is known to have had one in it")
    const { agent, id, typed } = conversation
    if (id === null) return Result.fail("it was not found among the agent's records")
    if (!typed)
      return Result.map(reopeningOf([launch.command, ...launch.args], agent, id), (argv) => ({ args: argv.slice(1) }))
    if (!existsSync(typed.cwd)) return Result.fail(`its folder ${typed.cwd} is gone`)
    return Result.map(typedReopeningOf(typed.line, agent, id), (line) => ({ typed: { line, cwd: typed.cwd } }))
  }
  return Effect.fromResult(Result.mapError(plan(), (why) => refusal(record, why)))
}

/** Types a line at the first prompt of a shell that has just started. `record` is the session as it was before. */
export const typeAtFirstPrompt = Effect.fnUntraced(function* <E>(
  record: SessionRecord,
  view: SessionView,
  cwd: string,
  type: Effect.Effect<unknown, E>,
) {
  const { run } = view.info
  const isOver = () => view.info.run !== run || view.info.status !== "running"
  const isAtPrompt = () => (view.shell.prompt?.offset ?? -1) >= view.buffer.runStart && !view.shell.prompt?.command
  yield* Effect.timeoutOption(
    view.until(() => isOver() || isAtPrompt()),
    promptPatience,
  )
  if (isOver() || !isAtPrompt() || !view.shell.hasNoPendingInput)
    return yield* refusal(record, "its shell did not come to an empty prompt")
  if (view.shell.prompt?.cwd !== cwd) return yield* refusal(record, `its shell did not stay in ${cwd}`)
  yield* Effect.mapError(type, () => refusal(record, "its shell took no input"))
})
