import { spawn } from "node:child_process"
import { once } from "node:events"
import { describe, expect, onTestFinished, test } from "vitest"
import { startProcess } from "../../support/cli.ts"
import { isAlive, processesWith, uniqueSeconds } from "../../support/system.ts"
import { readProc } from "../../../packages/core/src/process/proc.ts"
import { readPs } from "../../../packages/core/src/process/ps.ts"

describe.each(process.platform === "linux" ? [readProc, readPs] : [readPs])("%o", (read) => {
  test("finds a process with its parent, session, tags and arguments", async () => {
    const env = { PATH: process.env.PATH, PTYARD_TAGS: "a,b" }
    const child = spawn("sleep", ["100"], { env, detached: true })
    onTestFinished(() => child.kill("SIGKILL"))
    await once(child, "spawn")
    const rows = await read()
    const found = rows.find(({ pid }) => pid === child.pid)
    expect(found).toMatchObject({ parent: process.pid, session: child.pid, name: "sleep", tags: ["a", "b"] })
    expect(found.argv()).toEqual(["sleep", "100"])
    expect(rows.find(({ pid }) => pid === process.pid).memoryBytes).toBeGreaterThan(1e7)
  })
})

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
