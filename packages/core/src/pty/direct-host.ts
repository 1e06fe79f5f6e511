import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Unreachable } from "../domain/errors.ts"
import { readForeground } from "../process/foreground.ts"
import { sample, usageOf } from "../process/sampler.ts"
import { exists, isDying, sendSignal, signalHandlers } from "../process/signal.ts"
import { makeProcessTree } from "../process/tree.ts"
import { useWatchdog, type Watchdog } from "../process/watchdog.ts"
import { PtyHost, type SessionProcesses, type Terminal } from "./host.ts"
import { makeOutputQueue } from "./output-queue.ts"
import { preflight } from "./preflight.ts"
import { openPty } from "./pty.ts"
import { makeResumer } from "./resumer.ts"

const withProcessTable = <A>(use: (abort: AbortSignal) => Promise<A>) =>
  Effect.tryPromise({
    try: use,
    catch: (error) => new Unreachable({ message: `cannot list the system's processes: ${(error as Error).message}` }),
  })

const processesOf = (id: string, watchdog: Watchdog): SessionProcesses => {
  const tree = makeProcessTree(id)
  let leader: number | undefined
  let resumer: ReturnType<typeof makeResumer> | undefined
  let isRunning = false
  /** What an ended program has detached stays in the watchdog's care, until a sweep has done what it can. */
  let mayHaveLeftovers = false

  const release = async () => {
    if ((await tree.release()).length === 0) mayHaveLeftovers = false
  }

  const swept = Effect.sync(() => {
    mayHaveLeftovers = false
    if (!isRunning) watchdog.forget(id)
  })

  return {
    spawn: (launch, size, { onOutput, onExit, onInputProgress }, sparing) =>
      Effect.gen(function* () {
        const output = makeOutputQueue(onOutput)
        const begin = () => {
          isRunning = true
          watchdog.watch({ tag: id, sparing })
        }
        const end = () => {
          isRunning = false
          resumer?.cancel()
          if (mayHaveLeftovers) watchdog.watch({ tag: id, sparing })
          else watchdog.forget(id)
        }
        yield* Effect.acquireRelease(Effect.sync(begin), () => Effect.sync(end))
        const pty = yield* openPty(launch, id, size, { onData: output.offer, onExit, onInputProgress })
        mayHaveLeftovers = true
        tree.lead((leader = pty.pid))
        watchdog.watch({ tag: id, leader, sparing })
        const { typed, cancel } = (resumer = makeResumer(pty.pid, pty.lineMode))
        // Where the system cannot say that a process is dying, our own SIGKILL is the one sure sign.
        let killed = false
        return {
          ...pty,
          write: (data) => (pty.write(data), typed(data)),
          takeOutput: (use) => {
            const emptied = output.take(use)
            if (emptied) pty.resume()
            return emptied
          },
          poll: () => pty.drain(output.hasRoom),
          drain: withProcessTable(release).pipe(
            Effect.catch(({ message }) => Effect.logWarning(message)),
            Effect.map(() => pty.drain()),
          ),
          expectEcho: output.expectEcho,
          signal: (signal) =>
            Effect.map(
              withProcessTable(() => (cancel(), signalHandlers(pty.pid, signal))),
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
    sweep: (options) =>
      withProcessTable((abort) => (resumer?.cancel(), tree.sweep(options, abort))).pipe(Effect.tap(swept)),
    usage: withProcessTable(() => sample().then((seen) => usageOf(seen, tree.members(seen.table), leader))),
  }
}

/** PTYs that this process forks and owns. A watchdog ends their programs if it dies. */
export const directHost: Layer.Layer<PtyHost> = Layer.effect(
  PtyHost,
  Effect.map(useWatchdog, (watchdog) => ({ check: preflight, processesOf: (id) => processesOf(id, watchdog) })),
)
