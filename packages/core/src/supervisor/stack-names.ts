// Which stack is meant by a name and a folder, where links move and checkouts run side by side.
import { hash } from "node:crypto"
import { existsSync } from "node:fs"
import { basename, dirname, sep } from "node:path"
import type { Info, StackSource } from "../domain/info.ts"
import { printable } from "../text/printable.ts"
import { followed } from "./program.ts"

/** Where a stack that is up came from. */
export interface Origin {
  readonly folder: string
  readonly source?: StackSource | undefined
  /** The name that it asked for; null if that was just its folder's. */
  readonly asked: string | null
}

export const askedName = (name: string, folder: string): string | null => (name === basename(folder) ? null : name)

/** Whether a stack is from this folder, or from a link that leads there now. */
export const isFrom = (folder: string, origin: Omit<Origin, "asked">): boolean =>
  origin.folder === folder || (origin.source !== undefined && followed(origin.source.folder) === folder)

/** The same for a session, of whose stack nothing else may be left. */
export const isSessionFrom = (folder: string, { source, cwd }: Info): boolean =>
  source ? followed(source.folder) === folder : `${cwd}${sep}`.startsWith(`${folder}${sep}`)

/** The names that a stack can have beside others of its name, the plainest first. */
const alternatives = (name: string, folder: string) => {
  const suffixes = [basename(folder), basename(dirname(folder)), hash("sha1", folder).slice(0, 6)]
  const usable = suffixes.filter((suffix) => suffix !== name && suffix !== "")
  return [name, ...usable.map((suffix) => `${name.slice(0, 80)}@${printable(suffix).slice(0, 40)}`)]
}

/** The name that a stack from this folder has already, if it has one. */
export const knownName = (
  name: string,
  folder: string,
  origins: ReadonlyMap<string, Origin>,
  listed: ReadonlyArray<Info>,
): string | undefined =>
  [...origins].find(([, origin]) => origin.asked === askedName(name, folder) && isFrom(folder, origin))?.[0] ??
  alternatives(name, folder).find(
    (each) =>
      !origins.has(each) && listed.some((info) => info.stack === each && info.source && isSessionFrom(folder, info)),
  )

/** The names to try for a new checkout. One that is down keeps its name and its logs, for as long as its folder exists. */
export const freeNames = (name: string, folder: string, listed: ReadonlyArray<Info>): ReadonlyArray<string> =>
  alternatives(name, folder).filter(
    (each) => !listed.some(({ stack, source }) => stack === each && source && existsSync(source.folder)),
  )
