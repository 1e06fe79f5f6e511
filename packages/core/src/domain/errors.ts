import * as Schema from "effect/Schema"

const id = Schema.String
const message = Schema.String

/** No session has this id or name. */
export class SessionNotFound extends Schema.TaggedError<SessionNotFound>()("SessionNotFound", { id, message }) {}

/** The session's program is not running. */
export class SessionExited extends Schema.TaggedError<SessionExited>()("SessionExited", { id, message }) {}

/** The program could not be started. */
export class CannotSpawn extends Schema.TaggedError<CannotSpawn>()("CannotSpawn", {
  command: Schema.String,
  reason: Schema.Literals(["not-found", "not-executable", "bad-folder", "bad-argument", "no-resources"]),
  message,
}) {}

/** Another session of the workspace has this name. `id` is its id, unless it is still being made. */
export class NameTaken extends Schema.TaggedError<NameTaken>()("NameTaken", {
  taken: Schema.String,
  id: Schema.optionalKey(id),
  message,
}) {}

/** The program is not reading its input, and the queue before it is full. None of the refused input was typed. */
export class InputQueueFull extends Schema.TaggedError<InputQueueFull>()("InputQueueFull", { id, message }) {}

/** A request makes no sense: a size out of range, an unknown key, a broken pattern. */
export class InvalidRequest extends Schema.TaggedError<InvalidRequest>()("InvalidRequest", { message }) {}

/**
 * A wait was not met: time ran out, the program ended, or (`failed`) the condition can no longer be met for
 * another reason. `screen` is the screen's text at that moment.
 */
export class WaitFailed extends Schema.TaggedError<WaitFailed>()("WaitFailed", {
  id,
  reason: Schema.Literals(["timeout", "exited", "failed"]),
  exitCode: Schema.NullOr(Schema.Int),
  screen: Schema.String,
  message,
}) {}

/**
 * A command has no result: the shell was `busy`, there is `no-shell`, the command was `unfinished`, the shell `exited`
 * (with `exitCode`, if it was the session's), time ran out, or a REPL's answer was `too-long`. `output` is what it had
 * printed by then.
 */
export class ExecFailed extends Schema.TaggedError<ExecFailed>()("ExecFailed", {
  id,
  reason: Schema.Literals(["busy", "no-shell", "unfinished", "exited", "timeout", "too-long"]),
  output: Schema.String,
  exitCode: Schema.NullOr(Schema.Int),
  screen: Schema.String,
  message,
}) {}

/** Output that was asked for is neither in the buffer nor in the log any more. It is kept again from `offset` on. */
export class OutputLost extends Schema.TaggedError<OutputLost>()("OutputLost", { id, offset: Schema.Int, message }) {}

/**
 * What runs the sessions cannot do its part: the daemon or its host cannot be reached, was lost or speaks another
 * protocol; a log or the process table cannot be read; or ptyard has hit an internal error.
 */
export class Unreachable extends Schema.TaggedError<Unreachable>()("Unreachable", { message }) {}

/** Any error of the `Sessions` service. */
export const SessionError = Schema.Union([
  SessionNotFound,
  SessionExited,
  CannotSpawn,
  NameTaken,
  InputQueueFull,
  InvalidRequest,
  WaitFailed,
  ExecFailed,
  OutputLost,
  Unreachable,
])
export type SessionError = typeof SessionError.Type
