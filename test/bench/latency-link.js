// Measures output and typing through real ssh, over a relay that adds a round trip: node test/bench/latency-link.js [MS]
import { Session, Sessions } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, Stream } from "effect"
import { spawn } from "node:child_process"
import { writeFileSync } from "node:fs"
import { cpus, loadavg } from "node:os"
import { join } from "node:path"
import { buffer } from "node:stream/consumers"
import { hasSshd, startHosts } from "../support/sshd.js"

const roundTrip = Number(process.argv[2] ?? 50)
if (!hasSshd || !(roundTrip >= 0)) {
  console.error("Usage: node test/bench/latency-link.js [ROUND_TRIP_MS], with OpenSSH's ssh and sshd installed.")
  process.exit(2)
}

const bin = join(import.meta.dirname, "../../packages/cli/dist/ptyard.js")
const runs = 3
const line = `${"0123456789".repeat(8).slice(0, 78)}\n`
const lines = 500_000
/** The terminal adds a carriage return to each line. */
const floodBytes = lines * (line.length + 1)

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)]
const report = (what, unit, values) => {
  const [least, median, most] = [0, 0.5, 1].map((share) => quantile(values, share).toFixed(1))
  console.log(`${what.padEnd(44)} ${median.padStart(7)} ${unit} (${least} to ${most}, n=${values.length})`)
}
const repeated = (measure) => Effect.replicateEffect(Effect.scoped(measure), runs)
const rate = (bytes, start) => bytes / 1000 / (performance.now() - start)

const flood = (options) => Session.spawn({ command: "sh", args: ["-c", "stty -echo; read x; cat flood"], ...options })

/** The rate at which a stream's bytes arrive, from the key that starts a flood. */
const receive = Effect.fnUntraced(function* (session, chunks) {
  // The echo is off by then.
  yield* Effect.sleep(300)
  let bytes = 0
  const start = performance.now()
  const count = Stream.runForEach(chunks, (data) => Effect.sync(() => (bytes += data?.length ?? 0)))
  yield* Effect.all([count, session.write("\r")], { concurrency: 2 })
  return { bytes, rate: rate(bytes, start) }
})

const lossless = Effect.gen(function* () {
  const session = yield* flood({ hold: true })
  const { bytes, rate } = yield* receive(session, session.output)
  if (bytes !== floodBytes) throw new Error(`${bytes} of ${floodBytes} bytes arrived`)
  return rate
})

/** Prints the flood at 8 MB/s. */
const paced = `process.stdin.once("data", async () => {
  const [flood, start] = [fs.readFileSync("flood"), Date.now()]
  for (let at = 0; at < flood.length; at += 80_000) {
    await new Promise((done) => setTimeout(done, start + at / 8000 - Date.now()))
    await new Promise((done) => process.stdout.write(flood.subarray(at, at + 80_000), done))
  }
  process.exit()
})`

/** A viewer that falls behind gets a snapshot in place of what it missed, which lowers this rate. */
const attached = Effect.fnUntraced(function* (program) {
  const session = yield* flood(program)
  const messages = (yield* Sessions).attach({ id: session.id })
  return (yield* receive(
    session,
    Stream.map(messages, ({ data }) => data),
  )).rate
})

/** The whole command, with its start-up and ssh's handshake. */
const logs = Effect.gen(function* () {
  const session = yield* flood({ logLimit: 4 * floodBytes })
  yield* session.write("\r")
  yield* session.awaitExit
  const start = performance.now()
  const child = spawn(process.execPath, [bin, "--host", "far", "logs", "--raw", session.id], {
    stdio: ["ignore", "pipe", "inherit"],
  })
  const { length } = yield* Effect.promise(() => buffer(child.stdout))
  if (length < floodBytes) throw new Error(`${length} of ${floodBytes} bytes arrived`)
  return rate(length, start)
})

/** Types into `ptyard attach` in a real terminal, a key each `gap` milliseconds, and gives each key's time to its echo. */
const typing = Effect.fnUntraced(function* (keys, gap) {
  const far = yield* Session.spawn({ command: "sh", args: ["-c", "stty raw -echo; printf ready; cat"] })
  return yield* Effect.gen(function* () {
    const terminal = yield* Session.spawn({ command: process.execPath, args: [bin, "--host", "far", "attach", far.id] })
    yield* terminal.waitFor({ text: "ready", screen: true })
    const [sent, echoes] = [[], []]
    const listen = terminal.output.pipe(
      Stream.flattenIterable,
      Stream.filter((byte) => byte === "#".charCodeAt(0)),
      Stream.take(keys),
      Stream.runForEach(() => Effect.sync(() => echoes.push(performance.now() - sent[echoes.length]))),
    )
    const press = Effect.suspend(() => {
      sent.push(performance.now())
      return terminal.write("#")
    })
    yield* Effect.all([listen, Effect.replicateEffect(Effect.delay(press, gap), keys)], { concurrency: 2 })
    return echoes
  }).pipe(Effect.scoped, Effect.provide(LocalSessions.layer))
}, Effect.scoped)

const net = await startHosts(["far"], { roundTrip })
try {
  Object.assign(process.env, net.env, { PTYARD_SSH: "" })
  writeFileSync(join(net.hosts.far.home, "flood"), line.repeat(lines))
  console.log(
    `${roundTrip} ms round trip; Node ${process.version}; ${cpus().length} x ${cpus()[0].model}; load ${loadavg()[0]}`,
  )
  await Effect.gen(function* () {
    const sessions = yield* Sessions
    yield* sessions.list()
    const call = Effect.suspend(() => {
      const start = performance.now()
      return Effect.map(sessions.list(), () => performance.now() - start)
    })
    report("one request", "ms", yield* Effect.replicateEffect(call, 20))
    report(`lossless output, ${floodBytes / 1e6} MB`, "MB/s", yield* repeated(lossless))
    report(
      "attach to a program that prints 8 MB/s",
      "MB/s",
      yield* repeated(attached({ command: process.execPath, args: ["-e", paced] })),
    )
    report("attach to a flood, which skips to snapshots", "MB/s", yield* repeated(attached({})))
    report("ptyard logs --raw of 40 MB, with connecting", "MB/s", yield* repeated(logs))
    report("key to echo, a key each 150 ms", "ms", yield* typing(40, 150))
    report("key to echo, a key each 10 ms", "ms", yield* typing(300, 10))
  }).pipe(Effect.provide(RemoteSessions.layerSsh("far")), Effect.runPromise)
} finally {
  await net.stop()
}
