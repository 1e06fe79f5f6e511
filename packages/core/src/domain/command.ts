import * as Schema from "effect/Schema"

/** The most of a command's output that `exec` returns, in bytes. */
export const maxOutputBytes = 8 * 1024 * 1024

/** What a command that `exec` ran has come to. */
export const ExecResult = Schema.Struct({
  /** What it printed, errors included, as plain text with `\n` for line ends. */
  output: Schema.String,
  exitCode: Schema.Int,
  /** The shell's folder afterwards. */
  cwd: Schema.String,
  durationMs: Schema.Finite,
  /** It printed more than 8 MiB, and `output` is the end of that. */
  truncated: Schema.Boolean,
  /** The offsets of its output, for `logs`. */
  from: Schema.Int,
  to: Schema.Int,
})
export type ExecResult = typeof ExecResult.Type

/** A command that a shell has run. While it runs, `exitCode`, `endedAt` and `to` are null. */
export const ShellCommand = Schema.Struct({
  command: Schema.String,
  /** Null too if its shell was lost. */
  exitCode: Schema.NullOr(Schema.Int),
  /** The folder that it began in. */
  cwd: Schema.String,
  /** In milliseconds since 1970. */
  startedAt: Schema.Finite,
  endedAt: Schema.NullOr(Schema.Finite),
  /** The offsets of its output, for `logs`. */
  from: Schema.Int,
  to: Schema.NullOr(Schema.Int),
  /** True while a command of `exec` is known to wait for a line from the terminal, other than a password. */
  isReading: Schema.optionalKey(Schema.Boolean),
})
export type ShellCommand = typeof ShellCommand.Type

/** A REPL's answer, as plain text: without the echo of the input, the next prompt, and the line end before that. */
export const EvalResult = Schema.Struct({ output: Schema.String })
export type EvalResult = typeof EvalResult.Type
