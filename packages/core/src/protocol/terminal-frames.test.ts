import fc from "fast-check"
import { expect, test } from "vitest"
import { bytesFrame, makeFrameReader } from "./terminal-frames.ts"

test("frames come out whole and in order, however the stream is cut", () =>
  fc.assert(
    fc.property(fc.array(fc.uint8Array({ maxLength: 40 })), fc.integer({ min: 1, max: 60 }), (bodies, step) => {
      const got = []
      const read = makeFrameReader(40, { bytes: (body) => got.push(Uint8Array.from(body)), json: expect.unreachable })
      const stream = Buffer.concat(bodies.map(bytesFrame))
      for (let at = 0; at < stream.length; at += step) read(stream.subarray(at, at + step))
      expect(got).toEqual(bodies)
    }),
    { seed: 1, numRuns: 300 },
  ))

test("a frame past the limit is refused at its header", () => {
  const read = makeFrameReader(40, { bytes: expect.unreachable, json: expect.unreachable })
  expect(() => read(bytesFrame(Buffer.alloc(41)).subarray(0, 5))).toThrow("too long")
})
