import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { existsSync } from "node:fs"
import { dirname, relative, resolve } from "node:path"
import picomatch from "picomatch"
import { watchFolders } from "./folder-watch.ts"
import { isWithin } from "./program.ts"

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

/**
 * After each burst of changes to these files, folders and globs: the last path that changed, relative to `cwd`.
 * `isLeftOut` is asked at each change, with the whole path.
 */
export const fileChanges = (
  cwd: string,
  patterns: ReadonlyArray<string>,
  isLeftOut: (path: string) => boolean,
): Stream.Stream<string> =>
  Stream.callback<string>(
    (queue) => {
      const { roots, ignores, selects } = selection(cwd, patterns)
      const onChange = (path: string) =>
        void (selects(path) && !isLeftOut(path) && Queue.offerUnsafe(queue, relative(cwd, path)))
      // Such as the system's limit on watches. What is already watched stays so.
      const onError = (error: unknown) => void Effect.runFork(Effect.logWarning(`cannot watch all of ${cwd}: ${error}`))
      return Effect.acquireRelease(
        Effect.sync(() => watchFolders(roots, { ignores, onChange, onError })),
        (close) => Effect.sync(close),
      )
    },
    { bufferSize: 1, strategy: "sliding" },
  ).pipe(Stream.debounce(debounceMillis))
