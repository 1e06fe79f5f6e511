import type { Core } from "./internals.ts"

/**
 * xterm rewraps the cursor's line but does not move the cursor with the text. This notes the cursor's position in the
 * text, and returns a function that moves the cursor back there after a resize.
 */
export const anchorCursor = ({ buffers: { normal: buffer }, _bufferService: size }: Core): (() => void) => {
  const { lines } = buffer
  const continues = (row: number) => row < lines.length && lines.get(row).isWrapped
  /** How many cells of a wrapped row hold text. A wide character that did not fit has left the last cell empty. */
  const cellsOf = (row: number) =>
    size.cols -
    Number(
      lines.get(row).getString(size.cols - 1) === "" &&
        lines.get(row).getWidth(size.cols - 1) === 1 &&
        lines.get(row + 1).getWidth(0) === 2,
    )

  let first = buffer.ybase + buffer.y
  let offset = buffer.x
  while (first > 0 && continues(first)) offset += cellsOf(--first)
  const firstLine = lines.get(first)

  return () => {
    let row = lines.length - 1
    while (row >= 0 && lines.get(row) !== firstLine) row--
    if (row < 0) return
    while (continues(row + 1) && offset >= cellsOf(row)) offset -= cellsOf(row++)
    if (row < buffer.ybase) return
    buffer.y = row - buffer.ybase
    // At the very end of a full row a wrap is pending. Further out there was no text to follow.
    const isAfterText = offset === size.cols && lines.get(row).getTrimmedLength() === size.cols
    buffer.x = isAfterText ? offset : Math.min(offset, size.cols - 1)
  }
}
