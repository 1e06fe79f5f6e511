import { Effect } from "effect"
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { makeLogFile } from "./log-file.ts"

test.each([
  [{}, ""],
  [{ timestamps: true, label: "web-0" }, "TIME web-0 | "],
])("a log file with %j has each line once, wherever its daemon dies", async (settings, prefix) => {
  const folder = mkdtempSync(join(tmpdir(), "ptyard-test-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, "log")
  const batches = ["one\r\nsame\r\nsa", "me\r\n", "same\r\nlast"]
  const chunks = batches.map((text, index) => ({
    offset: 7 + batches.slice(0, index).join("").length,
    data: Buffer.from(text),
  }))
  const write = async (from, save) => {
    const file = makeLogFile({ path, limit: 1000, umask: undefined, ...settings }, { from, save }, () => Effect.void)
    for (const chunk of chunks) await Effect.runPromise(file.add([chunk]))
    await Effect.runPromise(file.close)
  }

  // The daemon dies just before or just after it saves its progress.
  const deaths = []
  let saved = { offset: 0 }
  await write(saved, (progress) => {
    const text = readFileSync(path, "utf8")
    deaths.push([saved, text], [progress, text])
    saved = progress
  })
  expect(deaths).toHaveLength(16)
  for (const [progress, text] of deaths) {
    writeFileSync(path, text.replaceAll(/^\d{4}/gm, "1999"))
    await write(progress, () => {})
    expect(readFileSync(path, "utf8").replaceAll(/^\d{4}-\S{18}Z/gm, "TIME")).toBe(
      ["one", "same", "same", "same", "last"].map((line) => `${prefix}${line}\n`).join(""),
    )
  }
})
