// Signals the daemon, its keeper and all programs, as a logout or a shutdown does, and then resumes.
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { scratchPath, sleep, until } from "../bench/tools.js"
import { count, fault, faults, isAlive, openHome, pgrep, signal } from "./rig.js"

const marker = `9001.${process.pid}`

const stack = {
  name: "s",
  folder: "/",
  processes: [
    { name: "db", command: "sleep", args: [marker] },
    // Like many servers, this process answers SIGTERM with the exit code 0.
    {
      name: "api",
      command: "sh",
      args: ["-c", `trap 'exit 0' TERM HUP; sleep ${marker} & wait`],
      dependsOn: { db: "started" },
    },
  ],
}

export const soakShutdowns = async (rounds, random) => {
  const [home, folder] = [scratchPath("home"), scratchPath("work")]
  const { cli, run, sessions, supervisor, close } = await openHome(home)
  try {
    await run(supervisor.up({ stack }))
    await cli("start", "-n", "always", "--restart", "always", "--", "sleep", marker)
    await cli("start", "-n", "shell", "--", "bash", "--norc")

    for (let round = 0; round < rounds && faults.length === 0; round++) {
      const cwd = join(folder, `${round}`)
      mkdirSync(cwd, { recursive: true })
      await run(sessions.exec({ id: "shell", command: `cd ${cwd}` }))
      await run(supervisor.awaitReady({ stack: "s", timeout: 30_000 }))

      const programs = (await run(sessions.list())).map(({ pid }) => pid)
      const servers = pgrep(`^ptyard (daemon|keeper) ${home}`)
      const hangUp = async (pid) => {
        await sleep(random(150))
        signal(pid, "TERM")
        signal(pid, "HUP")
      }
      await Promise.all([...programs, ...servers].map(hangUp))
      await until(() => !servers.some(isAlive), 20)
      count("shutdowns")
      if (programs.some(isAlive) || pgrep(marker).length > 0) fault("a shutdown has left a program")

      await cli("resume")
      await run(supervisor.awaitReady({ stack: "s", timeout: 30_000 }))
      for (const { name, status } of await run(sessions.list()))
        if (status !== "running") fault(`${name} is ${status} after a shutdown and a resume`)
      const back = await run(sessions.exec({ id: "shell", command: "true" }))
      if (back.cwd !== cwd) fault(`the shell is back in ${back.cwd}, not in ${cwd}`)
    }
  } finally {
    await close()
  }
}
