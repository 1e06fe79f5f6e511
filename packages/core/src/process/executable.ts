// Whether a program can be run, found out before the fork.
import { accessSync, closeSync, constants, openSync, readSync, statSync } from "node:fs"
import { resolve } from "node:path"
import type { CannotSpawn } from "../domain/errors.ts"
import type { Launch } from "../domain/program.ts"

export type Problem = readonly [CannotSpawn["reason"], string]

export const inspect = (path: string, kind: "isFile" | "isDirectory"): "ok" | "missing" | "wrong-kind" | "denied" => {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats?.[kind]()) return stats ? "wrong-kind" : "missing"
    accessSync(path, constants.X_OK)
    return "ok"
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EACCES" ? "denied" : "missing"
  }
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

const candidatesOf = ({ command, cwd, env }: Launch) => {
  const folders = command.includes("/") ? [""] : (env.PATH ?? "/usr/bin:/bin").split(":")
  return folders.map((folder) => resolve(cwd, folder, command))
}

/** The file that a launch would run, if there is one. */
export const findProgram = (launch: Launch): string | undefined =>
  candidatesOf(launch).find((path) => inspect(path, "isFile") === "ok")

export const checkProgram = (launch: Launch): Problem | undefined => {
  const { command, cwd } = launch
  const isPath = command.includes("/")
  const program = findProgram(launch)
  if (program === undefined) {
    const other = candidatesOf(launch).find(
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
