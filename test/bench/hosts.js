import { execFile } from "node:child_process"
import { existsSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { RemoteSessions } from "@ptyard/core/remote"
import { Sessions } from "@ptyard/core"
import { Effect } from "effect"
import { bareTerminal, bin, cpuPercent, report, scratchPath, sleep } from "./tools.js"

const [daemons, each] = [50, 20]

/** A script plays docker, and leads straight to each daemon's socket, so that 50 links are up at once on two cores. */
const engineFor = (root) => `#!/bin/sh
if [ "$1" = ps ]; then cat '${root}/.ps'; else exec python3 -S '${root}/.relay' "${root}/$3/run/daemon.sock"; fi`

/** What `docker ps` prints of a replica of the service `web`. */
const containerOf = (_home, number) => {
  const labels = ["project=shop", "service=web", `container-number=${number}`].map(
    (each) => `com.docker.compose.${each}`,
  )
  return JSON.stringify({ id: `${number}`, names: `web-${number}`, labels: labels.join() })
}

/** A relay to a socket, in Python. It reports that it has connected, and passes nothing on until all relays have. */
const relay = `import os, select, socket, sys, time
link = socket.socket(socket.AF_UNIX); link.connect(sys.argv[1]); open(sys.argv[1] + ".up", "w")
while not os.path.exists(os.path.dirname(sys.argv[0]) + "/.go"): time.sleep(0.02)
while True:
  for ready in select.select([0, link.fileno()], [], [])[0]:
    data = os.read(ready, 65536)
    if not data: sys.exit()
    link.sendall(data) if ready == 0 else (sys.stdout.buffer.write(data), sys.stdout.flush())`

export const hosts = async () => {
  const [root, path] = [scratchPath("hosts"), scratchPath("bin")]
  for (const folder of [root, path]) mkdirSync(folder)
  writeFileSync(join(path, "docker"), engineFor(root), { mode: 0o755 })
  writeFileSync(join(root, ".relay"), relay)
  const homes = Array.from({ length: daemons }, (_, index) => join(root, `web-${index}`))
  writeFileSync(join(root, ".ps"), homes.map(containerOf).join("\n"))
  const cli = (home, ...args) =>
    promisify(execFile)(process.execPath, [bin, ...args], { env: { ...process.env, PTYARD_HOME: home } })
  try {
    for (const home of homes) {
      await cli(home, "daemon", "start")
      const create = Sessions.use((sessions) => sessions.create({ command: "cat" }))
      await Effect.runPromise(Effect.provide(Effect.replicateEffect(create, each), RemoteSessions.layerHome(home)))
    }
    await sleep(60_000)
    const env = { PATH: `${path}:${process.env.PATH}`, PTYARD_HOME: scratchPath("home") }
    const terminal = bareTerminal([process.execPath, bin, "--host", "docker://web"], { cols: 200, rows: 50, env })
    while (!homes.every((home) => existsSync(join(home, "run/daemon.sock.up")))) await sleep(50)
    const shown = terminal.answer("", `${daemons * each} of ${daemons * each} running`)
    writeFileSync(join(root, ".go"), "")
    report({
      measure: `${daemons} daemons of ${each} sessions, all shown`,
      unit: "ms",
      ptyard: await shown,
      target: "5000 ms",
    })
    await sleep(20_000)
    const quiet = await cpuPercent(terminal.pid, () => sleep(60_000))
    report({ measure: "The dashboard's CPU when they are quiet", unit: "%", ptyard: quiet, target: "3 %" })
    await terminal.close()
  } finally {
    for (const home of homes) await cli(home, "daemon", "stop")
  }
}
