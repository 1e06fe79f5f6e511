// Commands that are not sessions: probes, hooks, and the command of `ptyard run`.
import * as Effect from "effect/Effect"
import type { ChildProcess, IOType } from "node:child_process"
import { randomUUID } from "node:crypto"
import { constants } from "node:os"
import { defaultGraceMs } from "../domain/grace.ts"
import type { Launch } from "../domain/program.ts"
import { checkProgram } from "./executable.ts"
import { spawnMasked } from "./masked.ts"
import { spawnWithLimits } from "./spawn-with-limits.ts"
import type { SweepOptions } from "./sweep.ts"
import { makeProcessTree, tagEnvironment } from "./tree.ts"
import { useWatchdog } from "./watchdog.ts"

/** How much of a command's output is kept: enough to show why it failed. */
const keptCharacters = 4096

const exitCodeOf = (code: number | null, signal: NodeJS.Signals | null) =>
  code ?? 128 + (signal ? constants.signals[signal] : 0)

/**
 * Runs a command, and gives its exit code. Whatever it started is swept when it ends or the fiber is interrupted, or by
 * the watchdog if this process dies.
 */
const runTracked = Effect.fnUntraced(function* (
  launch: Launch,
  options: { readonly stdio: ReadonlyArray<IOType>; readonly detached?: boolean },
  sweepOptions: SweepOptions,
  onSpawn?: (child: ChildProcess) => void,
) {
  const tag = randomUUID()
  const tree = makeProcessTree(tag)
  const watchdog = yield* useWatchdog
  const sweep = Effect.promise(() => tree.sweep(sweepOptions).finally(() => watchdog.forget(tag)))
  yield* Effect.acquireRelease(
    Effect.sync(() => watchdog.watch({ tag, ...sweepOptions })),
    () => Effect.ignoreCause(sweep, { log: "Error", message: `cannot end what ${launch.command} started` }),
  )
  const run = (resolve: (exitCode: number) => void, reject: (error: Error) => void) => {
    const { child } = spawnWithLimits(launch, tag, ({ command, args, cwd, env }) =>
      spawnMasked(command, args, { ...options, cwd, env: { ...env, ...tagEnvironment(tag) } }),
    )
    // Wait for "exit", because a background child that holds the pipes would delay "close". One more turn of the event
    // loop reads the remaining output.
    child.on("error", reject).on("exit", (code, signal) => setImmediate(resolve, exitCodeOf(code, signal)))
    if (child.pid === undefined) return
    tree.lead(child.pid)
    watchdog.watch({ tag, leader: child.pid, ...sweepOptions })
    onSpawn?.(child)
  }
  return yield* Effect.tryPromise({ try: () => new Promise(run), catch: (error) => error as Error })
}, Effect.scoped)

/** Runs a command without a terminal, and gives its exit code (127 if it cannot start) and the tail of its output. */
export const runCommand = (launch: Launch): Effect.Effect<{ exitCode: number; output: string }> =>
  Effect.suspend(() => {
    let output = ""
    const keep = (text: string) => (output = (output + text).slice(-keptCharacters))
    const listen = ({ stdout, stderr }: ChildProcess) =>
      [stdout, stderr].forEach((pipe) => pipe?.setEncoding("utf8").on("data", keep))
    const options = { stdio: ["ignore", "pipe", "pipe"], detached: true } as const
    return Effect.match(runTracked(launch, options, { signal: "SIGKILL", graceMs: 0 }, listen), {
      onSuccess: (exitCode) => ({ exitCode, output }),
      onFailure: ({ message }) => ({ exitCode: 127, output: message }),
    })
  })

/** Runs a command on this process's own terminal, and gives its exit code. */
export const runAttached = (launch: Launch): Effect.Effect<number, Error> =>
  Effect.suspend(() => {
    // Check first, because the spawn succeeds even for a missing program when `prlimit` or `nice` is put before it.
    const [reason, why] = checkProgram(launch) ?? []
    if (reason)
      return Effect.fail(Object.assign(new Error(why), { code: reason === "not-found" ? "ENOENT" : "EACCES" }))
    return runTracked(launch, { stdio: ["inherit", "inherit", "inherit"] }, { graceMs: defaultGraceMs })
  })
