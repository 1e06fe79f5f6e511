import * as Effect from "effect/Effect"
import { CannotSpawn } from "../domain/errors.ts"
import type { Launch } from "../domain/program.ts"
import { checkProgram, inspect, type Problem } from "../process/executable.ts"
import { checkTerminals } from "./round-trip.ts"

/** Linux refuses one argument or variable of 128 KiB, and macOS a total of 1 MiB. */
const maxStringBytes = 128 * 1024 - 1
const maxTotalBytes = 1024 * 1024

const checkStrings = ({ command, args, cwd, env }: Launch): Problem | undefined => {
  if (command === "") return ["bad-argument", "the command is empty"]
  const badName = Object.keys(env).find((name) => name === "" || name.includes("="))
  if (badName !== undefined) return ["bad-argument", `"${badName}" cannot be the name of a variable`]
  const strings = [command, cwd, ...args, ...Object.entries(env).map((pair) => pair.join("="))]
  if (strings.some((each) => each.includes("\0"))) return ["bad-argument", "an argument or variable holds a NUL"]
  const sizes = strings.map((each) => Buffer.byteLength(each))
  if (sizes.some((size) => size > maxStringBytes) || sizes.reduce((sum, size) => sum + size + 9) > maxTotalBytes) {
    return ["bad-argument", "the arguments and variables are too long (128 KiB each, 1 MiB in all)"]
  }
}

const checkFolder = ({ cwd }: Launch): Problem | undefined => {
  const found = inspect(cwd, "isDirectory")
  const faults = { missing: "does not exist", "wrong-kind": "is not a folder", denied: "cannot be entered" }
  if (found !== "ok") return ["bad-folder", `the working folder ${cwd} ${faults[found]}`]
}

export const cannotSpawn = (command: string, [reason, why]: Problem): CannotSpawn =>
  new CannotSpawn({ command, reason, message: `cannot run "${command}": ${why}` })

/** A check that finds no terminal free passes, since the fork then fails with the cause. */
const whyNoTerminals = Effect.promise(() => checkTerminals().catch(() => undefined))

/** Finds what would go wrong after the fork, where a failure would only look like a program that exits with 1. */
export const preflight = (launch: Launch): Effect.Effect<void, CannotSpawn> =>
  Effect.flatMap(whyNoTerminals, (unsupported) => {
    if (unsupported) return Effect.fail(cannotSpawn(launch.command, ["no-resources", unsupported]))
    const problem = checkStrings(launch) ?? checkFolder(launch) ?? checkProgram(launch)
    return problem ? Effect.fail(cannotSpawn(launch.command, problem)) : Effect.void
  })
