// Finds what core needs on disk: the programs that it starts, its scripts for shells, and its native addons. No bundle
// can hold these, so core in somebody's bundle takes them from the copy of core that is installed beside the bundle.
import { realpathSync } from "node:fs"
import { createRequire } from "node:module"
import { version } from "../domain/version.ts"

/** In a CommonJS bundle, `import.meta` is empty. */
const thisFile = import.meta.url ?? __filename

/**
 * Node's resolver follows no link while the process's last `stat` was of a socket or a pipe. A linked package, as in a
 * pnpm workspace, may find its own dependencies only from its real folder.
 */
const resolveReal = (from: NodeJS.Require, specifier: string) => realpathSync.native(from.resolve(specifier))

const findPackage = (): NodeJS.Require => {
  const own = createRequire(thisFile)
  const locate = (specifier: string) => {
    try {
      return resolveReal(own, specifier)
    } catch {
      return undefined
    }
  }
  const entry = locate("#reaper") ? undefined : locate("@ptyard/core")
  if (entry === undefined) return own
  const installed = createRequire(entry)
  return installed("../package.json").version === version ? installed : own
}

let found: NodeJS.Require | undefined

/** The path of one of core's `imports` or dependencies. If that is missing, the error says what to install. */
export const ownFile = (specifier: string): string => {
  try {
    return resolveReal((found ??= findPackage()), specifier)
  } catch {
    throw new Error(
      `cannot find ${specifier}, which a bundle cannot hold: install @ptyard/core ${version} in a node_modules beside or above ${thisFile}`,
    )
  }
}

/** Loads one of core's dependencies that has a native addon. */
export const requireAddon = <Exports>(name: string): Exports => createRequire(thisFile)(ownFile(name))
