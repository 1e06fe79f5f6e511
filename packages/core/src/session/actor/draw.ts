import type { Emulator, Size } from "../../terminal/types.ts"

/** How much real time output is drawn for, before other sessions get their turn. An ordinary batch takes less. */
export const turnMs = 8

const ESC = 0x1b

/** A slice's bytes times the screen's cells. Three bytes can change every cell, so this keeps a slice under 30 ms. */
const sliceCells = 24_000_000
const minSliceBytes = 32

/** Writes slices of `data` to a screen until `millis` have passed, and says how many bytes it wrote. */
export const drawFor = (
  millis: number,
  screen: Pick<Emulator, "write">,
  { cols, rows }: Size,
  bytes: Uint8Array,
): number => {
  // A Buffer searches many times faster.
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  const sliceBytes = Math.max(Math.floor(sliceCells / (cols * rows)), minSliceBytes)
  const deadline = performance.now() + millis
  let at = 0
  do {
    // Text is cheap, so a slice is counted from its first escape. A slice ends just before a later escape, which
    // keeps sequences whole.
    const first = data.indexOf(ESC, at)
    const next = first < 0 ? -1 : data.indexOf(ESC, first + sliceBytes)
    const end = next < 0 ? data.length : next
    screen.write(data.subarray(at, end))
    at = end
  } while (at < data.length && performance.now() < deadline)
  return at
}
