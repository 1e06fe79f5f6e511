// The home folders that write.js made with each release must open under this version.
import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli } from "../../support/cli.ts"

const fixtures = join(import.meta.dirname, "../../home/fixtures")

test.for(readdirSync(fixtures))("a home that %s wrote opens whole", async (version) => {
  const { home, ok, list, shows } = makeCli()
  cpSync(join(fixtures, version), home, { recursive: true })

  expect((await list()).slice(0, 3)).toMatchObject([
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

test.for(readdirSync(fixtures).filter((name) => name !== "0.1.0"))(
  "what ran in the home %s is resumed",
  async (name) => {
    const { home, ok, call, info } = makeCli()
    cpSync(join(fixtures, name), home, { recursive: true })
    expect(await call("screen", { id: "shell" })).toMatchObject({
      title: "kept",
      text: expect.stringContaining("done"),
    })
    expect(await ok("resume")).toBe("resumed web/api\nresumed shell")
    expect(await ok("exec", "shell", "pwd")).toBe("/usr")
    await expect.poll(async () => (await info("api")).state).toBe("ready")
  },
)

test("a home of 0.3.0 keeps its workspaces and its archived logs", async () => {
  const { home, ok, info } = makeCli()
  cpSync(join(fixtures, "0.3.0"), home, { recursive: true })
  expect(await info("twice")).toMatchObject({ workspace: "ptyard-demo" })
  expect([await ok("logs", "twice"), await ok("logs", "twice", "--previous")]).toEqual(["later", "earlier"])
})

test("a home of 0.1.0 has nothing to resume: its crashed command is not run again", async () => {
  const { home, run } = makeCli()
  cpSync(join(fixtures, "0.1.0"), home, { recursive: true })
  expect(await run(["resume"])).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining("nothing") })
})
