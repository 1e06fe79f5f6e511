// The daemon's program. Its arguments are the home folder, and the descriptors that it has inherited by accident.
// On descriptor 3 it reports "ready", or why it cannot start.
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { closeSync, existsSync, writeSync } from "node:fs"
import { version } from "../domain/version.ts"
import { makeDaemonLog } from "../home/daemon-log.ts"
import { socketPath } from "../home/paths.ts"
import { titleOf } from "../process/of-home.ts"
import { runtimeName } from "../process/platform.ts"
import { findDaemon } from "../remote/socket-transport.ts"
import { makeClients, makeListener } from "./listener.ts"
import { type Lock, tryLock } from "./lock.ts"
import { makeMemoryReturner } from "./memory.ts"

const [home = "", ...inherited] = process.argv.slice(2)
for (const fd of inherited) {
  try {
    closeSync(Number(fd))
  } catch {
    // Bun passes on fewer descriptors than Node, and its daemon must live to say why it cannot serve.
  }
}
const log = makeDaemonLog(home)
process.title = titleOf("daemon", home)

let reported = false
const report = (text: string) => {
  if (reported) return
  reported = true
  try {
    writeSync(3, text)
    closeSync(3)
  } catch {
    // The command that started this daemon has gone.
  }
}

const stopped = Deferred.makeUnsafe<string>()
const stop = (why: string) => {
  Deferred.doneUnsafe(stopped, Effect.succeed(why))
}
let isSignalled = false
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
  process.on(signal, () => {
    isSignalled = true
    stop(`got ${signal}`)
  })
}
// One defect must not take every session with it.
process.on("uncaughtException", (error) => log(`defect: ${error.stack}`))

const daemon = Effect.gen(function* () {
  const clients = yield* makeClients
  const listener = makeListener(
    socketPath(home),
    clients,
    () => stop("asked to stop"),
    () => Deferred.isDoneUnsafe(stopped),
  )

  let lock: Lock | undefined
  yield* Effect.addFinalizer(() => Effect.sync(() => lock?.release()))
  /** True once this process has the lock, and false once another daemon serves the home. */
  const contend = Effect.gen(function* () {
    while (!(lock = yield* Effect.promise(() => tryLock(home, listener.admit)))) {
      const other = yield* Effect.scoped(findDaemon(home))
      if (other && !other.greeting.stopping) return false
      // The rival is starting too, or stopping. The pause is random so that two do not keep meeting.
      yield* Effect.sleep(10 + Math.random() * 90)
    }
    return true
  })
  if (!(yield* contend)) return report("ready")

  // Loaded only now, so that a daemon which loses the race for the lock costs little.
  const { hostServices } = yield* Effect.promise(() => import("./services.ts"))
  const describe = yield* hostServices({
    home,
    log,
    clients,
    isSignalled: () => isSignalled,
    onStopped: listener.reportStop,
  })
  listener.open(describe)
  log(`ptyard ${version} started, on ${runtimeName()}`)
  report("ready")

  const returnMemory = makeMemoryReturner()
  const upkeep = Effect.gen(function* () {
    listener.dropSlowClients()
    returnMemory()
    if (lock?.renew()) return
    // Sessions that nobody can reach would be orphans.
    if (!existsSync(home)) return stop("the home folder is gone")
    lock?.release()
    if (!(yield* contend)) stop("another daemon has taken the home folder")
  })
  yield* upkeep.pipe(
    Effect.catchCause((cause) => Effect.sync(() => log(`upkeep failed: ${Cause.pretty(cause)}`))),
    Effect.delay("1 second"),
    Effect.forever,
    Effect.forkScoped,
  )
  log(`stopping: ${yield* Deferred.await(stopped)}`)
})

Effect.runFork(Effect.scoped(daemon)).addObserver((exit) => {
  if (Exit.isFailure(exit)) {
    const error = Cause.squash(exit.cause)
    log(`failed: ${Cause.pretty(exit.cause)}`)
    report(error instanceof Error ? error.message.split("\n", 1).join() : String(error))
  }
  process.exit(Exit.isFailure(exit) ? 1 : 0)
})
