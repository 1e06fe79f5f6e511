// The service's file. Only one that ptyard wrote is ever replaced or removed.
import * as Effect from "effect/Effect"
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import type { Finished } from "../finished.ts"
import { failure } from "./manager.ts"

/**
 * The comment that identifies a service file as ptyard's. Never change it: later versions must recognize the files of
 * earlier versions.
 */
export const ownershipComment = "Written by `ptyard daemon install`, which replaces any changes."

const attempt = <A>(what: string, action: () => A) =>
  Effect.try({ try: action, catch: (error) => failure(`${what}: ${(error as Error).message}`) })

/**
 * The text of ptyard's service file; undefined if there is no file. It fails for a file that ptyard did not write, such
 * as a masked unit's link.
 */
export const readOwnFile = Effect.fnUntraced(function* (path: string): Effect.fn.Return<string | undefined, Finished> {
  const stats = yield* attempt(`cannot read ${path}`, () => lstatSync(path, { throwIfNoEntry: false }))
  if (!stats) return undefined
  const text = stats.isFile() ? yield* attempt(`cannot read ${path}`, () => readFileSync(path, "utf8")) : ""
  if (text.includes(ownershipComment)) return text
  return yield* failure(`ptyard did not write ${path}, so it leaves it alone; move it away first`)
})

/**
 * Replaces the file atomically. launchd refuses a file that other users may write, so the mode is not left to the
 * umask.
 */
export const writeFile = (path: string, text: string): Effect.Effect<void, Finished> =>
  attempt(`cannot write ${path}`, () => {
    mkdirSync(dirname(path), { recursive: true })
    const draft = `${path}.${process.pid}.tmp`
    try {
      writeFileSync(draft, text, { mode: 0o644 })
      renameSync(draft, path)
    } finally {
      rmSync(draft, { force: true })
    }
  })

export const removeFile = (path: string): Effect.Effect<void, Finished> =>
  attempt(`cannot remove ${path}`, () => rmSync(path, { force: true }))
