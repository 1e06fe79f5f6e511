import type { Ink } from "./ink.ts"

/** A kind of paragraph in an agent's transcript, and how to know it. */
export interface BlockRule {
  /**
   * Only `reply` goes into replies. `working` is the spinner. A turn that ends in `error` or `interrupted` has failed.
   * `folded` stands for a part of the turn that is hidden.
   */
  readonly kind: "prompt" | "reply" | "tool" | "working" | "error" | "interrupted" | "folded" | "other"
  /** Tried on the text from a row to the next blank one; begin it with `^`. What it matches is not part of the text. */
  readonly start: RegExp
  /** Later rows belong to the block while they are indented this far. Default: 2. */
  readonly indent?: number
  /** The row's first character must be drawn in one of these. Default: any. */
  readonly inks?: ReadonlyArray<Ink>
  /** The rule matches only if all the rows between the block and the input box are blank or match it too. */
  readonly atEnd?: boolean
}

/** A menu or a form at which an agent waits for its user. */
export interface DialogRule {
  readonly kind: "permission" | "question" | "auth"
  /** Tried on the last rows of the screen. Its first group, if it has one, says what is asked. */
  readonly pattern: RegExp
  /** The dialog is drawn over the screen, so it counts even while the input box shows. */
  readonly overlay?: boolean
}

/** How to read one agent's screen. */
export interface Profile {
  readonly name: string
  /** Text that identifies this agent. The profile with most signs wins; its input box counts for two. */
  readonly signs: ReadonlyArray<RegExp>
  /** The input box and all that is below it; end it with `$`. */
  readonly input: RegExp
  /** Tried on the input box. Its first group is the text that has been typed there. */
  readonly draft?: RegExp
  /** Text in or below the input box that shows work going on. */
  readonly busy?: RegExp
  /** Text in or below the input box that shows that a broken reply is being asked for again, and stays on the screen. */
  readonly retrying?: RegExp
  /** A question that only the user may answer. Its first group, if it has one, is the question. */
  readonly approval: RegExp
  /** The agent's other dialogs. They are tried in order, after `approval`. */
  readonly dialogs?: ReadonlyArray<DialogRule>
  /** The first rule that fits a row decides. */
  readonly blocks: ReadonlyArray<BlockRule>
  /** Tried on the last three rows of text above the input box. It matches when the turn's end is not in view. */
  readonly scrolled?: RegExp
  /** Text in the last three rows that stands at the left edge of a side panel, which is then ignored. */
  readonly sidebar?: RegExp
  /** A notice that covers a part of the transcript for a few seconds. */
  readonly toast?: RegExp
  /** A line number before a row of code. Where it is drawn faint, it is cut from a reply. */
  readonly gutter?: RegExp
  /** What the window's title says of its state. */
  readonly titles?: { readonly idle?: RegExp; readonly working?: RegExp; readonly blocked?: RegExp }
}
