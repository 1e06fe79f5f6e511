import { makeEmulator } from "./emulator/emulator.ts"
import type { ReadOptions, ScreenState, Size } from "./types.ts"

export { toSvg } from "./svg.ts"

/** Output is written in batches, so that the emulator never holds a copy of it all. */
const batchBytes = 64 * 1024

/** The screen that a fresh terminal shows after this output. */
export const render = (raw: Uint8Array | string, size: Size, options?: ReadOptions): ScreenState => {
  const emulator = makeEmulator(size)
  const bytes = typeof raw === "string" ? Buffer.from(raw) : raw
  for (let at = 0; at < bytes.length; at += batchBytes) emulator.write(bytes.subarray(at, at + batchBytes))
  return emulator.read(options)
}
