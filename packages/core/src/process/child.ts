import * as Effect from "effect/Effect"
import { randomUUID } from "node:crypto"
import { constants } from "node:os"
import type { Launch } from "../domain/program.ts"
import { spawnMasked } from "./masked.ts"
import { makeProcessTree, tagEnvironment } from "./tree.ts"
import { makeWatchdog } from "./watchdog.ts"

/** How much of a command's output is kept: enough to show why it failed. */
const keptCharacters = 4096

const exitCodeOf = (code: number | null, signal: NodeJS.Signals | null) =>
  code ?? 128 + (signal ? constants.signals[signal] : 0)

/**
 * Runs a command without a terminal, and gives its exit code (127 if it cannot start) and the tail of its output.
 * Whatever it started is killed when it ends or the fiber is interrupted.
 */
export const runCommand = ({ command, args, cwd, env }: Launch): Effect.Effect<{ exitCode: number; output: string }> =>
  Effect.acquireUseRelease(
    Effect.sync(() => {
      const tag = randomUUID()
      return { tag, tree: makeProcessTree(tag) }
    }),
    ({ tag, tree }) =>
      Effect.promise(() =>
        new Promise<{ exitCode: number; output: string }>((resolve, reject) => {
          const child = spawnMasked(command, args, {
            cwd,
            env: { ...env, ...tagEnvironment(tag) },
            detached: true,
            stdio: ["ignore", "pipe", "pipe"],
          }).on("error", reject)
          if (child.pid !== undefined) tree.lead(child.pid)
          let output = ""
          for (const pipe of [child.stdout, child.stderr]) {
            pipe?.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-keptCharacters)))
          }
          // Not "close", which a background child that holds the pipes would put off. One more turn reads the rest.
          child.on("exit", (code, signal) =>
            setImmediate(() => resolve({ exitCode: exitCodeOf(code, signal), output })),
          )
        }).catch((error: Error) => ({ exitCode: 127, output: error.message })),
      ),
    ({ tree }) =>
      Effect.promise(() => tree.sweep({ signal: "SIGKILL", graceMs: 0 })).pipe(
        Effect.ignoreCause({ log: "Error", message: `cannot end what ${command} started` }),
      ),
  )

/**
 * Runs a command on this process's own terminal, and gives its exit code. Whatever it started is stopped when it ends
 * or the fiber is interrupted.
 */
export const runAttached = ({ command, args, cwd, env }: Launch): Effect.Effect<number, Error> =>
  Effect.gen(function* () {
    const tag = randomUUID()
    const tree = makeProcessTree(tag)
    const watchdog = yield* makeWatchdog
    watchdog.watch(tag)
    yield* Effect.addFinalizer(() =>
      Effect.promise(() => tree.sweep({ graceMs: 2000 }).then(() => watchdog.forget(tag))),
    )
    return yield* Effect.callback<number, Error>((resume) => {
      const stdio = ["inherit", "inherit", "inherit"] as const
      const child = spawnMasked(command, args, { cwd, env: { ...env, ...tagEnvironment(tag) }, stdio })
        .on("error", (error) => resume(Effect.fail(error)))
        .on("exit", (code, signal) => resume(Effect.succeed(exitCodeOf(code, signal))))
      if (child.pid !== undefined) tree.lead(child.pid)
    })
  }).pipe(Effect.scoped)
