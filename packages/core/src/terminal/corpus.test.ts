import headless from "@xterm/headless"
import { readFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { corpus, recordings } from "../../../../test/support/corpus.ts"
import { makeEmulator } from "./emulator/emulator.ts"
import { xtermWidths } from "./width.ts"

describe.skipIf(!corpus)("public screens (skipped unless PTYARD_CORPUS is set)", () => {
  test.for(recordings)("$name is rebuilt from a snapshot taken partway", ({ file, size }) => {
    const data = readFileSync(file)
    for (const share of [0.3, 0.6, 0.9]) {
      const [whole, viewer] = [makeEmulator(size), makeEmulator(size)]
      const cut = Math.floor(data.length * share)
      whole.write(data.subarray(0, cut))
      viewer.write(whole.snapshot())
      for (const emulator of [whole, viewer]) emulator.write(data.subarray(cut))
      expect(viewer.read({ scrollback: true })).toEqual(whole.read({ scrollback: true }))
    }
  })

  test.for(recordings)("$name's snapshot shows the same on an unmodified xterm.js", async ({ file, size, text }) => {
    const session = makeEmulator(size)
    session.write(readFileSync(file))
    const terminal = new headless.Terminal({ ...size, allowProposedApi: true })
    terminal.unicode.register(xtermWidths)
    terminal.unicode.activeVersion = xtermWidths.version
    await new Promise((done) => terminal.write(session.snapshot(), done))
    const { active } = terminal.buffer
    const rows = Array.from({ length: size.rows }, (_, y) => active.getLine(active.baseY + y).translateToString())
    expect(rows.join("\n").replace(/ +$/gm, "").trimEnd()).toBe(text)
  })
})
