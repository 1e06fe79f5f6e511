import { expect, test } from "vitest"
import { makeEmulator } from "./emulator.ts"

test("a snapshot rebuilds the screen", () => {
  const [a, b] = [makeEmulator({ cols: 20, rows: 4 }), makeEmulator({ cols: 20, rows: 4 })]
  a.write(Buffer.from("10%\r100%\r\n\x1b[31m✅中x\x1b[?1h"))
  b.write(a.snapshot())
  expect(a.read()).toMatchObject({ text: "100%\n✅中x", cursor: { x: 5, y: 1 } })
  expect(b.read()).toEqual(a.read())
})
