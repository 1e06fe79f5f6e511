// The variables by which process-compose itself is set up.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { readEnvFile, references } from "./env-file.ts"
import type { Source } from "./source.ts"

/** Whether a folder has process-compose's own env file. */
export const hasPcEnv = (folder: string): boolean => existsSync(join(folder, ".pc_env"))

/** The variables that `.pc_env` adds to the caller's, which it does not replace. */
export const readPcEnv = Effect.fnUntraced(function* (source: Source) {
  if (!hasPcEnv(source.folder)) return {}
  const all = yield* readEnvFile(source, { name: ".pc_env", syntax: references.compose })
  return Object.fromEntries(Object.entries(all).filter(([name]) => source.env[name] === undefined))
})

/** The files that `PC_CONFIG_FILES` names for a folder, the first of them being the base. */
export const configuredFiles = Effect.fnUntraced(function* (folder: string, env: Source["env"]) {
  const added = yield* readPcEnv({ path: folder, folder, env, text: "", overrides: [], warnings: [] })
  const names = (env.PC_CONFIG_FILES ?? added.PC_CONFIG_FILES ?? "").split(",")
  return names.filter((name) => name !== "").map((name) => resolve(folder, name))
})
