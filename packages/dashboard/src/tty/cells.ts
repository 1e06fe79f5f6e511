import { textWidth, widthOf as widthOfCode } from "@ptyard/core/internal/width"

/** How many columns plain text takes. */
export const widthOf = textWidth

/**
 * Gives a function that measures characters in order, since a character's width can depend on the character before it.
 */
const makeMeasure = () => {
  let previous = 0
  return (char: string): number => {
    const before = previous
    previous = char.codePointAt(0) ?? 0
    return widthOfCode(previous, before)
  }
}

/**
 * One token of a row. In the order of the groups: a change of pen or link; a sequence of ASCII and box lines, which are
 * one column each; a control that must never reach the terminal; or else any one character.
 */
const token = /(\x1b\[[\d;:]*m|\x1b\]8;;[!-~]*\x1b\\)|([ -~─-╿]+)|([\p{Cc}\u2028-\u202e\u2066-\u2069])|[^]/gu

/**
 * The part of a coloured row that lies in `width` columns starting at `from`. Half of a wide character becomes a blank.
 * The result holds no control but SGR and links, and never opens with a combining character that would join the cell to
 * its left.
 */
export const cut = (row: string, from: number, width: number): string => {
  const end = from + width
  let result = ""
  let column = 0
  let joinable = false
  const measure = makeMeasure()
  for (const [text, pen, narrow, control] of row.matchAll(token)) {
    if (control !== undefined) continue
    if (pen !== undefined) {
      result += pen
      continue
    }
    const next = column + measure(text) * (narrow?.length ?? 1)
    const inside = Math.min(next, end) - Math.max(column, from)
    if (next === column) {
      if (joinable) result += text
      continue
    }
    if (column >= end) break
    joinable = inside === next - column
    if (joinable) result += text
    else if (inside > 0) {
      result += narrow === undefined ? " " : narrow.slice(Math.max(0, from - column), end - column)
      joinable = narrow !== undefined && next <= end
    }
    column = next
  }
  return result
}

/** Breaks plain text into lines of at most `width` columns, between words where it can. */
export const wrap = (text: string, width: number): Array<string> => {
  const lines: Array<string> = []
  let line = ""
  let used = 0
  const measure = makeMeasure()
  for (const char of text) {
    const charWidth = measure(char)
    if (used + charWidth > width && line !== "") {
      const space = char === " " ? line.length : line.lastIndexOf(" ")
      lines.push(space > 0 ? line.slice(0, space) : line)
      line = space > 0 ? line.slice(space + 1) : ""
      used = widthOf(line)
      if (char === " ") continue
    }
    line += char
    used += charWidth
  }
  return line === "" ? lines : [...lines, line]
}
