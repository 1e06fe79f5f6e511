// Where a stack is: in a folder, or in one around it.
import * as Effect from "effect/Effect"
import { existsSync, statSync } from "node:fs"
import { basename, join, relative, resolve } from "node:path"
import { absolute, asNamed, currentFolder } from "../process/caller.ts"
import { fileNames, foldersAround, realPathOrSelf } from "../process/folders.ts"
import { workspacesOf } from "./package-json.ts"
import { configuredFiles, hasPcEnv } from "./process-compose-settings.ts"
import type { Source } from "./source.ts"

const usualFilesIn = (folder: string) =>
  fileNames.map((name) => resolve(folder, name)).filter((path) => existsSync(path))

/** Whether a file has ptyard's own name. */
export const isOwnFile = (path: string): boolean => /^ptyard\.ya?ml$/.test(basename(path))

/** The stack files of a folder, the one to take first. The file that `PC_CONFIG_FILES` names yields only to ptyard's own. */
export const stackFilesIn = Effect.fnUntraced(function* (folder: string, env: Source["env"]) {
  const usual = usualFilesIn(folder)
  if (usual.some(isOwnFile)) return usual.filter(isOwnFile)
  const configured = yield* configuredFiles(folder, env)
  return configured.length === 0
    ? usual
    : [...configured.slice(0, 1), ...usual.filter((path) => !configured.includes(path))]
})

export const hasPackage = (folder: string): boolean => existsSync(join(folder, "package.json"))

/** Whether a folder is in one of several working trees of a repository. */
export const isInWorktree = (folder: string): boolean => {
  const git = join(foldersAround(folder).at(-1) ?? folder, ".git")
  return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, "worktrees")))
}

/**
 * The folder whose stack is meant in this one: the nearest with a stack file; else the nearest with a package.json, or
 * the root of the workspaces that this is one of; else this one.
 */
export const enclosingOf = Effect.fnUntraced(function* (folder: string): Effect.fn.Return<string> {
  const folders = foldersAround(folder)
  const [nearest, ...outer] = folders.filter(hasPackage)
  const isRoot = (each: string) =>
    Effect.match(workspacesOf(each), { onSuccess: (all) => all.includes(nearest ?? ""), onFailure: () => false })
  const withFile = folders.find((each) => usualFilesIn(each).length > 0 || hasPcEnv(each))
  const root = withFile === undefined ? yield* Effect.findFirst(outer, isRoot) : undefined
  return withFile ?? (root?._tag === "Some" ? root.value : nearest) ?? folder
})

/** The folder whose stack is meant at a path. If that is the path itself, it keeps its links. */
export const enclosingAt = (path: string): Effect.Effect<string> =>
  Effect.suspend(() => {
    const real = realPathOrSelf(path)
    return Effect.map(enclosingOf(real), (found) => (found === real ? path : found))
  })

/** The folder whose stack is meant in the current folder, by way of the links that the caller's shell went through. */
export const enclosing: Effect.Effect<string> = Effect.suspend(() => {
  const here = currentFolder()
  if (here === undefined) return Effect.succeed(absolute())
  return Effect.map(enclosingOf(here), (found) => asNamed(relative(here, found)))
})
