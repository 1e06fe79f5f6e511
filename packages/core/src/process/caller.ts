// What this process would hand down to a program that it started itself.
import { getPriority, homedir } from "node:os"
import { isAbsolute, join, resolve } from "node:path"
import type { Env, Inheritance } from "../domain/basics.ts"
import type { CreateRequest, Program } from "../domain/requests.ts"
import { realPathOrSelf } from "./folders.ts"
import { type Limits, limitsOf, ownLimits } from "./limits.ts"
import { kernelFile, readOrEmpty } from "./platform.ts"

export const currentEnv = (): Env =>
  Object.fromEntries(Object.entries(process.env).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])))

/** This process's working folder; undefined if the folder was deleted. */
export const currentFolder = (): string | undefined => readOrEmpty(() => process.cwd()) || undefined

/** A path made absolute. If the current folder was deleted, its old name gives the clearest error later. */
export const absolute = (path = "."): string => {
  const { PWD = "" } = process.env
  return isAbsolute(path) ? resolve(path) : resolve(currentFolder() ?? (isAbsolute(PWD) ? PWD : "/(deleted)"), path)
}

/** A path made absolute by way of the links that the caller's shell went through, where that leads to the same place. */
export const asNamed = (path = "."): string => {
  const [plain, here] = [absolute(path), currentFolder()]
  const { PWD = "" } = process.env
  if (!PWD.startsWith("/") || PWD === here || realPathOrSelf(PWD) !== here) return plain
  const named = resolve(PWD, path)
  return realPathOrSelf(named) === realPathOrSelf(plain) ? named : plain
}

const xdgDefaults = { XDG_CONFIG_HOME: ".config", XDG_STATE_HOME: ".local/state" }

/** The user's folder for settings or for state. As XDG specifies, a relative path in the variable is ignored. */
export const xdgFolder = (variable: keyof typeof xdgDefaults): string => {
  const given = process.env[variable] ?? ""
  return isAbsolute(given) ? given : join(homedir(), xdgDefaults[variable])
}

let speaksForParent = false

/** Says that this process is a command, which starts programs on behalf of the shell that ran it. */
export const speakForParent = (): void => {
  speaksForParent = true
}

/**
 * Node raises its soft limit on open files to the hard limit as it starts, and keeps no trace of the old value. The
 * parent process still has the old value, unless the limits were changed in between, in which case the two hard limits
 * differ.
 */
const beforeNode = (own: Limits): Limits => {
  const { nofile } = limitsOf(process.ppid)
  return nofile && nofile.hard === own.nofile?.hard ? { ...own, nofile } : own
}

let allCpus: string | undefined

/** The processors that this process may use, as a list such as `0-3,8`; undefined if that is all of them. */
export const ownCpus = (): string | undefined => {
  allCpus ??= kernelFile("/sys/devices/system/cpu/online").trim()
  const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(kernelFile("/proc/self/status"))?.[1]
  return allowed === allCpus ? undefined : allowed
}

export const currentInheritance = (): Inheritance => {
  const orNull = (bound: number) => (bound === Infinity ? null : bound)
  const limits = Object.entries(speaksForParent ? beforeNode(ownLimits()) : ownLimits()).flatMap(([name, bounds]) =>
    bounds ? [[name, [orNull(bounds.soft), orNull(bounds.hard)] as const] as const] : [],
  )
  const cpus = ownCpus()
  return { umask: process.umask(), nice: getPriority(), limits: Object.fromEntries(limits), ...(cpus && { cpus }) }
}

/** The folder, environment and inheritance of whoever asks for a program. */
export interface Caller {
  readonly cwd: string
  readonly baseEnv: Env
  readonly inherit: Inheritance
}

/**
 * Fills the gaps in an inheritance from this process. An inheritance from another process is already complete, and must
 * gain nothing from this process, such as its processors.
 */
const completed = (given: Inheritance = {}): Inheritance => {
  if (given.umask !== undefined && given.nice !== undefined && given.limits) return given
  const own = currentInheritance()
  return { ...own, ...given, limits: { ...own.limits, ...given.limits } }
}

/** Fills in this process's folder, environment and inheritance, where the program does not give its own. */
export const fromCaller = <P extends Program & Pick<CreateRequest, "workspaceFolder">>(program: P): P & Caller => ({
  ...program,
  ...(program.workspaceFolder !== undefined && { workspaceFolder: absolute(program.workspaceFolder) }),
  cwd: asNamed(program.cwd),
  baseEnv: program.baseEnv ?? currentEnv(),
  inherit: completed(program.inherit),
})
