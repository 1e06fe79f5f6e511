import type { ShellCommand } from "../domain/command.ts"
import type { Dialect, MarkOrigin } from "../terminal/status/shell-mark.ts"
import type { EditedLine } from "./echoed-command.ts"

export type Mutable<A> = { -readonly [Key in keyof A]: A[Key] }

/** One prompt of a shell, and what came of it. */
export interface Prompt extends MarkOrigin {
  readonly dialect: Dialect
  readonly cwd: string
  /** When and where it was marked. */
  readonly time: number
  readonly offset: number
  /** Its editor is reading a line. */
  readonly isEditing: boolean
  /** What it was given is unfinished, and it has asked for more. */
  readonly wantsMore: boolean
  /** Its last answer to `lineKey`. */
  readonly answer?: { readonly isEmpty: boolean }
  /** Where its editor gave the line up. Only a syntax error is printed after this and before the command. */
  readonly acceptedAt?: number | undefined
  readonly command?: ShellCommand
  readonly end?: { readonly offset: number; readonly exitCode: number }
  /** While its command ran, some shell printed a prompt. */
  readonly isPromptedOver: boolean
  /** The same shell's next prompt, or `lost` if that shell has gone. */
  readonly next?: Prompt | "lost"
}

export interface OpenPrompt extends Mutable<Prompt> {
  command?: Mutable<ShellCommand>
  /** The lines that have been read for it, the last of which may still be open. */
  readonly lines: Array<Mutable<EditedLine>>
  /** The command, if `exec` typed it. */
  told?: string
  /** Something was typed after its command began. */
  isTypedInto?: boolean
  isInterrupted?: boolean
}
