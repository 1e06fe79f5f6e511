import { resolve } from "node:path"
import type { Env } from "./basics.ts"
import { CannotSpawn } from "./errors.ts"
import type { Program } from "./requests.ts"

/** A program with nothing left to default. */
export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Env
}

/** The error for a restart whose earlier program could not be ended. */
export const survivorsInTheWay = (command: string, survivors: ReadonlyArray<string>): CannotSpawn =>
  new CannotSpawn({
    command,
    reason: "no-resources",
    message: `cannot run "${command}": ${survivors.join(", ")} outlived SIGKILL`,
  })

/** This process's environment. */
export const currentEnv = (): Env =>
  Object.fromEntries(Object.entries(process.env).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])))

/** A folder made absolute. If the current one was deleted, its old name gives the clearest error later. */
const absolute = (folder = ".") => {
  try {
    return resolve(folder)
  } catch {
    return resolve(process.env.PWD?.startsWith("/") ? process.env.PWD : "/(deleted)", folder)
  }
}

/** Fills in this process's folder and environment where a program leaves them open. */
export const fromCaller = <P extends Program>(program: P): P & { readonly cwd: string; readonly baseEnv: Env } => ({
  ...program,
  cwd: absolute(program.cwd),
  baseEnv: program.baseEnv ?? currentEnv(),
})
