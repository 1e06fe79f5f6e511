// How the keeper starts a program. node-pty's fork keeps a thread for each child, and copies the stacks of all those
// threads at the next fork, so each start costs more than the last. `posix_spawn` copies no memory.
import { closeSync } from "node:fs"
import { resolve } from "node:path"
import type { Launch } from "../domain/program.ts"
import { inspect } from "../process/executable.ts"
import type { Spawning } from "../process/libc-spawn.ts"
import { fork, open, resize } from "../pty/native.ts"

/** The path that `execvp` would run, spelled as it would spell it, since a script sees that as `$0`. */
const pathOf = ({ command, cwd, env }: Launch) => {
  if (command.includes("/")) return command
  const paths = env.PATH?.split(":").map((folder) => (folder === "" ? command : `${folder}/${command}`))
  return paths?.find((path) => inspect(resolve(cwd, path), "isFile") === "ok")
}

/**
 * Gives a function that does what `fork` does. It leaves to `fork` what `posix_spawn` refuses, such as a script with
 * no `#!` line.
 */
export const makeSpawner = (calls: Spawning | undefined): typeof fork => {
  if (!calls) return fork
  const children = new Map<number, Parameters<typeof fork>[2]>()

  const reap = (pid: number) => {
    const onExit = children.get(pid)
    const exit = onExit && calls.takeExit(pid)
    if (!exit) return false
    children.delete(pid)
    onExit(exit.code, exit.signal)
    return true
  }

  process.on("SIGCHLD", () => {
    let pid = calls.endedChild()
    while (pid !== undefined && reap(pid)) pid = calls.endedChild()
    // A child that Node or node-pty waits for is first in line, and may hide others.
    if (pid !== undefined) for (const each of children.keys()) reap(each)
  })

  return (launch, size, onExit, helper) => {
    const { command, args, cwd } = launch
    const path = pathOf(launch)
    if (path === undefined) return fork(launch, size, onExit, helper)
    const env = Object.entries(launch.env).map(([key, value]) => `${key}=${value}`)
    const { master, slave, pty } = open()
    let pid: number | undefined
    try {
      resize(master, size)
      if (calls.setUpTerminal(slave)) pid = calls.spawn({ path, argv: [command, ...args], env, cwd, terminal: pty })
    } finally {
      closeSync(slave)
      if (pid === undefined) closeSync(master)
    }
    if (pid === undefined) return fork(launch, size, onExit, helper)
    children.set(pid, onExit)
    return { fd: master, pid, pty }
  }
}
