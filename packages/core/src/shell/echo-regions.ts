import { submitKey } from "./keys.ts"

/**
 * What is known of the output from an offset up to the next region. It is the `echo` of a line that was submitted; the
 * echo of `typing`, which ends at a line feed; a command's `output`, with no echo in it; or `unknown`.
 */
export interface EchoRegion {
  readonly from: number
  readonly kind: "echo" | "typing" | "output" | "unknown"
}

const maxRegions = 512

/** A prompt that has stood for this long has used up whatever was typed ahead of it. */
const typeAheadMs = 500

const paste = /\x1b\[200~.*?\x1b\[201~/gs
const enter = /[\r\n]|\x1b\[13u/
/** Text, Backspace, and the keys that go through the history. Tab and the like print more than an echo. */
const onlyEdits = /^(?:[^\x00-\x1f]|[\x0e\x10]|\x1b[[O][AB])+$/

/** A prompt whose line editor is reading. */
interface EditorState {
  /** How long the prompt has been shown, in milliseconds. */
  readonly age: number
  /** The editor will signal that it has accepted the line, before it prints any error. */
  readonly tellsAcceptance: boolean
}

/** The state of `EchoRegions` that is saved for the next daemon. */
export interface SavedEchoRegions {
  readonly latest: ReadonlyArray<EchoRegion>
  readonly typedAhead: boolean
  readonly entered: boolean
}

/** How many of the latest regions are saved. Earlier output is `unknown` to the next daemon. */
const maxSavedRegions = 24

/** Works out which of a shell's output is echo, from its marks and from what is typed. */
export class EchoRegions {
  readonly list: Array<EchoRegion> = []
  /** Input may be waiting that the current line does not account for. */
  #typedAhead = false
  #entered = false

  /** Whether no input is typed ahead of the current prompt, and Enter has not been pressed at it. */
  get hasNoPendingInput(): boolean {
    return !this.#typedAhead && !this.#entered
  }

  save(): SavedEchoRegions {
    return { latest: this.list.slice(-maxSavedRegions), typedAhead: this.#typedAhead, entered: this.#entered }
  }

  restore({ latest, typedAhead, entered }: SavedEchoRegions): void {
    this.list.splice(0, Infinity, ...latest)
    this.#typedAhead = typedAhead
    this.#entered = entered
  }

  /** Anything may have been typed since this offset. */
  forgetSince(offset: number): void {
    while ((this.list.at(-1)?.from ?? -1) > offset) this.list.pop()
    this.#typedAhead = true
    this.#begin(offset, "unknown")
  }

  #begin(from: number, kind: EchoRegion["kind"]): void {
    if (this.list.at(-1)?.from === from) this.list.pop()
    const before = this.list.at(-1)?.kind ?? "unknown"
    if (kind === before && kind !== "typing") return
    this.list.push({ from, kind })
    if (this.list.length > maxRegions) this.list.shift()
  }

  typed(input: string, offset: number, editing: EditorState | undefined): void {
    if (!editing || this.#entered) {
      this.#typedAhead = true
      if (this.list.at(-1)?.kind === "output") this.#begin(offset, "unknown")
      return
    }
    if (editing.age >= typeAheadMs) this.#typedAhead = false
    const [first = "", ...rest] = input.replace(paste, "text").replace(submitKey, "\r").split(enter)
    this.#entered = rest.length > 0
    this.#typedAhead ||= rest.join("\n") !== ""
    const isKnown = onlyEdits.test(first) || (first === "" && this.#entered)
    this.#begin(offset, this.#entered && editing.tellsAcceptance ? "echo" : isKnown ? "typing" : "unknown")
  }

  /** The shell has said that its line is empty. */
  lineIsEmpty(): void {
    this.#typedAhead = this.#entered = false
  }

  prompted(offset: number): void {
    this.#entered = false
    this.#begin(offset, "unknown")
  }

  /** The editor has accepted the line, or the command has ended. */
  paused(offset: number): void {
    this.#begin(offset, "unknown")
  }

  commandBegan(offset: number): void {
    this.#begin(offset, this.#typedAhead ? "unknown" : "output")
  }
}
