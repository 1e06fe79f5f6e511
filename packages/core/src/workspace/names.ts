// Gives each workspace's folder a name of its own.
import * as Result from "effect/Result"
import { hash } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { defaultWorkspace } from "../domain/info.ts"
import { printable } from "../text/printable.ts"

/** Cuts a part of a workspace's name, which must fit in a file's name at 4 bytes a character. */
const shortened = (text: string, length: number) => Array.from(printable(text)).slice(0, length).join("")

/** The folder's own name, then with more and more of its path, and last with a hash of that. */
const choicesFor = (folder: string) => {
  const name = shortened(basename(folder), 36) || "root"
  const parents = dirname(folder).split("/").filter(Boolean)
  const paths = [1, 2, 3].filter((count) => count <= parents.length).map((count) => parents.slice(-count).join("-"))
  return [name, ...[...paths, hash("sha1", folder).slice(0, 8)].map((suffix) => `${name}@${shortened(suffix, 24)}`)]
}

/**
 * `claims` is a folder with a file for each name, which holds the path that has the name. Through it, a name lasts for as
 * long as its folder does, and is the same in every process of a home. Where it cannot be written, a name lasts as long as
 * this process.
 */
export const makeWorkspaceNames = (claims: string | undefined) => {
  const names = new Map<string, string>()
  const inUse = new Set([defaultWorkspace])
  const attempt = <A>(action: (folder: string) => A) =>
    claims === undefined ? undefined : Result.getOrUndefined(Result.try(() => action(claims)))
  const holderOf = (name: string) => attempt((folder) => readFileSync(join(folder, name), "utf8"))

  const claim = (name: string, workspace: string) => {
    const holder = holderOf(name)
    if (inUse.has(name) || (holder !== undefined && existsSync(holder))) return false
    attempt((folder) => {
      // Never create the home folder itself, whose deletion is what tells the daemon to stop.
      if (!existsSync(folder)) mkdirSync(folder, { mode: 0o700 })
      writeFileSync(join(folder, name), workspace, { mode: 0o600, flag: holder === undefined ? "wx" : "w" })
    })
    // Another process may have been quicker.
    return [workspace, undefined, "", holder].includes(holderOf(name))
  }

  return (workspace: string | null): string => {
    if (workspace === null) return defaultWorkspace
    const known = names.get(workspace)
    if (known !== undefined) return known
    const choices = choicesFor(workspace)
    const name =
      choices.find((each) => !inUse.has(each) && holderOf(each) === workspace) ??
      choices.find((each) => claim(each, workspace)) ??
      choices.at(-1)!
    names.set(workspace, name)
    inUse.add(name)
    return name
  }
}
