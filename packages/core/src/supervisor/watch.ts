import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { hash } from "node:crypto"
import { existsSync } from "node:fs"
import { dirname, relative, resolve } from "node:path"
import picomatch from "picomatch"
import { isWithin } from "../process/folders.ts"
import { type FileStamp, watchFolders } from "./folder-watch.ts"

/** A save or a checkout touches files for a while. The restart comes once they have been quiet for this long. */
const debounceMillis = 200

/** Version control, installed packages, and what editors leave beside a file. */
const noise = /(^|\/)(\.git|node_modules|__pycache__)(\/|$)|(\.sw[a-p]|~|(^|\/)(4913|\.#[^/]*|\.DS_Store))$/

/** Where to watch from to see `root` come and go, as a build's output folder does. */
const watchRoot = (cwd: string, root: string): string => {
  if (isWithin(cwd, root)) return cwd
  return existsSync(dirname(root)) ? dirname(root) : watchRoot(cwd, dirname(root))
}

/** Which files some patterns select. One that starts with `!` takes files out again. */
const selection = (cwd: string, patterns: ReadonlyArray<string>) => {
  const parts = patterns.map((pattern) => {
    const { base, glob, negated } = picomatch.scan(pattern, { unescape: true })
    const root = resolve(cwd, base)
    const matches = glob === "" ? () => true : picomatch([glob, `${glob}/**`], { dot: true })
    return { root, negated, has: (path: string) => isWithin(root, path) && matches(relative(root, path)) }
  })
  const wanted = parts.filter(({ negated }) => !negated)
  const matters = (path: string) =>
    wanted.some(({ root }) => isWithin(path, root) || (isWithin(root, path) && !noise.test(relative(root, path))))
  return {
    roots: [...new Set(wanted.map(({ root }) => watchRoot(cwd, root)))],
    ignores: (path: string) => !matters(path) || parts.some(({ negated, has }) => negated && has(path)),
    selects: (path: string) => wanted.some(({ has }) => has(path)),
  }
}

/** What an earlier daemon knew of the files: their hash if it had saved one, and when the last run began. */
export interface EarlierFiles {
  readonly hash: string | undefined
  readonly startedAt: number | null
}

/** The files as they are now. `changed` is the last that changed, relative to `cwd`; undefined if none has. */
interface FilesSeen {
  /** Why some of the files are not watched. */
  readonly failure: string | undefined
  readonly hash: string
  readonly changed: string | undefined
}

type Files = ReadonlyArray<readonly [string, FileStamp]>

const hashOfFiles = (files: Files) => {
  const lines = files.map(([path, { mtimeMs, size, ino }]) => `${path} ${mtimeMs} ${size} ${ino}`)
  return hash("sha1", lines.sort().join("\0"))
}

const hasChangedSince = ({ hash: saved, startedAt }: EarlierFiles, files: Files) =>
  saved === undefined
    ? files.some(([, { mtimeMs }]) => mtimeMs > (startedAt ?? Infinity) && mtimeMs <= Date.now())
    : saved !== hashOfFiles(files)

/**
 * Watches files, folders and globs. It emits once it has found them all, and after each burst of changes. A difference
 * from `earlier` is a change too. `isLeftOut` is asked at each change, with the whole path.
 */
export const fileChanges = (
  cwd: string,
  patterns: ReadonlyArray<string>,
  isLeftOut: (path: string) => boolean,
  earlier?: EarlierFiles,
): Stream.Stream<FilesSeen> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const { roots, ignores, selects } = selection(cwd, patterns)
      const counts = (path: string) => selects(path) && !isLeftOut(path)
      const files = (): Files => watch.files().filter(([path]) => counts(path))
      const changes = yield* Queue.sliding<string>(1)
      const ready = yield* Deferred.make<void>()
      const onChange = (path: string) => {
        if (counts(path)) Queue.offerUnsafe(changes, relative(cwd, path))
      }
      const onReady = () => Deferred.doneUnsafe(ready, Effect.void)
      // Why some files cannot be watched, such as the system's limit on watches. The files already watched stay
      // watched.
      let failure: string | undefined
      const onError = (error: Error) => {
        failure = error.message
      }
      const watch = yield* Effect.acquireRelease(
        Effect.sync(() => watchFolders(roots, { ignores, onChange, onReady, onError })),
        ({ close }) => Effect.sync(close),
      )
      yield* Deferred.await(ready)
      if (earlier && hasChangedSince(earlier, files())) Queue.offerUnsafe(changes, "a watched file")
      // The hash of files whose change has yet to be acted on would hide that change from the next daemon.
      const first = (yield* Queue.size(changes)) > 0 ? Stream.empty : Stream.succeed(undefined)
      return Stream.concat(first, Stream.debounce(Stream.fromQueue(changes), debounceMillis)).pipe(
        Stream.map((changed) => ({ hash: hashOfFiles(files()), changed, failure })),
      )
    }),
  )
