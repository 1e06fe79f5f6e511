// What the tools' schemas share. Their descriptions are all the manual that an agent gets.
import { Attention, Info } from "@ptyard/core"
import * as Schema from "effect/Schema"

export class ToolFailure extends Schema.TaggedError<ToolFailure>()("ToolFailure", { message: Schema.String }) {}

export const optionalParameter = <S extends Schema.Top>(schema: S, description: string) =>
  Schema.optionalKey(schema.annotate({ description }))

export const between = (minimum: number, maximum: number) => Schema.Int.check(Schema.isBetween({ minimum, maximum }))

export const Count = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))

export const session = Schema.String.annotate({
  description: "The session's name in this project, its id, or WORKSPACE/NAME",
})

export const maxMs = 600_000

/** The default timeout of a command, an agent's turn, or a stack's start. */
export const defaultWorkMs = 120_000

const { id, name, workspace, status, exitCode, state, activity } = Info.fields

export const Summary = Schema.Struct({
  id,
  name,
  workspace,
  command: Schema.String,
  status,
  exitCode,
  state,
  attention: Schema.NullOr(Attention),
  activity,
})
