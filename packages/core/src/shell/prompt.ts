import type { ShellCommand } from "../domain/command.ts"
import type { Dialect, MarkOrigin } from "../terminal/status/shell-mark.ts"
import type { EditedLine } from "./echoed-command.ts"

type Mutable<A> = { -readonly [Key in keyof A]: A[Key] }

/** One prompt of a shell, and what came of it. */
export interface Prompt extends MarkOrigin {
  readonly dialect: Dialect
  readonly cwd: string
  /** The time and output offset of the prompt's mark. */
  readonly time: number
  readonly offset: number
  /** The shell's line editor is reading a line. */
  readonly isEditing: boolean
  /** The command so far is incomplete, and the shell has asked for another line. */
  readonly wantsMore: boolean
  /** The shell's last answer to `lineKey`. */
  readonly answer?: { readonly isEmpty: boolean }
  /** The offset at which the editor accepted the line. Only a syntax error is printed between this and the command. */
  readonly acceptedAt?: number | undefined
  readonly command?: ShellCommand
  readonly end?: { readonly offset: number; readonly exitCode: number }
  /** The command, if `exec` typed it. */
  readonly told?: string
  /** The time of the last input while the command ran, also if a shell inside the command got that input. */
  readonly lastInputAt?: number
  /** While this prompt's command ran, some shell printed a prompt. */
  readonly isPromptedOver: boolean
  /** The same shell's next prompt, or `lost` if that shell has gone. */
  readonly next?: Prompt | "lost"
}

/**
 * A `Prompt` as the tracker holds and changes it. The fields are saved for the next daemon, so they keep their names.
 */
export interface OpenPrompt extends Mutable<Prompt> {
  command?: Mutable<ShellCommand>
  /** The lines that have been read at this prompt, the last of which may still be open. */
  readonly lines: Array<Mutable<EditedLine>>
  /** Something was typed after the command began. */
  isTypedInto?: boolean
  isInterrupted?: boolean
}
