import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { spawnWithLimits } from "../process/spawn-with-limits.ts"
import { useWatchdog, type Watchdog } from "../process/watchdog.ts"
import { PtyHost } from "./host.ts"
import * as native from "./native.ts"
import { preflight } from "./preflight.ts"
import { type Forker, makeSessionProcesses } from "./processes.ts"
import { exitStatus } from "./pty.ts"
import { makePrivateSpool } from "./spool.ts"

const forkerOf = (tag: string, watchdog: Watchdog): Forker => {
  let isRunning = false
  /** What an ended program has detached stays in the watchdog's care, until a sweep has done what it can. */
  let mayHaveLeftovers = false

  return {
    fork: Effect.fnUntraced(function* (launch, size, { sparing }, { onExit }) {
      const begin = () => {
        isRunning = true
        watchdog.watch({ tag, sparing })
      }
      const end = () => {
        isRunning = false
        if (mayHaveLeftovers) watchdog.watch({ tag, sparing })
        else watchdog.forget(tag)
      }
      yield* Effect.acquireRelease(Effect.sync(begin), () => Effect.sync(end))
      const { child, withheld } = yield* Effect.try({
        try: () =>
          spawnWithLimits(launch, tag, (prepared) =>
            native.fork(prepared, size, (...exit) => onExit(exitStatus(...exit))),
          ),
        catch: (error) => error as Error,
      })
      const { fd: master, pid, pty: slavePath } = child
      mayHaveLeftovers = true
      watchdog.watch({ tag, leader: pid, sparing })
      return { pid, master, slavePath, withheld, spool: makePrivateSpool(), note: () => {} }
    }),
    adopt: () => Effect.fail(new Error("no run is held")),
    onCleared: () => {
      mayHaveLeftovers = false
      if (!isRunning) watchdog.forget(tag)
    },
  }
}

/** PTYs that this process forks and owns. A watchdog ends their programs if it dies. */
export const directHost: Layer.Layer<PtyHost> = Layer.effect(
  PtyHost,
  Effect.map(useWatchdog, (watchdog) => ({
    check: preflight,
    processesOf: (id) => makeSessionProcesses(id, forkerOf(id, watchdog)),
  })),
)
