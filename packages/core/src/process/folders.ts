// The folders around a folder: which checkout or stack it is in. All this reads files, and runs no git.
import * as Result from "effect/Result"
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, relative, resolve } from "node:path"

const attempt = <A>(action: () => A): A | undefined => Result.getOrUndefined(Result.try(action))

/** A path without links. One that cannot be followed is given back as it is. */
export const realPathOrSelf = (path: string): string => attempt(() => realpathSync.native(path)) ?? path

/** Whether a path leads to a folder. False too if the path cannot be followed. */
export const isFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) === true

const stickyBit = 0o1000

/** Whether anyone may put files in a folder, as in /tmp. */
export const isSharedFolder = (folder: string): boolean =>
  ((attempt(() => statSync(folder).mode) ?? 0) & stickyBit) !== 0

/** Whether a path is a folder, or is under it. */
export const isWithin = (folder: string, path: string): boolean => relative(folder, path).split("/")[0] !== ".."

/** The stack files that are looked for in a folder, in this order. */
export const fileNames: ReadonlyArray<string> = [
  "ptyard.yaml",
  "ptyard.yml",
  "process-compose.yml",
  "process-compose.yaml",
  "mprocs.yaml",
  "mprocs.yml",
  "Procfile",
  "Procfile.dev",
]

export const stackFileIn = (folder: string): string | undefined =>
  fileNames.map((name) => resolve(folder, name)).find((path) => existsSync(path))

/**
 * A folder and those around it, up to the top of its checkout. The list stops below a shared folder like /tmp, whose
 * files may be anyone's.
 */
export const foldersAround = (folder: string): Array<string> => {
  const outer = dirname(folder)
  const isTop = outer === folder || outer === homedir() || existsSync(join(folder, ".git"))
  return isTop || isSharedFolder(outer) ? [folder] : [folder, ...foldersAround(outer)]
}

const firstLineOf = (path: string) => attempt(() => readFileSync(path, "utf8").split("\n", 1).join().trim())

/** A checkout's own git folder. In a worktree or a submodule, `.git` is a file that names it. */
const gitFolderOf = (checkout: string) => {
  const path = join(checkout, ".git")
  if (!existsSync(path)) return undefined
  const named = /^gitdir: (.+)$/.exec(firstLineOf(path) ?? "")?.[1]
  return named === undefined ? path : resolve(checkout, named)
}

/** Where a workspace is. */
export interface WorkspaceLocation {
  /** The top of the checkout, or else the folder of the stack file. Null for the default workspace. */
  readonly workspaceFolder: string | null
  /** The git folder that all worktrees of its repository share. */
  readonly repository?: string
}

/** The workspace that a folder is in. */
export const locateWorkspace = (folder: string): WorkspaceLocation => {
  const around = foldersAround(realPathOrSelf(folder))
  const top = around.at(-1) ?? folder
  const git = gitFolderOf(top)
  if (git === undefined) return { workspaceFolder: around.find(stackFileIn) ?? null }
  return { workspaceFolder: top, repository: realPathOrSelf(resolve(git, firstLineOf(join(git, "commondir")) ?? ".")) }
}

/** A checkout's branch, or the start of its commit's hash if it is on none. Null for any other folder. */
export const branchOf = (checkout: string): string | null => {
  const git = gitFolderOf(checkout)
  const head = (git && firstLineOf(join(git, "HEAD"))) ?? ""
  // With the reftable format, HEAD always names the branch `.invalid`.
  return /^ref: refs\/heads\/(?!\.invalid$)(.+)$/.exec(head)?.[1] ?? /^[\da-f]{7}(?=[\da-f]+$)/.exec(head)?.[0] ?? null
}
