// The TypeScript samples of the manual, and of each released one, are whole programs. They meet the built libraries,
// as a user's would.
import { spawnSync } from "node:child_process"
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, beforeAll, expect, test } from "vitest"
import { makeCli, openTerminal } from "../support/cli.ts"
import { allBlocks, root } from "./pages.ts"

const released = join(root, "test/released/fixtures")
const releasedSamples = readdirSync(released, { recursive: true })
  .filter((path) => path.endsWith(".mts"))
  .map((path) => ({ where: path, text: readFileSync(join(released, path), "utf8") }))

const samples = [...allBlocks("ts"), ...releasedSamples].map((block) => ({
  ...block,
  name: block.where.replace(/\W/g, "-"),
}))

let project
let compiled

beforeAll(() => {
  project = mkdtempSync(join(tmpdir(), "ptyard-samples-"))
  symlinkSync(join(root, "test/node_modules"), join(project, "node_modules"))
  for (const { name, text } of samples) writeFileSync(join(project, `${name}.mts`), text)
  const compilerOptions = { strict: true, skipLibCheck: true, module: "nodenext", target: "es2023", types: ["node"] }
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }))
  compiled = spawnSync(join(root, "node_modules/.bin/tsc"), { cwd: project, encoding: "utf8" })
})
afterAll(() => rmSync(project, { recursive: true }))

test("the samples type-check under strict", () => {
  expect(compiled.stdout).toBe("")
  expect(compiled.status).toBe(0)
})

/** A released sample that the manual still has, word for word, need not run a second time. */
const distinctSamples = samples.filter(
  (sample) => sample === samples.find(({ text }) => text.trim() === sample.text.trim()),
)

test.for(distinctSamples)("the sample at $where runs", async ({ name, text }) => {
  // No sample may reach another host.
  const { cwd, env } = makeCli({ env: { PTYARD_SSH: "false" } })
  const args = [join(project, `${name}.mjs`)]
  const terminal = await openTerminal({ command: process.execPath, args, cwd, baseEnv: env })
  if (text.includes("Dashboard.run(")) {
    await terminal.shows("quit")
    await terminal.type("q")
    await expect
      .poll(async () => (await terminal.text()).includes("Quit?") || terminal.raw().includes("\x1b[?1049l"))
      .toBe(true)
    if ((await terminal.text()).includes("Quit?")) await terminal.type("y")
  }
  const { exitCode } = await terminal.exit()
  expect(exitCode, await terminal.text()).toBe(0)
})
