/** Ctrl-R, also as kitty encodes it, and Ctrl-S; vi's `/` and `?`; Alt-P and Alt-N. */
const opens = /[\x12\x13]|\x1b(?:\[114;5u|[/?pn])/g
/** Enter, Ctrl-C and Ctrl-G, also as kitty encodes them, and an Escape that begins no other key. */
const closes = /[\r\n\x03\x07]|\x1b(?:\[(?:13|27|99;5|103;5)u|$)/g

const lastAt = (keys: string, pattern: RegExp) => [...keys.matchAll(pattern)].at(-1)?.index ?? -1

/**
 * Whether someone is searching the history at a prompt. This is inferred from their keys alone: no shell reports a
 * search, and any key sent to ask would end the search.
 */
export class HistorySearch {
  isOpen = false
  #afterEscape = false

  typed(input: string): void {
    const keys = (this.#afterEscape ? "\x1b" : "") + input
    const [opened, closed] = [lastAt(keys, opens), lastAt(keys, closes)]
    if (opened !== closed) this.isOpen = opened > closed
    this.#afterEscape = keys.endsWith("\x1b")
  }
}
