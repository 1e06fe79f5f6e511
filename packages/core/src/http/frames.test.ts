import fc from "fast-check"
import { isUtf8 } from "node:buffer"
import { it } from "vitest"
import { makeFramer } from "./frames.ts"

it("cuts any text, however it arrives, into whole characters of at most 64 KiB a frame", () => {
  const piece = fc.tuple(fc.constantFrom("a", "é", "中", "😀", "\ufeff"), fc.integer({ min: 1, max: 30_000 }))
  const property = fc.property(
    fc.array(piece, { maxLength: 5 }),
    fc.integer({ min: 999, max: 200_000 }),
    (pieces, step) => {
      const bytes = Buffer.from(pieces.map(([character, count]) => character.repeat(count)).join(""))
      const frame = makeFramer()
      const frames = []
      for (let at = 0; at < bytes.length; at += step)
        frames.push(...frame([{ _tag: "Output", data: bytes.subarray(at, at + step) }]))
      return frames.every((each) => isUtf8(each) && each.length <= 65_536) && Buffer.concat(frames).equals(bytes)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 100 })
})
