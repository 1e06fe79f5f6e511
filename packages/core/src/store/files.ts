import { existsSync, readdirSync, readFileSync, renameSync, rm, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"

export const messageOf = (error: unknown): string =>
  (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ")

/**
 * Replaces a file, so that a killed process leaves the old content or the new. With `sync`, so does a power cut, at the
 * price of a wait for the disk.
 */
export const replaceFile = (path: string, content: string | Uint8Array, { sync = true } = {}): void => {
  writeFileSync(`${path}.new`, content, { mode: 0o600, flush: sync })
  renameSync(`${path}.new`, path)
}

export const readIfThere = (path: string): Buffer | undefined => {
  try {
    return readFileSync(path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined
    throw error
  }
}

const deletedSuffix = ".deleted"

/** Deletes a folder, so that a killed process leaves all of it, or else a remainder that `entriesOf` clears away. */
export const deleteFolder = (path: string): void => {
  const remainder = path + deletedSuffix
  rmSync(remainder, { recursive: true, force: true })
  if (!existsSync(path)) return
  renameSync(path, remainder)
  rmSync(remainder, { recursive: true })
}

/** The names in a folder, which may be missing. What an interrupted `deleteFolder` has left there is left out, and deleted. */
export const entriesOf = (folder: string): Array<string> => {
  const names = existsSync(folder) ? readdirSync(folder) : []
  for (const name of names.filter((name) => name.endsWith(deletedSuffix)))
    rm(join(folder, name), { recursive: true, force: true }, () => {})
  return names.filter((name) => !name.endsWith(deletedSuffix))
}
