// Which stack is meant by a name, a folder and a file, where links move and checkouts run side by side.
import { hash } from "node:crypto"
import { existsSync } from "node:fs"
import { basename, dirname, parse, sep } from "node:path"
import type { Info, StackSource } from "../domain/info.ts"
import { printable } from "../text/printable.ts"
import { followed } from "./program.ts"

/** The stack files that are looked for in a folder, in this order. */
export const fileNames: ReadonlyArray<string> = [
  "ptyard.yaml",
  "ptyard.yml",
  "process-compose.yaml",
  "process-compose.yml",
  "mprocs.yaml",
  "mprocs.yml",
  "Procfile",
  "Procfile.dev",
]

/** Where a stack that is up came from. */
export interface Origin {
  readonly folder: string
  readonly source?: StackSource | undefined
  /** The name that it asked for; null if that was just its folder's. */
  readonly asked: string | null
}

/** Where a caller's stack is from. Without a `source`, any file of the folder will do. */
export type Site = Omit<Origin, "asked">

export const askedName = (name: string, folder: string): string | null => (name === basename(folder) ? null : name)

/** The name of a stack's own file. It is empty for the files that are found by default, which are versions of one stack. */
const fileOf = (source: StackSource | undefined) => {
  const name = basename(source?.files[0] ?? "")
  return fileNames.includes(name) || name === "package.json" ? "" : name
}

export const isSameFile = (a: StackSource | null | undefined, b: StackSource | null | undefined): boolean =>
  !a || !b || fileOf(a) === fileOf(b)

/** Whether a stack is from this folder, or from a link that leads there now. */
export const isInFolder = (folder: string, origin: Site): boolean =>
  origin.folder === folder || (origin.source !== undefined && followed(origin.source.folder) === folder)

export const isFrom = ({ folder, source }: Site, origin: Site): boolean =>
  isInFolder(folder, origin) && isSameFile(source, origin.source)

/** The same for a session, of whose stack nothing else may be left. */
export const isSessionFrom = (site: Site, { source, cwd }: Info): boolean =>
  source
    ? followed(source.folder) === site.folder && isSameFile(site.source, source)
    : `${cwd}${sep}`.startsWith(`${site.folder}${sep}`)

const withSuffixes = (name: string, suffixes: ReadonlyArray<string>) =>
  suffixes
    .filter((suffix) => suffix !== name && suffix !== "")
    .map((suffix) => `${name.slice(0, 80)}@${printable(suffix).slice(0, 40)}`)

const shortHash = (text: string) => hash("sha1", text).slice(0, 6)

/** The names that a stack can have beside those of other checkouts, the plainest first. */
const namesByFolder = (name: string, { folder }: Site) => [
  name,
  ...withSuffixes(name, [basename(folder), basename(dirname(folder)), shortHash(folder)]),
]

/** The names that it can have beside that of another file in its folder. */
const namesByFile = (name: string, { folder, source }: Site) =>
  withSuffixes(name, [parse(fileOf(source)).name || "default", shortHash(`${folder}/${fileOf(source)}`)])

/** The name that a stack from here has already, if it has one. */
export const knownName = (
  name: string,
  site: Site,
  origins: ReadonlyMap<string, Origin>,
  listed: ReadonlyArray<Info>,
): string | undefined => {
  const asked = askedName(name, site.folder)
  const up = [...origins].flatMap(([each, origin]) => (origin.asked === asked && isFrom(site, origin) ? each : []))
  if (up.length > 0) return up.includes(name) ? name : up[0]
  return [...namesByFolder(name, site), ...namesByFile(name, site)].find(
    (each) =>
      !origins.has(each) && listed.some((info) => info.stack === each && info.source && isSessionFrom(site, info)),
  )
}

/** The names to try for a new stack. One that is down keeps its name and its logs, for as long as its folder exists. */
export const freeNames = (
  name: string,
  site: Site,
  sideBySide: boolean,
  listed: ReadonlyArray<Info>,
): ReadonlyArray<string> => {
  const isFree = (each: string) =>
    !listed.some(({ stack, source }) => stack === each && source && existsSync(source.folder))
  const isOtherFiles = (each: string) =>
    listed.some(
      (info) => info.stack === each && isSessionFrom({ folder: site.folder }, info) && !isSessionFrom(site, info),
    )
  const usual = sideBySide ? namesByFolder(name, site) : [name]
  if (usual.some(isOtherFiles)) return namesByFile(name, site).filter(isFree)
  return sideBySide ? usual.filter(isFree) : usual
}
