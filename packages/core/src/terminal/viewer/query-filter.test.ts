import headless from "@xterm/headless"
import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../../test/fuzz.ts"
import { lengths, noise, output, queries, size, split } from "../../../test/terminal-output.ts"
import { makeEmulator } from "../emulator/emulator.ts"
import { makeQueryFilter } from "./query-filter.ts"

const filtered = (data, sizes = [Infinity]) => {
  const filter = makeQueryFilter()
  return Buffer.concat(split(Buffer.from(data), sizes).map((chunk) => Buffer.from(filter.push(chunk))))
}

const unanswered = [
  "\x05",
  "\x1b[21t",
  "\x1b[?1;1S",
  "\x1b[?15n",
  "\x1b[?2048h",
  "\x1b]52;c;?\x07",
  "\x1b]21;foreground=?\x07",
  "\x1b]99;i=1:p=?;\x1b\\",
  "\x1b]1337;ReportCellSize\x07",
  "\x1b_Gi=31,a=q;AAAA\x1b\\",
]

test.each([...queries, ...unanswered])("%j is taken out, across any split", (query) => {
  for (const length of [1, 2, 3, 100]) expect(filtered(`a${query}b`, [length]).toString()).toBe("ab")
})

test.each([
  "plain é中😀\r\n\t\b\x07",
  "\x1b[1;38:2::1:2:3m\x1b[?1049h\x1b[>1u\x1b[>4;2m\x1b[u\x1b[5 q\x1b[22t\x1b7",
  "\x1b]0;why?\x07\x1b]8;;https://example.com/?\x1b\\\x1b]11;#000000\x07\x1b]52;c;aGk=\x07",
  `\x1bPq#0;2;0;0;0${"?~".repeat(50_000)}\x1b\\\x1b_Ga=T,f=100;AAAA\x1b\\`,
])("other output passes byte for byte (%#)", (data) => {
  for (const length of [1, 7, 65_536]) expect(filtered(data, [length]).toString()).toBe(data)
})

test("what stood around a query cannot join into another", () => {
  expect(filtered("\x1b\x1b[6n[6n \x1b[\x05c").toString()).toBe("[6n ")
})

test("a viewer is spared huge counts and unasked reports too", () => {
  expect(filtered("x\x1b[99999999b\x1b[?2048;1000h").toString()).toBe("x\x1b[1000b\x1b[?1000h")
})

test("a query that a snapshot cuts in two reaches no viewer", () => {
  const session = makeEmulator({ cols: 20, rows: 4 })
  session.write(Buffer.from("a\x1b]11;"))
  const filter = makeQueryFilter()
  const seen = Buffer.concat([filter.push(session.snapshot()), filter.push(Buffer.from("?\x07b"))]).toString()
  expect(seen).toMatch(/^a[^?]*b$/)
})

test("a viewer sees the session's screen, however the output is split", () => {
  fc.assert(
    fc.property(size, fc.oneof(output, noise), lengths(), (size, data, sizes) => {
      expect(filtered(data, sizes)).toEqual(filtered(data))
      const [session, viewer] = [makeEmulator(size), makeEmulator(size)]
      session.write(data)
      viewer.write(filtered(data))
      expect(viewer.read({ scrollback: true })).toEqual(session.read({ scrollback: true }))
    }),
    runs(140),
  )
})

test("an unmodified xterm.js finds nothing to answer in filtered output", async () => {
  const terminal = new headless.Terminal({ logLevel: "off", windowOptions: { getWinSizeChars: true } })
  const answers = []
  terminal.onData((answer) => answers.push(answer))
  const { seed, numRuns } = runs(700)
  // Erasing upwards from the last column makes xterm.js itself throw.
  const data = Buffer.from(
    Buffer.concat(fc.sample(fc.oneof(output, noise), { seed, numRuns })).map((byte) => (byte === 0x4a ? 0x4b : byte)),
  )
  await new Promise((done) => terminal.write(filtered(data, [100]), done))
  expect(answers).toEqual([])
  await new Promise((done) => terminal.write(data, done))
  expect(answers).not.toEqual([])
})
