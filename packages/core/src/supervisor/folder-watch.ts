// Watches trees of files with one of the system's watches for each folder. chokidar, and Node's own recursive watch on
// Linux, take one for each file too, which a large project runs out of.
import { type FSWatcher, type Stats, watch } from "node:fs"
import { lstat, readdir, realpath, stat } from "node:fs/promises"
import { join } from "node:path"

interface Handlers {
  readonly ignores: (path: string) => boolean
  /** A file was made, changed or deleted. */
  readonly onChange: (path: string) => void
  /** All the files that were there at the start have been found. */
  readonly onReady: () => void
  /** Reports a failure to watch. It is called at most once. */
  readonly onError: (error: Error) => void
}

/** What changes when a file is written or replaced. */
export type FileStamp = Pick<Stats, "mtimeMs" | "size" | "ino">

/** A folder that is watched, or a link to a file, whose changes its folder does not see. */
interface Watched {
  readonly watcher: FSWatcher
  readonly real: string
  readonly files: Map<string, FileStamp>
}

/** The errors of a path that has gone meanwhile, or is not ours to read. */
const harmlessCodes = ["ENOENT", "ENOTDIR", "ELOOP", "EACCES", "EPERM"]

/** Begins to watch, until `close`. */
export const watchFolders = (roots: ReadonlyArray<string>, { ignores, onChange, onReady, onError }: Handlers) => {
  const watched = new Map<string, Watched>()
  // A large tree takes a while to go through, and a file that is saved meanwhile is a change too.
  const began = Date.now() + 1
  let closed = false
  let hasReportedError = false
  /** Events are looked into one at a time, so that a folder's deletion and its return are seen in that order. */
  let queue = Promise.resolve()

  const reportError = (error: NodeJS.ErrnoException) => {
    if (harmlessCodes.includes(error.code ?? "") || hasReportedError) return
    hasReportedError = true
    onError(error)
  }
  const enqueue = (work: () => Promise<void>) => {
    queue = queue.then(work).catch(reportError)
  }

  const open = (path: string, real: string, onEvent: (name: string) => void) => {
    watched.get(path)?.watcher.close()
    const files = new Map<string, FileStamp>()
    const watcher = watch(path, (_, name) => {
      if (name) onEvent(name)
    }).on("error", reportError)
    watched.set(path, { real, files, watcher })
    return files
  }

  /** Stops watching all at and under a path. Its files are gone with it. */
  const drop = (path: string) => {
    if (!watched.has(path)) return
    for (const [each, { watcher, files }] of watched) {
      if (each !== path && !each.startsWith(`${path}/`)) continue
      watcher.close()
      watched.delete(each)
      for (const file of files.keys()) onChange(file)
    }
  }

  const add = async (path: string, isNew: boolean, siblings?: Watched["files"], isLink = false): Promise<void> => {
    const stats = await stat(path)
    const real = stats.isDirectory() || isLink ? await realpath(path) : path
    if (closed) return
    if (!stats.isDirectory()) {
      siblings?.set(path, { mtimeMs: stats.mtimeMs, size: stats.size, ino: stats.ino })
      if (isNew || (stats.mtimeMs >= began && stats.mtimeMs <= Date.now() + 1)) onChange(path)
      if (isLink) open(path, real, () => enqueue(() => add(path, true, siblings, true)))
      return
    }
    // A link to an enclosing folder would make the walk endless.
    if (real !== path && [...watched].some(([outer, each]) => each.real === real && path.startsWith(`${outer}/`)))
      return
    const files = open(path, real, (name) => {
      const entry = join(path, name)
      if (!ignores(entry)) enqueue(() => rescan(entry, files))
    })
    const entries = (await readdir(path, { withFileTypes: true })).filter(({ name }) => !ignores(join(path, name)))
    await Promise.all(
      entries.map((entry) => add(join(path, entry.name), isNew, files, entry.isSymbolicLink()).catch(reportError)),
    )
  }

  const rescan = async (path: string, siblings: Watched["files"]) => {
    if (siblings.delete(path)) onChange(path)
    // A folder that was deleted and made again may have its old inode, so a folder is always watched anew.
    drop(path)
    await add(path, true, siblings, (await lstat(path)).isSymbolicLink())
  }

  for (const root of roots) enqueue(() => add(root, false))
  enqueue(async () => onReady())
  return {
    files: () => [...watched.values()].flatMap(({ files }) => [...files]),
    close: (): void => {
      closed = true
      for (const { watcher } of watched.values()) watcher.close()
    },
  }
}
