import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import { Finished } from "../finished.ts"

/**
 * A service manager, as it concerns one service. No operation starts or stops the service: a stop ends every session,
 * and a start resumes whatever the user last stopped.
 */
export interface Manager {
  /** Where the service's file belongs. */
  readonly path: string
  /** The file's text. */
  readonly render: Effect.Effect<string, Finished>
  /** Fails unless the manager answers. */
  readonly checkReachable: Effect.Effect<void, Finished>
  /** Makes the written file run at login. Gives what the user should know of it. */
  readonly enable: Effect.Effect<ReadonlyArray<string>, Finished>
  /** Undoes `enable`, and runs `remove` at the right moment. Gives what the user should know of it. */
  readonly disable: (remove: Effect.Effect<void, Finished>) => Effect.Effect<ReadonlyArray<string>, Finished>
}

export const failure = (message: string): Finished => new Finished({ exitCode: 1, message })

const toolTimeoutMs = 60_000

/** Runs one of the manager's tools, and gives its stdout. */
export const runTool = (tool: string, ...args: ReadonlyArray<string>): Effect.Effect<string, Finished> =>
  Effect.callback((resume, signal) => {
    execFile(tool, args, { signal, timeout: toolTimeoutMs, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (!error) return resume(Effect.succeed(stdout))
      if (error.code === "ENOENT") return resume(Effect.fail(failure(`there is no ${tool} on the PATH`)))
      const reason = error.killed ? "it did not answer" : stderr.trim() || `it ended with ${error.code ?? error.signal}`
      resume(Effect.fail(failure(`\`${[tool, ...args].join(" ")}\` failed: ${reason}`)))
    })
  })
