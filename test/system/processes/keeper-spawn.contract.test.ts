// The keeper's way to start a program must give it all that node-pty's fork does.
import { closeSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { makeSpawner } from "../../../packages/core/src/keeper/spawn.ts"
import { libc } from "../../../packages/core/src/process/libc.ts"
import { fork } from "../../../packages/core/src/pty/native.ts"
import { tempFolder } from "../../support/system.ts"

const calls = libc("spawning")

describe.skipIf(!calls)("posix_spawn", () => {
  let spawned = 0
  const spawn = makeSpawner({
    ...calls,
    spawn: (program) => {
      const pid = calls.spawn(program)
      if (pid !== undefined) spawned++
      return pid
    },
  })

  const run = async (start, cwd, command, ...args) => {
    const launch = { command, args, cwd, env: { PATH: `/none:.:${process.env.PATH}`, WORD: "é 𝄞" } }
    let child
    const exit = await new Promise((resolve) => {
      child = start(launch, { cols: 91, rows: 17 }, (code, signal) => resolve({ code, signal }))
    })
    closeSync(child.fd)
    return exit
  }

  it("gives the same terminal, session, signals, descriptors and environment", async () => {
    const cwd = tempFolder()
    const script = `#!/bin/sh
      { echo "$0 $1 $WORD"; pwd; stty -g; stty size < /dev/tty; ls /proc/self/fd
        grep -E '^Sig(Blk|Ign)' /proc/self/status
        awk -v pid=$$ '{ print $5 == pid, $6 == pid, $8 == pid }' /proc/$$/stat; } > seen; exit 7`
    writeFileSync(join(cwd, "probe"), script, { mode: 0o755 })
    const seenBy = async (start) => [await run(start, cwd, "probe", "a b"), readFileSync(join(cwd, "seen"), "utf8")]
    const before = spawned
    const seen = await seenBy(spawn)
    expect(spawned).toBe(before + 1)
    expect(seen).toEqual([{ code: 7, signal: 0 }, expect.stringMatching(/17 91\n[^]*1 1 1\n$/)])
    expect(seen).toEqual(await seenBy(fork))
  })

  it("reports every exit of many at once, among scripts that have no #! line", async () => {
    const cwd = tempFolder()
    writeFileSync(join(cwd, "bare"), "exit 5", { mode: 0o755 })
    const each = () => [run(spawn, cwd, "./bare"), run(spawn, cwd, "sh", "-c", "kill -TERM $$")]
    const exits = await Promise.all(Array.from({ length: 10 }, each).flat())
    expect(exits.map(({ code, signal }) => `${code} ${signal}`).join()).toBe(Array(10).fill("5 0,0 15").join())
  })
})
