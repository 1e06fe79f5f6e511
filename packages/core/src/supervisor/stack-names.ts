// Which stack is meant by a name, a folder and a file, where links move and checkouts run side by side.
import { hash } from "node:crypto"
import { existsSync } from "node:fs"
import { basename, dirname, parse, sep } from "node:path"
import type { Info, StackSource } from "../domain/info.ts"
import { fileNames, realPathOrSelf } from "../process/folders.ts"
import { printable } from "../text/printable.ts"

/** Where a stack that is up came from. */
export interface Origin {
  readonly folder: string
  readonly source?: StackSource | undefined
  /** The name that the stack asked for; null if that was just its folder's name. */
  readonly asked: string | null
}

/** Where a caller's stack is from. Without a `source`, any file of the folder will do. */
export type StackLocation = Omit<Origin, "asked">

export const askedName = (name: string, folder: string): string | null => (name === basename(folder) ? null : name)

/** The name of a stack's own file. It is empty for the files that are found by default, which are versions of one stack. */
const fileOf = (source: StackSource | undefined) => {
  const name = basename(source?.files[0] ?? "")
  return fileNames.includes(name) || name === "package.json" ? "" : name
}

export const isSameFile = (a: StackSource | null | undefined, b: StackSource | null | undefined): boolean =>
  !a || !b || fileOf(a) === fileOf(b)

/** Whether a stack is from this folder, or from a link that leads there now. */
export const isInFolder = (folder: string, origin: StackLocation): boolean =>
  origin.folder === folder || (origin.source !== undefined && realPathOrSelf(origin.source.folder) === folder)

export const isFrom = ({ folder, source }: StackLocation, origin: StackLocation): boolean =>
  isInFolder(folder, origin) && isSameFile(source, origin.source)

/** Like `isFrom`, but judges by a session's info, which may be all that is left of its stack. */
export const isSessionFrom = (location: StackLocation, { source, cwd }: Info): boolean =>
  source
    ? realPathOrSelf(source.folder) === location.folder && isSameFile(location.source, source)
    : `${cwd}${sep}`.startsWith(`${location.folder}${sep}`)

const withSuffixes = (name: string, suffixes: ReadonlyArray<string>) =>
  suffixes
    .filter((suffix) => suffix !== name && suffix !== "")
    .map((suffix) => `${name.slice(0, 80)}@${printable(suffix).slice(0, 40)}`)

const shortHash = (text: string) => hash("sha1", text).slice(0, 6)

/** The names that a stack can have beside those of other checkouts, the plainest first. */
const namesByFolder = (name: string, { folder }: StackLocation) => [
  name,
  ...withSuffixes(name, [basename(folder), basename(dirname(folder)), shortHash(folder)]),
]

/** The names that a stack can take when the stack of another file in its folder has its name. */
const namesByFile = (name: string, { folder, source }: StackLocation) =>
  withSuffixes(name, [parse(fileOf(source)).name || "default", shortHash(`${folder}/${fileOf(source)}`)])

/** The name that the stack at this location has already, if it has one. */
export const knownName = (
  name: string,
  location: StackLocation,
  origins: ReadonlyMap<string, Origin>,
  listed: ReadonlyArray<Info>,
): string | undefined => {
  const asked = askedName(name, location.folder)
  const up = [...origins].flatMap(([each, origin]) => (origin.asked === asked && isFrom(location, origin) ? each : []))
  if (up.length > 0) return up.includes(name) ? name : up[0]
  return [...namesByFolder(name, location), ...namesByFile(name, location)].find(
    (each) =>
      !origins.has(each) && listed.some((info) => info.stack === each && info.source && isSessionFrom(location, info)),
  )
}

/**
 * The names to try for a new stack. A stack that is down keeps its name and its logs, for as long as its folder exists.
 */
export const freeNames = (
  name: string,
  location: StackLocation,
  sideBySide: boolean,
  listed: ReadonlyArray<Info>,
): ReadonlyArray<string> => {
  const isFree = (each: string) =>
    !listed.some(({ stack, source }) => stack === each && source && existsSync(source.folder))
  const isOtherFiles = (each: string) =>
    listed.some(
      (info) =>
        info.stack === each && isSessionFrom({ folder: location.folder }, info) && !isSessionFrom(location, info),
    )
  const usual = sideBySide ? namesByFolder(name, location) : [name]
  if (usual.some(isOtherFiles)) return namesByFile(name, location).filter(isFree)
  return sideBySide ? usual.filter(isFree) : usual
}
