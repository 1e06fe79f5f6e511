// The home folders that write.js made with each release must open under this version.
import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli } from "../support/cli.ts"

const fixtures = join(import.meta.dirname, "../home/fixtures")

test.for(readdirSync(fixtures))("a home that %s wrote opens whole", async (version) => {
  const { home, ok, list, shows } = makeCli()
  cpSync(join(fixtures, version), home, { recursive: true })

  expect(await list()).toMatchObject([
    { name: "colours", title: "Two runs", status: "exited", exitCode: 0, cols: 60, rows: 12, restarts: 1, run: 2 },
    { name: "migrate", stack: "shop", status: "exited", exitCode: 0, state: "completed" },
    { name: "crashed", status: "exited", endedBy: "daemon-crash", attention: { reason: "crashed" } },
  ])
  expect(readFileSync(join(home, "daemon.log"), "utf8")).not.toContain("skipping")

  const run = (word, size) => `\x1b[31mhello\x1b[0m 世界\r\n${word}\r\n${word} at ${size}\r\n`
  expect(`${await ok("logs", "colours", "--raw")}\n`).toBe(run("first", "10 40") + run("second", "12 60"))
  expect(await ok("logs", "colours")).toMatch(/first at 10 40\n(.*\n)*.*restarted.*\nhello 世界/)
  expect(await ok("screen", "colours")).toMatch(/hello 世界\nsecond\nsecond at 12 60$/)
  expect(await ok("screen", "colours", "--format", "ansi")).toMatch(/\x1b\[(\d+;)*31mhello/)
  expect(await ok("export", "colours")).toMatch(/"width":40,"height":10[^]*"r","60x12"/)
  expect(await ok("screen", "migrate")).toBe("migrated")
  expect(await ok("screen", "crashed")).toBe("last words")
  expect(await ok("grep", "last words")).toContain("crashed")

  // The program and its environment were kept too.
  await ok("restart", "colours")
  await ok("send", "colours", "third", "--enter")
  await shows("colours", "third at 12 60")
  expect((await ok("logs", "colours")).match(/hello 世界/g)).toHaveLength(3)
})
