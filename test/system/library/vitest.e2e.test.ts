// Runs failing tests in a project of their own, against the built library.
import { spawnSync } from "node:child_process"
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it } from "vitest"

const tests = String.raw`
import { test } from "@ptyard/core/vitest"
import { expect } from "vitest"

const script = 'echo "pid $$ in $HOME."; read x; sleep 0.3; echo later; read x'
const start = async (launch) => {
  const app = await launch({ name: "app", command: "sh", args: ["-c", script] })
  await expect(app).toShow("pid")
  await app.keys("Enter")
  await expect(app).toShow("later")
  return app
}
test("passes", { timeout: 60_000 }, ({ launch }) => start(launch))
test("fails after closing", { timeout: 60_000 }, async ({ launch }) => {
  await (await start(launch)).close()
  expect(1).toBe(2)
})
test("waits in vain", { timeout: 3000 }, async ({ launch }) => {
  const cat = await launch({ command: "cat" })
  const others = Promise.allSettled([cat.sendSecret("x"), cat.repl({ prompt: "> " })])
  await cat.waitFor({ text: "never" }).finally(() => others)
})`

it("a failed test shows its screens, leaves a recording and a picture, and leaves nothing else", ({
  onTestFinished,
}) => {
  const cwd = mkdtempSync(join(tmpdir(), "ptyard-failing-"))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  symlinkSync(join(import.meta.dirname, "../../../examples/node_modules"), join(cwd, "node_modules"))
  writeFileSync(join(cwd, "a.test.mjs"), tests)
  spawnSync("node_modules/.bin/vitest", ["run", "--no-cache", "--reporter=json", "--outputFile=out.json"], { cwd })
  const { assertionResults } = JSON.parse(readFileSync(join(cwd, "out.json"), "utf8")).testResults[0]
  const [passed, [failed], [waited]] = assertionResults.map((result) => result.failureMessages)

  expect(passed).toEqual([])
  expect(waited).toMatch(/timed out after .* while waiting for "never"\n┌── the screen/)
  expect(readdirSync(join(cwd, ".vitest/ptyard/a-test-mjs"))).toHaveLength(2)

  const [, pid, home] = /the screen of "app"\n│ pid (\d+) in (.*)\./.exec(failed)
  expect(() => process.kill(Number(pid), 0)).toThrow("ESRCH")
  expect(existsSync(home)).toBe(false)
  expect(readFileSync(/picture: +(.*)/.exec(failed)[1], "utf8")).toMatch(/<svg[^]*later/)
  const lines = readFileSync(/recording: (.*)/.exec(failed)[1], "utf8")
    .trim()
    .split("\n")
  const [header, ...events] = lines.map((line) => JSON.parse(line))
  const timeOf = (text) => events.find(([, , data]) => data.includes(text))[0]
  expect(header).toMatchObject({ version: 2, width: 80, height: 24 })
  expect(timeOf("later") - timeOf("pid")).toBeGreaterThan(0.25)
})
