// Where a stack is: in a folder, or in one around it.
import * as Effect from "effect/Effect"
import { existsSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, relative, resolve } from "node:path"
import { absolute, currentFolder } from "../process/caller.ts"
import { realPathOrSelf, isSharedFolder } from "../supervisor/program.ts"
import { fileNames } from "../supervisor/stack-names.ts"
import { workspacesOf } from "./package-json.ts"

export const stackFileIn = (folder: string): string | undefined =>
  fileNames.map((name) => resolve(folder, name)).find((path) => existsSync(path))

export const hasPackage = (folder: string): boolean => existsSync(join(folder, "package.json"))

/** A path made absolute by way of the links that the caller's shell went through, where that leads to the same place. */
export const asNamed = (path: string): string => {
  const [plain, here] = [absolute(path), currentFolder()]
  const { PWD = "" } = process.env
  if (!PWD.startsWith("/") || PWD === here || realPathOrSelf(PWD) !== here) return plain
  const named = resolve(PWD, path)
  return realPathOrSelf(named) === realPathOrSelf(plain) ? named : plain
}

/**
 * A folder and those around it, up to the top of its checkout. The list stops below a shared folder like /tmp, whose
 * files may be anyone's.
 */
const foldersAround = (folder: string): Array<string> => {
  const outer = dirname(folder)
  const isTop = outer === folder || outer === homedir() || existsSync(join(folder, ".git"))
  return isTop || isSharedFolder(outer) ? [folder] : [folder, ...foldersAround(outer)]
}

/** Whether a folder is in one of several working trees of a repository. */
export const isInWorktree = (folder: string): boolean => {
  const git = join(foldersAround(folder).at(-1) ?? folder, ".git")
  return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, "worktrees")))
}

/**
 * The folder whose stack is meant in the current one: the nearest with a stack file; else the nearest with a
 * package.json, or the root of the workspaces that this is one of; else the current one.
 */
export const enclosing: Effect.Effect<string> = Effect.gen(function* () {
  const here = currentFolder()
  if (here === undefined) return absolute()
  const folders = foldersAround(here)
  const [nearest, ...outer] = folders.filter(hasPackage)
  const isRoot = (folder: string) =>
    Effect.match(workspacesOf(folder), { onSuccess: (all) => all.includes(nearest ?? ""), onFailure: () => false })
  const withFile = folders.find(stackFileIn)
  const root = withFile === undefined ? yield* Effect.findFirst(outer, isRoot) : undefined
  const found = withFile ?? (root?._tag === "Some" ? root.value : nearest)
  return asNamed(relative(here, found ?? "."))
})
