import {
  askKeeperStatus,
  awaitDaemon,
  defaultHome,
  findDaemon,
  keeperStatus,
  protocol as ownProtocol,
  proxyDaemon,
  replaceDaemon,
  socketTransport,
  transportOf,
  findForeground,
  stopDaemon,
  stopHome,
  whyIrreplaceable,
} from "@ptyard/core/internal/daemon"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { mayPrompt, refuseHostFlag, oneHost } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, print, printJson, warn } from "../output.ts"
import { reportStop, run } from "./daemon-run.ts"
import { install, uninstall } from "./daemon-service.ts"

/** Connects to the daemon that the command is about. On an ssh host, connecting always starts the daemon. */
const connect = Effect.fnUntraced(function* (start: boolean) {
  const host = yield* oneHost
  if (host !== undefined) {
    const link = yield* (yield* transportOf(host, mayPrompt())).open({ start })
    if (!link.greeting.foreground) return link
    return yield* new Finished({ exitCode: 4, message: `${host} has no daemon, only a stack in the foreground` })
  }
  return yield* start ? socketTransport(defaultHome()).open({ start }) : findDaemon(defaultHome())
})

const report = Effect.fnUntraced(function* (start: boolean, json: boolean) {
  const link = yield* connect(start)
  if (!link) {
    const keeperPid = (yield* keeperStatus(defaultHome()))?.pid ?? null
    const none = { running: false, pid: null, version: null, protocol: null, socket: null, keeperPid }
    if (json) yield* ignoringClosedPipe(printJson(none))
    const more = keeperPid === null ? "" : '; its keeper holds the sessions, and "ptyard doctor" says why'
    return yield* new Finished({ exitCode: 4, message: `the daemon is not running${more}` })
  }
  const { ptyard: version, pid, protocol, socket, stopping, keeper } = link.greeting
  if (json)
    return yield* printJson({ running: !stopping, pid, version, protocol, socket, keeperPid: keeper?.pid ?? null })
  yield* print(`ptyard ${version} is ${stopping ? "stopping" : "running"} as pid ${pid}, on ${socket}`)
}, Effect.scoped)

const start = Command.make("start", { json: flags.json }, ({ json }) => report(true, json)).pipe(
  Command.withDescription("Start the daemon, unless it is running"),
  Command.withExamples([{ command: "ptyard daemon start" }]),
)

const status = Command.make("status", { json: flags.json }, ({ json }) => report(false, json)).pipe(
  Command.withDescription("Print the daemon's pid, version and socket; exits with 4 if there is none"),
  Command.withExamples([{ command: "ptyard daemon status --json" }]),
)

const restart = Command.make(
  "restart",
  { json: flags.json },
  Effect.fnUntraced(function* ({ json }) {
    yield* refuseHostFlag("daemon restart")
    const home = defaultHome()
    const greeting = (yield* Effect.scoped(Effect.orElseSucceed(awaitDaemon(home), () => undefined)))?.greeting
    const why = greeting && !greeting.stopping && whyIrreplaceable(greeting)
    if (why)
      return yield* new Finished({
        exitCode: 4,
        message: `cannot replace the daemon: ${why}; "ptyard daemon stop" ends them`,
      })
    // The keeper also replaces a daemon that hangs, or that keeps crashing.
    const isReplaceable = greeting ? !greeting.stopping : (yield* askKeeperStatus(home))?.ending === false
    if (isReplaceable) yield* replaceDaemon(home, greeting)
    const now = (yield* Effect.scoped(socketTransport(home).open({ start: true }))).greeting
    if (now.stopping || now.pid === greeting?.pid)
      return yield* new Finished({ exitCode: 4, message: `the daemon (pid ${now.pid}) has not been replaced` })
    yield* report(true, json)
  }),
).pipe(
  Command.withDescription("Replace the daemon with this version's; sessions go on"),
  Command.withExamples([{ command: "ptyard daemon restart" }]),
)

const stop = Command.make(
  "stop",
  {},
  Effect.fnUntraced(function* () {
    const remote = (yield* oneHost) === undefined ? undefined : yield* connect(false)
    const stopped = yield* remote ? stopDaemon(remote) : stopHome(defaultHome())
    if (stopped) return yield* reportStop(stopped)
    if (!remote) return warn("the daemon is not running")
    // A daemon with an earlier protocol sends no report of its stop.
    if (remote.greeting.protocol === ownProtocol)
      return yield* new Finished({ exitCode: 4, message: "lost the daemon before it had stopped its sessions" })
  }, Effect.scoped),
).pipe(
  Command.withDescription("Stop every session in good order, then the daemon; logs are kept"),
  Command.withExamples([{ command: "ptyard daemon stop" }]),
)

/** Connects to what is running already: the daemon, or else a stack in the foreground. */
const connectToRunning = Effect.fnUntraced(function* (home: string) {
  const daemon = yield* awaitDaemon(home)
  const link = daemon && !daemon.greeting.stopping ? daemon : yield* findForeground(home)
  return link ?? (yield* new Finished({ exitCode: 4, message: `no daemon and no stack runs in ${home}` }))
})

const proxy = Command.make(
  "proxy",
  { noStart: flags.toggle("no-start", "Start no daemon; a stack in the foreground will do") },
  Effect.fnUntraced(function* ({ noStart }) {
    yield* refuseHostFlag("daemon proxy")
    const home = defaultHome()
    yield* proxyDaemon(yield* noStart ? connectToRunning(home) : socketTransport(home).open({ start: true }))
  }, Effect.scoped),
).pipe(
  Command.withDescription("Join stdin and stdout to the daemon; --host runs this on the other machine"),
  Command.withExamples([{ command: "ssh dev1 ptyard daemon proxy" }]),
)

export const daemon = Command.make("daemon").pipe(
  Command.withDescription("Start, stop, replace or inspect the daemon that keeps the sessions"),
  Command.withExamples([{ command: "ptyard daemon status" }]),
  Command.withSubcommands([start, stop, restart, status, run, install, uninstall, proxy]),
)
