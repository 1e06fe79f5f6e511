import { readFileSync, renameSync, writeFileSync } from "node:fs"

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
