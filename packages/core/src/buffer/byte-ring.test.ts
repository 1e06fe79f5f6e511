import fc from "fast-check"
import { expect, test } from "vitest"
import { bufferBytes, ByteRing, chunkBytes } from "./byte-ring.ts"

const source = Buffer.from(Uint32Array.from({ length: 2 ** 21 }, (_, index) => index).buffer)

test("however it is written, the ring holds the last 2 MiB and whatever a reader holds on to", () => {
  const length = fc.oneof(fc.nat(100), fc.constantFrom(chunkBytes - 1, chunkBytes, chunkBytes + 1), fc.nat(400_000))
  fc.assert(
    fc.property(fc.array(length, { maxLength: 20, size: "max" }), fc.nat(4e6), fc.nat(1000), (lengths, held, base) => {
      const ring = new ByteRing(base)
      for (const count of lengths) {
        ring.append(source.subarray(ring.end, ring.end + count))
        ring.trim(held)
      }
      const from = Math.max(base, Math.min(held, ring.end - bufferBytes))
      expect(ring.oldest).toBeGreaterThan(from - chunkBytes)
      const pieces = []
      for (let offset = from; offset < ring.end; offset += pieces.at(-1).length) pieces.push(ring.read(offset))
      expect(Buffer.concat(pieces).equals(source.subarray(from, ring.end))).toBe(true)
    }),
    { seed: 1, numRuns: 60 },
  )
})
