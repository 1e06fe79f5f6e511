import { fromCaller, packageBins, runAttached } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import { Finished } from "../finished.ts"

/** Runs a command on this process's own terminal, with a stack's variables, and gives its exit code. */
export const runCommand = (
  [command = "", ...args]: ReadonlyArray<string>,
  variables: Readonly<Record<string, string>> = {},
) => {
  const { cwd, baseEnv, inherit } = fromCaller({})
  const given = { ...baseEnv, ...variables }
  const env = { ...given, PATH: [...packageBins(cwd), given.PATH ?? "/usr/bin:/bin"].join(":") }
  return Effect.mapError(runAttached({ command, args, cwd, env, inherit }), (error: NodeJS.ErrnoException) =>
    error.code === "ENOENT"
      ? new Finished({ exitCode: 127, message: `cannot run "${command}": not found` })
      : new Finished({ exitCode: 126, message: `cannot run "${command}": ${error.message}` }),
  )
}
