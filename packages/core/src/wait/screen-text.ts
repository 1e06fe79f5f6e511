/** A screen's text, with what is needed to undo its wrapping. */
interface WrappedText {
  readonly text: string
  readonly wrapped?: ReadonlyArray<number>
  readonly cols?: number
  readonly cursor?: { readonly x: number; readonly y: number }
}

/** A screen's lines, with wrapped rows joined. With `cursor`, the blanks before it stay, as after `$ `. */
export const unwrap = ({ text, wrapped = [], cols = 0, cursor }: WrappedText): string => {
  const continues = new Set(wrapped)
  return text
    .split(/\r?\n/)
    .map((row, y) => {
      // Blanks were trimmed from the row's end. A row with wide characters has an unknown width, and seldom ends in a
      // blank.
      if (continues.has(y + 1)) return /[\u1100-\u11ff\u2e80-\uffff]/.test(row) ? row : row.padEnd(cols)
      return `${row.trimEnd().padEnd(y === cursor?.y ? cursor.x : 0)}\n`
    })
    .join("")
    .replace(/\n$/, "")
}
