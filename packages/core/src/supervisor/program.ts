// What a process runs, worked out anew for each run.
import * as Result from "effect/Result"
import { existsSync, realpathSync, statSync } from "node:fs"
import { delimiter, dirname, join, relative, resolve } from "node:path"
import type { FilledUpRequest } from "./api.ts"
import type { ProcessSpec } from "./spec.ts"

/** A path with its symbolic links resolved, or unchanged if it cannot be resolved. */
export const realPathOrSelf = (path: string): string =>
  Result.getOrElse(
    Result.try(() => realpathSync(path)),
    () => path,
  )

const stickyBit = 0o1000

/** Whether a folder is one that all users share, like /tmp, so that what it holds may be anyone's. */
export const isSharedFolder = (folder: string): boolean => (statSync(folder).mode & stickyBit) !== 0

/** Whether a path is a folder, or is under it. */
export const isWithin = (folder: string, path: string): boolean => relative(folder, path).split("/")[0] !== ".."

/** The folders of commands that npm puts on PATH for a script in `folder`, but for any in a folder like /tmp. */
export const packageBins = (folder: string): Array<string> => {
  const bin = join(folder, "node_modules/.bin")
  const here = existsSync(bin) && !isSharedFolder(folder) ? [bin] : []
  return dirname(folder) === folder ? here : [...here, ...packageBins(dirname(folder))]
}

/** A folder within the stack's is found by way of the path that the stack was brought up from, which may be a link. */
const folderOf = ({ cwd = "." }: ProcessSpec, { stack, source }: FilledUpRequest) => {
  const folder = resolve(stack.folder, cwd)
  return source && isWithin(stack.folder, folder)
    ? resolve(realPathOrSelf(source.folder), relative(stack.folder, folder))
    : folder
}

export const programOf = (spec: ProcessSpec, order: FilledUpRequest) => {
  const { command, args, env, unsetEnv = [] } = spec
  const cwd = folderOf(spec, order)
  const baseEnv = Object.fromEntries(Object.entries(order.baseEnv).filter(([name]) => !unsetEnv.includes(name)))
  const bins = packageBins(cwd)
  const program = { command, args, cwd, baseEnv, env, inherit: order.inherit }
  if (bins.length === 0) return program
  // A PATH that the process sets for itself comes first.
  const path = env?.PATH === undefined ? [...bins, baseEnv.PATH ?? "/usr/bin:/bin"] : [env.PATH, ...bins]
  return { ...program, env: { ...env, PATH: path.join(delimiter) } }
}
