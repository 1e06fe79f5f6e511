import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Unicode11Addon } from "@xterm/addon-unicode11"
import headless from "@xterm/headless"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { runOn } from "../../../../test/support/layers.ts"
import { makeEmulator } from "./emulator/emulator.ts"

const corpus = process.env.PTYARD_CORPUS

const casesIn = (folder, stty) =>
  (corpus ? readdirSync(join(corpus, "screens", folder)) : [])
    .filter((name) => name.endsWith(".in"))
    .map((name) => {
      const [, cols = 80, rows = 25] = /\.(\d+)x(\d+)\./.exec(name) ?? []
      const file = join(corpus, "screens", folder, name)
      const text = readFileSync(file.replace(/in$/, "text"), "utf8").replace(/ +$/gm, "").trimEnd()
      return { name, file, stty, text, size: { cols: Number(cols), rows: Number(rows) } }
    })

const recordings = casesIn("recordings", "raw -echo")
const cases = [...casesIn("xterm", "-echo"), ...recordings]

describe.skipIf(!corpus)("public screens (skipped unless PTYARD_CORPUS is set)", () => {
  test("all 84 are there", () => expect(cases).toHaveLength(84))

  test.for(cases)("$name renders through a PTY", async ({ file, stty, size, text }) => {
    const screen = await runOn(LocalSessions.layer, function* () {
      const session = yield* Session.spawn({ command: "sh", args: ["-c", `stty ${stty}; cat "$0"`, file], size })
      yield* session.awaitExit
      return yield* session.screen
    })
    expect(screen.text).toBe(text)
  })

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
    terminal.loadAddon(new Unicode11Addon())
    terminal.unicode.activeVersion = "11"
    await new Promise((done) => terminal.write(session.snapshot(), done))
    const { active } = terminal.buffer
    const rows = Array.from({ length: size.rows }, (_, y) => active.getLine(active.baseY + y).translateToString())
    expect(rows.join("\n").replace(/ +$/gm, "").trimEnd()).toBe(text)
  })
})
