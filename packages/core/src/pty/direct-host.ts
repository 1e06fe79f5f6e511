import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Unreachable } from "../domain/errors.ts"
import { readForeground } from "../process/foreground.ts"
import { sample, usageOf } from "../process/sampler.ts"
import { exists, isDying, sendSignal, signalHandlers } from "../process/signal.ts"
import { makeProcessTree } from "../process/tree.ts"
import { makeWatchdog, type Watchdog } from "../process/watchdog.ts"
import { PtyHost, type SessionProcesses, type Terminal } from "./host.ts"
import { makeOutputQueue } from "./output-queue.ts"
import { preflight } from "./preflight.ts"
import { openPty } from "./pty.ts"

const withProcessTable = <A>(use: (abort: AbortSignal) => Promise<A>) =>
  Effect.tryPromise({
    try: use,
    catch: (error) => new Unreachable({ message: `cannot list the system's processes: ${(error as Error).message}` }),
  })

const processesOf = (id: string, watchdog: Watchdog): SessionProcesses => {
  const tree = makeProcessTree(id)
  let leader: number | undefined
  return {
    spawn: (launch, size, { onOutput, onExit, onInputProgress }) =>
      Effect.gen(function* () {
        const output = makeOutputQueue(onOutput)
        yield* Effect.acquireRelease(
          Effect.sync(() => watchdog.watch(id)),
          () => Effect.sync(() => watchdog.forget(id)),
        )
        const pty = yield* openPty(launch, size, { onData: output.offer, onExit, onInputProgress })
        tree.lead((leader = pty.pid))
        watchdog.watch(id, pty.pid)
        // Where the system cannot say that a process is dying, our own SIGKILL is the one sure sign.
        let killed = false
        return {
          ...pty,
          takeOutput: (use) => {
            const emptied = output.take(use)
            if (emptied) pty.resume()
            return emptied
          },
          poll: () => pty.drain(output.hasRoom),
          drain: withProcessTable(tree.release).pipe(
            Effect.catch(({ message }) => Effect.logWarning(message)),
            Effect.map(() => pty.drain()),
          ),
          expectEcho: output.expectEcho,
          signal: (signal) =>
            Effect.map(
              withProcessTable(() => signalHandlers(pty.pid, signal)),
              (sent) => {
                if (!sent && pty.signal(signal) && signal === "SIGKILL") killed = true
              },
            ),
          foreground: Effect.orElseSucceed(
            Effect.tryPromise(() => readForeground(pty.pid)),
            () => undefined,
          ),
          hasGroup: (group) => exists(-group),
          killGroup: (group) => void sendSignal(-group, "SIGKILL"),
          isAlive: () => !killed && !isDying(pty.pid),
        } satisfies Terminal
      }),
    sweep: (options) => withProcessTable((abort) => tree.sweep(options, abort)),
    usage: withProcessTable(() => sample().then((seen) => usageOf(seen, tree.members(seen.table), leader))),
  }
}

/** PTYs that this process forks and owns. A watchdog ends their programs if it dies. */
export const directHost: Layer.Layer<PtyHost> = Layer.effect(
  PtyHost,
  Effect.map(makeWatchdog, (watchdog) => ({ check: preflight, processesOf: (id) => processesOf(id, watchdog) })),
)
