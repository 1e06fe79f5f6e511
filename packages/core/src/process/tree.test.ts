import { spawn } from "node:child_process"
import { once } from "node:events"
import { describe, expect, onTestFinished, test } from "vitest"
import { startProcess } from "../../../../test/support/cli.ts"
import { isAlive, processesWith, uniqueSeconds } from "../../../../test/support/system.ts"
import { isInteractiveShell } from "./shell.ts"
import { indexProcesses, readProc, readPs } from "./table.ts"
import { makeProcessTree } from "./tree.ts"

const row = (pid, fields = {}) => ({ pid, parent: 1, session: pid, started: "1", tags: [], ...fields })
const pidsOf = (tree, rows) =>
  tree
    .members(indexProcesses(rows))
    .map(({ pid }) => pid)
    .sort()

test("a tree is the leader's session, all with the tag, and their descendants", () => {
  const tree = makeProcessTree("mine")
  tree.lead(10)
  const rows = [
    row(10),
    row(11, { session: 10 }),
    row(12, { tags: ["outer", "mine"] }),
    row(13, { parent: 12 }),
    row(14),
  ]
  expect(pidsOf(tree, rows)).toEqual([10, 11, 12, 13])
  // Once seen, a member is known though it has lost every tie.
  expect(pidsOf(tree, [row(13), row(14)])).toEqual([13])
})

test("a pid that was reused is not a member", () => {
  const tree = makeProcessTree("mine")
  tree.lead(10)
  pidsOf(tree, [row(10), row(11, { parent: 10 })])
  expect(pidsOf(tree, [row(11, { started: "2" })])).toEqual([])
  expect(pidsOf(tree, [row(10, { started: "2" })])).toEqual([])
})

describe.each(process.platform === "linux" ? [readProc, readPs] : [readPs])("%o", (read) => {
  test("finds a process with its parent, session, tags and arguments", async () => {
    const env = { PATH: process.env.PATH, PTYARD_TAGS: "a,b" }
    const child = spawn("sleep", ["100"], { env, detached: true })
    onTestFinished(() => child.kill("SIGKILL"))
    await once(child, "spawn")
    const found = read().find(({ pid }) => pid === child.pid)
    expect(found).toMatchObject({ parent: process.pid, session: child.pid, name: "sleep", tags: ["a", "b"] })
    expect(found.argv()).toEqual(["sleep", "100"])
    expect(read().find(({ pid }) => pid === process.pid).memoryBytes).toBeGreaterThan(1e7)
  })
})

test.each([
  [["-bash"], true],
  [["/bin/zsh", "-l"], true],
  [["bash", "--norc"], true],
  [["bash", "-lc", "true"], false],
  [["sh", "deploy.sh"], false],
  [["ssh"], false],
])("%j is an interactive shell: %s", (argv, expected) => expect(isInteractiveShell(argv)).toBe(expected))

test("the watchdog ends the sessions of a program that got SIGKILL", async () => {
  const time = uniqueSeconds()
  const program = `
    import { Sessions } from "@ptyard/core"
    import { LocalSessions } from "@ptyard/core/local"
    import { Effect } from "effect"
    const script = 'trap "" TERM HUP; perl -MPOSIX -e "fork and exit; setsid; exec qw(sleep $T)"; exec sleep $T'
    const start = Sessions.use((sessions) => sessions.create({ command: "sh", args: ["-c", script] }))
    Effect.runFork(Effect.provide(Effect.andThen(start, Effect.never), LocalSessions.layer))`
  const { child } = startProcess(process.execPath, ["--input-type=module", "-e", program], {
    cwd: import.meta.dirname,
    env: { ...process.env, T: time },
  })
  await expect.poll(() => processesWith(`sleep ${time}`).length).toBe(2)
  const pids = processesWith(`sleep ${time}`)
  child.kill("SIGKILL")
  await expect.poll(() => [...pids.filter(isAlive), ...processesWith(time)]).toEqual([])
})
