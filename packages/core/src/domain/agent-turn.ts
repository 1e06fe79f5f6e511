// A turn of a coding agent, as the agent's own record has it.
import * as Schema from "effect/Schema"

/** Which turn to read. Without `since`, it is the last turn of the conversation that the session shows. */
export const AgentTurnRequest = Schema.Struct({
  id: Schema.String,
  /** The name of a built-in profile. */
  agent: Schema.String,
  /** The turn began at this time or later, by the clock of the session's machine. */
  since: Schema.optional(Schema.Finite),
  /** What was typed to begin the turn. */
  prompt: Schema.optional(Schema.String),
  /** The agent has been idle for a while, and so has written all it will. Some turns can be told for sure only then. */
  isAtRest: Schema.optional(Schema.Boolean),
  /** Only check that the record can be reached. */
  check: Schema.optional(Schema.Boolean),
})
export type AgentTurnRequest = typeof AgentTurnRequest.Type

/**
 * How a turn ended. It is `overtaken` if another prompt came before its end, and `patched` if the model's stream ended
 * early and the agent had it go on in a second message, which may continue the first or begin again.
 */
export const TurnEnd = Schema.Literals(["done", "error", "interrupted", "overtaken", "patched"])
export type TurnEnd = typeof TurnEnd.Type

/** What was found in an agent's record. */
export const AgentTurn = Schema.Struct({
  /** The time on the session's machine, to give as `since`. */
  time: Schema.Finite,
  /** Why no turn can be given, unless it is only that none has been written. */
  problem: Schema.optionalKey(Schema.String),
  /** For a `check`: the agent is still loading the conversation that it reopens, and would lose a prompt. */
  isLoading: Schema.optionalKey(Schema.Boolean),
  turn: Schema.optionalKey(
    Schema.Struct({
      /** The agent's own id for the conversation. Null if several conversations have this very turn. */
      conversation: Schema.NullOr(Schema.String),
      /** The model's messages so far, with a blank line between them. */
      reply: Schema.String,
      /** Null while the turn goes on. */
      end: Schema.NullOr(TurnEnd),
      error: Schema.NullOr(Schema.String),
    }),
  ),
})
export type AgentTurn = typeof AgentTurn.Type
