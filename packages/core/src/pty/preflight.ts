import * as Effect from "effect/Effect"
import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { CannotSpawn } from "../domain/errors.ts"
import type { Launch } from "../domain/program.ts"
import { unsupported } from "./native.ts"

type Problem = readonly [CannotSpawn["reason"], string]

/** Linux refuses one argument or variable of 128 KiB, and macOS a total of 1 MiB. */
const maxStringBytes = 128 * 1024 - 1
const maxTotalBytes = 1024 * 1024

const inspect = (path: string, kind: "isFile" | "isDirectory"): "ok" | "missing" | "wrong-kind" | "denied" => {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats?.[kind]()) return stats ? "wrong-kind" : "missing"
    accessSync(path, constants.X_OK)
    return "ok"
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EACCES" ? "denied" : "missing"
  }
}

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

const interpreterOf = (path: string) => {
  try {
    const fd = openSync(path, "r")
    const head = Buffer.alloc(256)
    try {
      return /^#![ \t]*([^ \t\n\0]+)/.exec(head.toString("utf8", 0, readSync(fd, head)))?.[1]
    } finally {
      closeSync(fd)
    }
  } catch {
    // A binary may be executable without being readable.
    return undefined
  }
}

const checkProgram = ({ command, cwd, env }: Launch): Problem | undefined => {
  const isPath = command.includes("/")
  const folders = isPath ? [""] : (env.PATH ?? "/usr/bin:/bin").split(":")
  const paths = folders.map((folder) => resolve(cwd, folder, command))
  const program = paths.find((path) => inspect(path, "isFile") === "ok")
  if (program === undefined) {
    const other = paths.find(
      (path) =>
        (isPath ? ["denied", "wrong-kind"] : ["denied"]).includes(inspect(path, "isFile")) &&
        inspect(resolve(path, ".."), "isDirectory") === "ok",
    )
    if (other !== undefined) return ["not-executable", `${other} is not an executable file`]
    const hint = /\s/.test(command) ? " (give arguments apart from the command, or use sh -c)" : ""
    return ["not-found", `${isPath ? "no such file" : "not found in PATH"}${hint}`]
  }
  const interpreter = interpreterOf(program)
  if (interpreter !== undefined && inspect(resolve(cwd, interpreter), "isFile") !== "ok") {
    const fault = interpreter.endsWith("\r") ? "it has CRLF line endings" : `its interpreter ${interpreter} is missing`
    return ["not-executable", fault]
  }
}

export const cannotSpawn = (command: string, [reason, why]: Problem): CannotSpawn =>
  new CannotSpawn({ command, reason, message: `cannot run "${command}": ${why}` })

/** Finds what would go wrong after the fork, where it would only look like a program that exits with 1. */
export const preflight = (launch: Launch): Effect.Effect<void, CannotSpawn> =>
  Effect.suspend(() => {
    if (unsupported) return Effect.fail(cannotSpawn(launch.command, ["no-resources", unsupported]))
    const problem = checkStrings(launch) ?? checkFolder(launch) ?? checkProgram(launch)
    return problem ? Effect.fail(cannotSpawn(launch.command, problem)) : Effect.void
  })
