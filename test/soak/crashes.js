// npm run soak:crashes -- [--kills N] [--seed N]
// Kills the daemon again and again, at any moment, under floods, an attached terminal, changes to a stack and a wall
// clock that steps. Then come a full disk and a shutdown by signals, once for every 25 kills.
import "./stepping-clock.cjs"
import { Effect, Stream } from "effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { bareTerminal, bin, descriptors, quantile, rssMiB, scratchPath, sleep, until } from "../bench/tools.js"
import { soakFullDisk } from "./full-disk.js"
import { count, counts, fault, faults, isAlive, openHome, pgrep } from "./rig.js"
import { seeded } from "./shared.js"
import { soakShutdowns } from "./shutdowns.js"

const { values } = parseArgs({
  options: { kills: { type: "string", default: "1000" }, seed: { type: "string", default: "1" } },
})
const random = seeded(Number(values.seed))
const marker = `9000.${process.pid}`
const home = scratchPath("home")
process.env.PTYARD_DAEMON_NODE_OPTIONS = `--require "${join(import.meta.dirname, "stepping-clock.cjs")}"`
const { env, keeperPid, run, sessions, supervisor, killDaemon, close } = await openHome(home)
let isOver = false

/** A call that changes something fails when the daemon dies under it. */
const attempt = (call) =>
  run(
    Effect.catchTag(call, "Unreachable", () =>
      Effect.sync(() => {
        count("calls cut")
      }),
    ),
  )

/** Each byte of a flood follows from its offset: it is lines of 16 bytes, each with its own number. */
const floodProgram = (pauseMs) => `
  const { writeSync } = require("fs"), never = new Int32Array(new SharedArrayBuffer(4))
  for (let line = 0; ; Atomics.wait(never, 0, 0, ${pauseMs})) {
    const text = Buffer.from(Array.from({ length: 2048 }, () => String(line++).padStart(14, "0") + "\\r\\n").join(""))
    for (let done = 0; done < text.length;) done += writeSync(1, text, done)
  }`

const expected = (offset, length) => {
  const first = Math.floor(offset / 16)
  const lines = Array.from(
    { length: Math.ceil(length / 16) + 1 },
    (_, at) => `${`${first + at}`.padStart(14, "0")}\r\n`,
  )
  return Buffer.from(lines.join("")).subarray(offset % 16, (offset % 16) + length)
}

/** Follows a flood by its log or by its output, and checks every byte. */
const follow = (name, chunks) => {
  let offset = 0
  const check = ({ data }) => {
    if (!data || !expected(offset, data.length).equals(data)) throw new Error(`it is wrong at byte ${offset}`)
    offset += data.length
    count("bytes checked", data.length)
  }
  run(Stream.runForEach(chunks, (chunk) => Effect.sync(() => check(chunk)))).catch(
    (error) => isOver || fault(`${name}: ${error.message}`),
  )
  return () => offset
}

const startFlood = (name, pauseMs) => {
  const args = ["-c", 'stty raw; exec "$0" -e "$1" "$2"', process.execPath, floodProgram(pauseMs), marker]
  return run(sessions.create({ name, command: "sh", args, logLimit: 256 * 1024 * 1024 }))
}
const steady = [await startFlood("logged", 1), await startFlood("streamed", 20)]
const isOutputOrGap = ({ _tag }) => _tag === "Output" || _tag === "Gap"
const progress = [
  follow("the log", Stream.filter(sessions.logs({ id: "logged", follow: true }), isOutputOrGap)),
  follow("the output", sessions.output({ id: steady[1].id, from: 0 })),
]

const typedFile = scratchPath("typed")
steady.push(
  await run(
    sessions.create({
      name: "typed",
      command: "sh",
      args: ["-c", `stty raw -echo; echo READY; exec tee ${typedFile}`],
    }),
  ),
)
const terminal = bareTerminal([process.execPath, bin, "attach", "typed"], { env })
await terminal.answer("", "READY")

const type = async () => {
  for (let key = 0; !isOver; key++) {
    terminal.type(`${key},`)
    count("keys typed")
    await sleep(20)
  }
}

const sleeper = (name, version) => ({ name, command: "sleep", args: [marker, `0.${version}`], restart: "always" })
const stackOf = (version) => ({
  name: "s",
  folder: "/",
  processes: [
    sleeper("steady", 0),
    { ...sleeper("changing", version), dependsOn: { steady: "started" } },
    sleeper(`extra${version % 3}`, 0),
  ],
})
await run(supervisor.up({ stack: stackOf(0) }))
steady.push(await run(sessions.get({ id: "steady" })))

const changeStack = async () => {
  for (let version = 1; !isOver; version++) {
    if (await attempt(supervisor.up({ stack: stackOf(version) }))) count("stack changes")
    await sleep(random(400))
  }
}

/** Short programs, whose start and end a kill may fall into. */
const runJobs = async () => {
  for (let job = 0; !isOver; job++) {
    const [name, code] = [`job${job}`, job % 200]
    const args = ["-c", `seq 2000; sleep 0.0${random(10)}; exit ${code}`]
    await attempt(sessions.create({ name, command: "sh", args }))
    const id = (await run(sessions.list())).find((info) => info.name === name)?.id
    if (id === undefined) continue
    const { exitCode } = await run(sessions.awaitExit({ id }))
    const records = await run(Stream.runCollect(sessions.logs({ id })))
    const text = Buffer.concat(records.flatMap(({ data }) => data ?? [])).toString()
    const others = records.flatMap(({ _tag }) => (_tag === "Output" ? [] : _tag)).join()
    const isWhole = text === Array.from({ length: 2000 }, (_, at) => `${at + 1}\r\n`).join("")
    if (exitCode !== code || !isWhole || others !== "Start,Exit")
      fault(`${id} has the code ${exitCode}, ${text.length} bytes, and ${others}`)
    count("jobs checked")
    await attempt(sessions.remove({ id }))
  }
}

const work = [type(), changeStack(), runJobs()].map((each) => each.catch((error) => fault(error.message)))
const recoveries = []

try {
  const fresh = { descriptors: descriptors(keeperPid), mib: Math.round(rssMiB(keeperPid)) }
  for (let kill = 1; kill <= Number(values.kills) && faults.length === 0; kill++) {
    await sleep(random(800))
    const began = performance.now()
    killDaemon()
    count("daemons killed")
    // One kill in eight is followed by another, of a daemon that is still starting.
    if (random(8) === 0) continue
    await run(sessions.list())
    recoveries.push(performance.now() - began)
    if (kill % 100 === 0) console.log(counts)
  }
  const reached = progress.map((offset) => offset())
  await until(() => faults.length > 0 || progress.every((offset, index) => offset() > reached[index]), 50)
  isOver = true
  await Promise.all(work)

  for (const { id, name, pid } of steady) {
    const now = await run(sessions.get({ id }))
    if (now.pid !== pid || now.status !== "running" || !isAlive(pid)) fault(`${name} has not lived through it`)
  }
  await terminal.answer("END", "END")
  const keys = readFileSync(typedFile, "utf8").split(",").slice(0, -1).map(Number)
  if (keys.length !== counts["keys typed"]) fault(`${keys.length} of ${counts["keys typed"]} keys have arrived`)
  if (keys.some((key, at) => key !== at)) fault("a key was lost, typed twice, or typed out of order")

  await run(
    Effect.andThen(supervisor.up({ stack: stackOf(0) }), supervisor.awaitReady({ stack: "s", timeout: 30_000 })),
  )
  await until(() => pgrep(`^sleep ${marker}`).length === 3, 50).catch(() =>
    fault("the stack has other than three processes"),
  )
  console.table({ fresh, after: { descriptors: descriptors(keeperPid), mib: Math.round(rssMiB(keeperPid)) } })
  const complaints = readFileSync(join(home, "daemon.log"), "utf8").split("\n")
  complaints.filter((line) => /defect|failed|cannot|skipping|hanging up/.test(line)).forEach(fault)
} finally {
  isOver = true
  await terminal.close()
  await close()
}
if (pgrep(marker).length > 0) fault("processes are left")

const rounds = Math.ceil(Number(values.kills) / 25)
await soakFullDisk(rounds, random)
await soakShutdowns(rounds, random)

const [p50, p99, most] = [0.5, 0.99, 1].map((share) => Math.round(quantile(recoveries, share)))
console.log(counts, `\nanswering again after ${p50} ms (p99 ${p99}, at most ${most})`)
console.log(`seed ${values.seed}: ${faults.length} faults`)
process.exitCode = faults.length > 0 ? 1 : 0
