// `stacks/`: what each supervisor knows, for the next daemon. What the files hold is the supervisor's concern.
import { hash } from "node:crypto"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { deleteFolder, entriesOf, messageOf, replaceFile } from "./files.ts"

/** One stack's folder. Nothing here throws: what could not be written is tried again. */
interface StackFiles {
  /**
   * Writes a file, or deletes it if there is no content. Unless `sync` is false, the file is synced, so that a power
   * cut cannot leave it empty.
   */
  save(name: string, content?: string, options?: { readonly sync: boolean }): void
  delete(): void
}

/** A stack's folder as it was found: its files by their names, or why they cannot be read. */
export interface StackFolder {
  readonly path: string
  readonly files: ReadonlyMap<string, string>
  readonly error?: string
}

export interface StackStore {
  /** The key of a stack is its name, and the key of a single supervised session is its id. */
  open(key: string): StackFiles
  load(): Array<StackFolder>
  /** Tries again to write whatever could not be written, and says why some of it still cannot be. */
  retry(): string | undefined
  /** Stops all further writes, so that the daemon's shutdown is not recorded as a stop by the user. */
  freeze(): void
  report(message: string): void
}

/** Turns any name into a file name that every file system accepts. */
export const fileNameOf = (name: string): string => hash("sha1", name).slice(0, 16)

export const openStackStore = (home: string, report: (message: string) => void): StackStore => {
  const root = join(home, "stacks")
  const unwritten = new Map<string, () => void>()
  let lastError: string | undefined
  let isFrozen = false

  const attempt = (path: string, write: () => void) => {
    if (isFrozen) return
    try {
      write()
      unwritten.delete(path)
    } catch (error) {
      if (unwritten.size === 0) report(`cannot write ${path}: ${messageOf(error)}`)
      unwritten.set(path, write)
      lastError = messageOf(error)
    }
  }

  const read = (path: string): StackFolder => {
    try {
      const names = readdirSync(path).filter((name) => !name.endsWith(".new"))
      return { path, files: new Map(names.map((name) => [name, readFileSync(join(path, name), "utf8")])) }
    } catch (error) {
      return { path, files: new Map(), error: messageOf(error) }
    }
  }

  return {
    open: (key) => {
      const folder = join(root, fileNameOf(key))
      return {
        save: (name, content, options) =>
          attempt(join(folder, name), () => {
            // A pending deletion of the folder would delete this file too.
            unwritten.delete(folder)
            if (content === undefined) return rmSync(join(folder, name), { force: true })
            // Never create the home folder itself, whose deletion is what tells the daemon to stop.
            for (const each of [root, folder]) if (!existsSync(each)) mkdirSync(each, { mode: 0o700 })
            replaceFile(join(folder, name), content, options)
          }),
        delete: () => {
          for (const path of unwritten.keys()) if (path.startsWith(folder)) unwritten.delete(path)
          attempt(folder, () => deleteFolder(folder))
        },
      }
    },
    load: () => entriesOf(root).map((name) => read(join(root, name))),
    retry: () => {
      unwritten.forEach((write, path) => attempt(path, write))
      return unwritten.size > 0 ? lastError : undefined
    },
    freeze: () => {
      isFrozen = true
    },
    report,
  }
}
