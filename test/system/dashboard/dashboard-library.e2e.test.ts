import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { openTerminal } from "../../support/cli.ts"
import { hasProgram, isAlive } from "../../support/system.ts"

const root = join(import.meta.dirname, "../../..")

/** Runs a module that uses the built packages, in a terminal that stays open afterwards. */
const run = (source) =>
  openTerminal({
    command: "sh",
    args: ["-c", '"$0" --input-type=module -e "$1"; echo "code $?"; exec cat', process.execPath, source],
    cwd: join(root, "packages/dashboard"),
  })

const program = (body) => `
  import * as Effect from "effect/Effect"
  import { Sessions } from "@ptyard/core"
  import { LocalSessions } from "@ptyard/core/local"
  import { Dashboard } from "@ptyard/dashboard"
  await Effect.runPromise(Effect.provide(Sessions.use((sessions) => ${body}), LocalSessions.layer))`

const untouched = { modes: { alternateScreen: false, bracketedPaste: false, mouse: "none" }, cursor: { visible: true } }

it.skipIf(!hasProgram("top"))("runs the manual's example, which ends by itself after q", async () => {
  const [, source] = /```ts\n([^]*?)```/.exec(readFileSync(join(root, "docs/reference/dashboard.md"), "utf8"))
  const board = await run(source)
  await board.shows("PID")
  // The terminal's shell runs Node, whose child is top.
  const childOf = (parent, name) => Number(execFileSync("pgrep", ["-P", `${parent}`, name], { encoding: "utf8" }))
  const pid = childOf(childOf(board.pid, "."), "^top$")
  await board.type("qy")
  expect(await board.shows("code 0")).toMatchObject(untouched)
  expect(isAlive(pid)).toBe(false)
})

it.each([
  ["a defect", `Effect.die(new Error("broken"))`, /broken[^]*code 1/],
  ["process.exit", "Effect.sync(() => process.exit(7))", /code 7/],
])("restores the terminal after %s", async (_, create, output) => {
  const board = await run(
    program(`Effect.provideService(Dashboard.run(), Sessions, { ...sessions, create: () => ${create} })`),
  )
  await board.shows("No sessions yet")
  await board.type("n\r")
  await expect.poll(board.text).toMatch(output)
  expect(await board.screen()).toMatchObject(untouched)
})

it("gives up on a request that gets no answer at Ctrl-C, and keeps the form", async () => {
  const board = await run(
    program("Effect.provideService(Dashboard.run(), Sessions, { ...sessions, create: () => Effect.never })"),
  )
  await board.shows("No sessions yet")
  await board.type("nslow\r")
  await board.shows("Waiting for an answer")
  await board.type("\x03")
  expect((await board.shows("Gave up waiting")).text).toMatch(/Command +slow/)
})
