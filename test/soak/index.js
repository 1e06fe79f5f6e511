// npm run soak -- [--seconds N] [--seed N]
import { Sessions } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, ManagedRuntime, Schedule, Stream } from "effect"
import { execFile, fork, spawnSync } from "node:child_process"
import { once } from "node:events"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { parseArgs, promisify } from "node:util"
import { bin, descriptors, rssMiB, scratchPath, sleep, threads, until } from "../bench/tools.js"
import { makeEventChecker } from "./event-order.js"
import { injectedFaults, logFaults, seeded, unsignallable } from "./shared.js"

const { values } = parseArgs({
  options: { seconds: { type: "string", default: "180" }, seed: { type: "string", default: "1" } },
})
const random = seeded(Number(values.seed))
const marker = `900.${process.pid}`
const home = scratchPath("home")
const env = { ...process.env, PTYARD_HOME: home, PTYARD_DAEMON_NODE_OPTIONS: `--require "${injectedFaults}"` }

/** How far above a fresh daemon's its memory may stay: for compiled code, and garbage that is not worth a collection. */
const memorySlackMiB = 30

/** Time for the daemon to notice that it is at rest, and to collect its garbage. */
const restMs = 6000

const faults = []
const counts = {}
let done = 0
const count = (name) => (counts[name] = (counts[name] ?? 0) + 1)
const fault = (message) => {
  faults.push(message)
  console.log(`FAULT: ${message}`)
}
const settles = (check, describe) => until(check, 200).catch((error) => fault(`${describe()} (${error.message})`))

const daemon = (verb, ...flags) => promisify(execFile)(process.execPath, [bin, "daemon", verb, ...flags], { env })
let keeperPid
const startDaemon = async () => {
  const status = JSON.parse((await daemon("start", "--json")).stdout)
  ;({ keeperPid } = status)
  return status.pid
}
const pidsOf = (...args) => spawnSync("pgrep", args, { encoding: "utf8" }).stdout.split("\n").filter(Boolean)

let pid = await startDaemon()
const runtime = ManagedRuntime.make(RemoteSessions.layerHome(home))
const sessions = await runtime.runPromise(Sessions.useSync((api) => api))
const run = runtime.runPromise

runtime.runFork(
  Effect.suspend(() => {
    const check = makeEventChecker(fault)
    return Stream.runForEach(sessions.events({ listed: true }), (event) =>
      Effect.sync(() => {
        count("events")
        check(event)
      }),
    )
  }).pipe(Effect.retry(Schedule.spaced(50))),
)

const startClient = () =>
  fork(join(import.meta.dirname, "client.js"), [random(1e9), marker], { env })
    .on("message", ({ fault: found, did = "logs checked" }) => {
      if (found) return fault(found)
      done++
      count(did)
    })
    .on("exit", (code, signal) => {
      if (signal !== "SIGKILL") fault(`a client ended with ${code ?? signal}`)
    })

const killClient = (client) => client.kill("SIGKILL") && once(client, "exit")

/** Stalls the daemon for longer than a pending wait for silence takes. The program prints meanwhile. */
const stall = async () => {
  const ticker = { command: "sh", args: ["-c", `while :; do echo ${marker}; sleep .01; done`], stack: "own" }
  const { id } = await run(sessions.create(ticker))
  await run(sessions.wait({ id, conditions: [{ text: marker }] }))
  const idle = run(Effect.isSuccess(sessions.wait({ id, conditions: [{ idle: 1000 }], timeout: 2500 })))
  await run(sessions.get({ id }))
  process.kill(pid, "SIGSTOP")
  await sleep(1500)
  process.kill(pid, "SIGCONT")
  if (await idle) fault("a stalled daemon was taken for a quiet program")
  await run(sessions.remove({ id }))
  count("stalls")
}

/** Stops a program that cannot be signalled, and then lets it end by itself. */
const stopSurvivor = async () => {
  const args = ["-c", "echo up; read x", unsignallable]
  const { id, pid: survivor } = await run(sessions.create({ command: "sh", args, stack: "own" }))
  await run(sessions.wait({ id, conditions: [{ text: "up" }] }))
  const { status, survivors } = await run(Effect.timeout(sessions.stop({ id, grace: 50 }), "30 seconds"))
  if (status !== "running" || `${survivors}` !== `sh (${survivor})`)
    fault(`a survivor was ${status}, as "${survivors}"`)
  await run(Effect.all([sessions.write({ id, data: "\r" }), sessions.awaitExit({ id }), sessions.remove({ id })]))
  count("survivors")
}

/** Runs four clients, which get SIGKILL now and then. If `deadly`, so does the daemon; if not, it gets other faults. */
const chaos = async (seconds, deadly) => {
  const clients = Array.from({ length: 4 }, startClient)
  const troubles = deadly ? undefined : stall().then(stopSurvivor)
  for (let round = 0, end = Date.now() + seconds * 1000; Date.now() < end || round < 3; round++) {
    // On a busy machine a round lasts longer rather than do less.
    const enough = done + 40
    await sleep(1000 + random(3000))
    await until(() => done >= enough, 50)
    if (deadly && round % 3 === 1) {
      process.kill(pid, "SIGKILL")
      count("daemons killed")
      pid = await startDaemon()
    } else {
      const index = random(clients.length)
      await killClient(clients[index])
      count("clients killed")
      clients[index] = startClient()
    }
  }
  await troubles
  await Promise.all(clients.map(killClient))
}

/** Checks and removes whatever the clients left. A killed client's scoped sessions go by themselves meanwhile. */
const clear = async () => {
  const checkAndRemove = ({ id }) =>
    sessions.stop({ id, grace: 50 }).pipe(
      Effect.flatMap((info) => logFaults(sessions, info)),
      Effect.map((found) => {
        count("logs checked")
        found.forEach(fault)
      }),
      Effect.andThen(sessions.remove({ id })),
      Effect.catchTag("SessionNotFound", () => Effect.void),
    )
  const sweep = Effect.tap(sessions.list(), (all) => Effect.forEach(all, checkAndRemove))
  const patiently = Effect.retry(sweep, { times: 3, schedule: Schedule.spaced(200) })
  await settles(
    async () => (await run(patiently)).length === 0,
    () => "a session is listed, and cannot be removed",
  )
  const left = () => pidsOf("-f", `sleep ${marker}`)
  await settles(
    () => left().length === 0,
    () => `processes are left: ${left()}`,
  )
}

const churn = (rounds) =>
  run(
    Effect.replicateEffect(
      Effect.flatMap(sessions.create({ command: "cat" }), ({ id }) => sessions.remove({ id })),
      rounds,
      { discard: true },
    ),
  )

const level = () => ({
  descriptors: descriptors(pid) + descriptors(keeperPid),
  threads: threads(pid) + threads(keeperPid),
  children: pidsOf("-P", `${pid},${keeperPid}`).length,
  mib: Math.round(rssMiB(pid)),
})

try {
  await chaos(values.seconds / 2, true)
  await clear()

  // A leak shows only in a daemon that lives on, so the second half has a fresh one, and spares it.
  await daemon("stop")
  pid = await startDaemon()
  await run(Effect.retry(sessions.list(), Schedule.recurs(3)))
  await churn(20)
  const fresh = level()
  await chaos(values.seconds / 2, false)
  await clear()
  await churn(500)
  const limits = { ...fresh, mib: fresh.mib + memorySlackMiB }
  await settles(
    () => Object.entries(level()).every(([key, value]) => value <= limits[key]),
    () => "the daemon did not return to its level",
  )
  await sleep(restMs)
  console.table({ fresh, "after the work, and 500 sessions": level() })

  const complaints = readFileSync(join(home, "daemon.log"), "utf8")
    .split("\n")
    .filter((line) => /defect|failed|cannot|skipping|hanging up/.test(line) && !line.includes("an injected defect"))
  complaints.forEach(fault)
  for (const name of ["logs checked", "daemons killed", "defects", "stalls", "survivors"])
    if (!counts[name]) fault(`the run was too short for any ${name}`)
} finally {
  await runtime.dispose()
  await daemon("stop")
}
console.log(counts)
console.log(`seed ${values.seed}, ${values.seconds} s: ${faults.length} faults`)
process.exitCode = faults.length > 0 ? 1 : 0
