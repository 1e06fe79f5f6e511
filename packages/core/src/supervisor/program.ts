// What a process runs, worked out anew for each run.
import { existsSync } from "node:fs"
import { delimiter, dirname, join, relative, resolve } from "node:path"
import { isSharedFolder, isWithin, realPathOrSelf } from "../process/folders.ts"
import type { FilledUpRequest } from "./api.ts"
import type { ProcessSpec } from "./spec.ts"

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
