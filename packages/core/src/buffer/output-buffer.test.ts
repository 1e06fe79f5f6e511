import { expect, test } from "vitest"
import { bufferBytes, chunkBytes } from "./byte-ring.ts"
import { OutputBuffer } from "./output-buffer.ts"

test("a borrowed chunk stays as it is until the next take, however much is written meanwhile", () => {
  const buffer = new OutputBuffer(() => {})
  const reader = buffer.reader(0, { lossless: true, borrows: true })
  buffer.append(Buffer.alloc(2 * chunkBytes, "a"))
  const borrowed = reader.take()
  for (let written = 0; written < 2 * bufferBytes; written += chunkBytes) buffer.append(Buffer.alloc(chunkBytes, "b"))
  expect(Buffer.concat(borrowed.map(({ data }) => data)).equals(Buffer.alloc(2 * chunkBytes, "a"))).toBe(true)
  expect(buffer.hasRoom()).toBe(false)
  while (reader.hasMore()) reader.take()
  expect(buffer.hasRoom()).toBe(true)
})
