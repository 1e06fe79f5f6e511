// The keeper's program: the parent of every session's program, which outlives the daemon and starts the next one.
// Its argument is the home folder. It closes descriptor 3 once it listens. It cannot be upgraded while it has sessions,
// so it knows as little as it can, and loads all of its code at the start.
import { once } from "node:events"
import { closeSync, existsSync, renameSync, rmSync, statSync } from "node:fs"
import { createServer, type Server, type Socket } from "node:net"
import { setTimeout as sleep } from "node:timers/promises"
import { makeDaemonLog } from "../home/daemon-log.ts"
import { makeRunFolder, withAddress } from "../home/paths.ts"
import { libc, loadSharing } from "../process/libc.ts"
import { titleOf } from "../process/of-home.ts"
import { sendSignal } from "../process/signal.ts"
import * as Protocol from "./protocol.ts"
import { makeRuns } from "./runs.ts"
import { makeSpawner } from "./spawn.ts"
import { makeSuccession } from "./succession.ts"

/** How long the first daemon has to say hello, and one that is to be replaced has to leave. */
const patienceMs = 10_000

const [home = ""] = process.argv.slice(2)
process.title = titleOf("keeper", home)
const path = Protocol.keeperPath(home)
const log = makeDaemonLog(home)
const calls = loadSharing()
if (typeof calls === "string") throw new Error(calls)

interface Daemon {
  readonly socket: Socket
  readonly pid: number
  readonly since: number
  descriptors?: Socket
  isLeaving?: boolean
}

let daemon: Daemon | undefined
let command: Protocol.DaemonCommand | undefined
let era: string | undefined
let ending = false
/** Daemons are started one at a time. */
let turn: Promise<unknown> = Promise.resolve()
let pausing = new AbortController()
let listening: { readonly server: Server; readonly inode: number } | undefined

const tell = (message: Protocol.KeeperMessage) => daemon && Protocol.writeLine(daemon.socket, message)
const runs = makeRuns(calls, makeSpawner(libc("spawning")), (id, exit) => tell({ type: "exit", id, ...exit }))
const succession = makeSuccession(home, log, () => daemon !== undefined)
const isPublished = () => listening && statSync(path, { throwIfNoEntry: false })?.ino === listening.inode

const finish = async () => {
  await runs.endAll()
  if (isPublished()) rmSync(path)
  process.exit(0)
}

const inTurn = <A>(work: () => Promise<A>) => {
  const result = turn.then(work)
  turn = result.catch((error: Error) => log(`the keeper failed: ${error.message}`))
  return result
}

const interruptPause = () => {
  pausing.abort()
  pausing = new AbortController()
}

/** Starts daemons until one of them serves, or until a client has started one. */
const revive = async (firstPause: number) => {
  const { signal } = pausing
  for (let pause = firstPause; ;) {
    await sleep(pause, undefined, { signal }).catch(() => {})
    if (daemon) return
    // Sessions that nobody can reach would be orphans.
    if (ending || !command || !existsSync(home)) return finish()
    if (signal.aborted) return
    await publish()
    const failure = await succession.launch(command)
    // If a daemon that has said hello dies, `onDaemonGone` starts the next in a turn of its own.
    if (failure === undefined || signal.aborted) return
    pause = succession.failed(failure)
  }
}

const onDaemonGone = ({ pid, since, descriptors, isLeaving }: Daemon) => {
  daemon = undefined
  descriptors?.destroy()
  if (isLeaving) return
  void inTurn(async () => revive(ending ? 0 : await succession.died(pid, performance.now() - since)))
}

const replace = (next: Protocol.DaemonCommand) => {
  interruptPause()
  return inTurn(async () => {
    const [leaving, before] = [daemon, command]
    if (leaving && !ending) {
      leaving.isLeaving = true
      tell({ type: "leave" })
      const patience = setTimeout(() => sendSignal(leaving.pid, "SIGKILL"), patienceMs)
      await new Promise((resolve) => leaving.socket.on("close", resolve))
      clearTimeout(patience)
    }
    const failure = ending ? "the daemon is stopping" : (await succession.launch(next))?.how
    if (failure === undefined) return status()
    command = before
    void inTurn(() => revive(0))
    throw new Error(failure)
  })
}

const status = (): Protocol.KeeperStatus => ({
  keeper: Protocol.keeperProtocol,
  pid: process.pid,
  daemon: daemon?.pid ?? null,
  runs: runs.list().length,
  crashes: succession.crashes,
  ending,
})

const end = () => {
  ending = true
  interruptPause()
  if (!daemon) void inTurn(() => revive(0))
}

const send = (ids: ReadonlyArray<string>) => {
  if (!daemon?.descriptors) throw new Error("there is no connection for descriptors")
  calls.sendDescriptors(Protocol.descriptorOf(daemon.descriptors), ids.flatMap(runs.descriptorsOf))
}

const handle = (request: Protocol.KeeperRequest, socket: Socket): unknown => {
  if (request.type === "status") return status()
  if (request.type === "replace") return replace(request.command)
  if (request.type === "end") return end()
  if (request.type === "descriptors") {
    if (daemon) daemon.descriptors = socket
    return undefined
  }
  if (request.type === "hello") {
    if (daemon || ending) throw new Error("the keeper is still busy with the last daemon")
    const own = (daemon = { socket, pid: request.pid, since: performance.now() })
    socket.on("close", () => onDaemonGone(own))
    command = request.command
    interruptPause()
    return { ...status(), era: (era ??= request.era), held: runs.list() }
  }
  if (socket !== daemon?.socket) throw new Error("only the daemon may ask that")
  switch (request.type) {
    case "spawn": {
      const run = runs.spawn(request)
      send([run.id])
      return run
    }
    case "take":
      return send(request.ids)
    case "note":
      return runs.note(request.id, request.key, request.value)
    case "release":
      return runs.release(request.id)
    default:
      throw new Error(`this keeper speaks protocol ${Protocol.keeperProtocol}, and does not know that request`)
  }
}

const admit = (socket: Socket) =>
  Protocol.readLines<Protocol.KeeperRequest>(
    socket.on("error", () => {}),
    (request) => {
      const { type, n } = request
      const to = type === "descriptors" ? daemon?.socket : socket
      const answer = (outcome: object) =>
        to && n !== undefined && Protocol.writeLine(to, { type: "answer", n, ...outcome })
      const succeed = (result: unknown) => answer({ result: result ?? {} })
      const fail = (error: Error) => answer({ error: error.message })
      try {
        const result = handle(request, socket)
        if (result instanceof Promise) result.then(succeed, fail)
        else succeed(result)
      } catch (error) {
        fail(error as Error)
      }
    },
  )

/** Makes the socket, also again if it was deleted. It listens under another name first, since closing would delete it. */
const publish = async () => {
  if (isPublished()) return
  makeRunFolder(home)
  listening?.server.close()
  const [server, draft] = [createServer(admit), `${path}-${process.pid}`]
  await withAddress(draft, (address) => once(server.listen({ path: address, backlog: 1024 }), "listening"))
  renameSync(draft, path)
  listening = { server, inode: statSync(path).ino }
}

// While there is a daemon, only the daemon decides when the sessions end.
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => daemon || end())
process.on("uncaughtException", (error) => log(`defect in the keeper: ${error.stack}`))
setTimeout(() => command || end(), patienceMs)
await publish()
closeSync(3)

// A socket that was deleted is made again. A deleted home is not, and another keeper's socket is left alone.
setInterval(() => {
  if (!ending && existsSync(home) && !existsSync(path)) publish().catch(() => {})
}, 1000)
