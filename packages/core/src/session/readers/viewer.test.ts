import { Effect } from "effect"
import { describe, expect } from "vitest"
import { begin, pass, rule, settle } from "../../../test/virtual.ts"
import { makeEmulator } from "../../terminal/emulator/emulator.ts"

const MiB = 1024 * 1024
const lineOf = (number) => `${number}`.padEnd(62, ".")

/** A terminal that is attached to a program which prints numbered lines of 64 bytes. */
const attached = Effect.fnUntraced(function* ({ spawn, sessions }) {
  const [session, program] = yield* spawn()
  const link = yield* sessions.link({ id: session.id })
  const terminal = makeEmulator({ cols: 80, rows: 24 })
  const sent = { bytes: 0, gaps: 0, marks: 0 }
  yield* begin(
    link.watch(({ data, gap }) => {
      if (gap) terminal.write(Buffer.from("\x1b[H\x1b[J"))
      if (data) terminal.write(data)
      sent.bytes += data?.length ?? 0
      sent.gaps += gap ? 1 : 0
      sent.marks += data && Buffer.from(data).includes("output skipped") ? 1 : 0
    }),
  )
  let count = 0
  /** Prints so many MiB, a quarter of one in each `millis`. */
  const print = Effect.fnUntraced(function* (mebibytes, millis) {
    for (let quarter = 0; quarter < 4 * mebibytes; quarter++) {
      yield* pass(millis)
      program.print(Array.from({ length: 4096 }, () => `${lineOf(++count)}\r\n`).join(""))
    }
    yield* settle
  })
  const expectLastLines = () =>
    expect(terminal.read({ scrollback: true }).text.split("\n").slice(-1000)).toEqual(
      Array.from({ length: 1000 }, (_, index) => lineOf(count - 999 + index)),
    )
  return { link, program, terminal, sent, print, expectLastLines }
})

describe("an attached terminal", () => {
  rule("gets every byte of less than 8 MiB a second", function* (world) {
    const { sent, print } = yield* attached(world)
    const before = sent.bytes
    yield* print(10, 40)
    expect(sent).toEqual({ bytes: before + 10 * MiB, gaps: 0, marks: 0 })
  })

  for (const mebibytes of [16, 17, 18])
    rule(`gets screens of a faster flood of ${mebibytes} MiB, and its last lines at the end`, function* (world) {
      const { sent, print, expectLastLines } = yield* attached(world)
      yield* print(mebibytes, 4)
      expect(sent.bytes).toBeLessThan(9 * MiB)
      expect(sent.gaps).toBeGreaterThan(1)
      for (let frame = 0; frame < 2; frame++) yield* pass(16)
      expectLastLines()
      expect(sent.marks).toBe(1)
    })

  rule("gets the last lines and the answer at once when someone types in a flood", function* (world) {
    const { link, program, terminal, sent, print, expectLastLines } = yield* attached(world)
    yield* print(12, 4)
    link.type(Buffer.from("\x03"))
    yield* settle
    expectLastLines()
    program.print("prompt>")
    yield* settle
    expect(terminal.lines().at(-1)).toBe("prompt>")
    expect(sent.bytes).toBeLessThan(9 * MiB)
  })
})
