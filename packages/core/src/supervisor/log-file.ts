// A process's output as plain lines in a file of the user's choosing.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { appendFileSync, mkdirSync } from "node:fs"
import { appendFile, rename, stat } from "node:fs/promises"
import { dirname } from "node:path"
import { describeGap } from "../client/log-lines.ts"
import type { OutputChunk } from "../domain/output.ts"
import { withUmask } from "../process/bequest.ts"
import { makeLineReader } from "../terminal/lines/line-reader.ts"

/** How many full files are kept, as `.1` (the newest) and so on. */
const keptFiles = 3

/** Processes that share a file take turns, so that only one rotates it. */
const turns = new Map<string, Semaphore.Semaphore>()

/** Whether a path is a log file, or one of its rotated copies. */
export const isLogOf = (logFile: string, path: string): boolean =>
  path === logFile || path.replace(/\.\d+$/, "") === logFile

const unlessMissing = (error: NodeJS.ErrnoException) => {
  if (error.code !== "ENOENT") throw error
}

const rotate = async (path: string) => {
  for (let number = keptFiles; number > 0; number--)
    await rename(number > 1 ? `${path}.${number - 1}` : path, `${path}.${number}`).catch(unlessMissing)
}

interface Target {
  readonly path: string
  readonly limit: number
  /** That of whoever brought the process up. */
  readonly umask: number | undefined
}

const create = ({ path, umask }: Target) =>
  withUmask(umask, () => {
    mkdirSync(dirname(path), { recursive: true })
    appendFileSync(path, "")
  })

/** The file is opened for each batch, so one that was moved or deleted is made again. */
const append = async (target: Target, lines: ReadonlyArray<string>) => {
  const { path, limit } = target
  const stats = await stat(path).catch(unlessMissing)
  if (stats && !stats.isFile() && !stats.isCharacterDevice()) throw new Error(`${path} is not a file`)
  if (!stats) create(target)
  let [size, text] = [stats?.size ?? 0, ""]
  for (const line of lines) {
    const bytes = Buffer.byteLength(line)
    if (size > 0 && size + bytes > limit && !stats?.isCharacterDevice()) {
      await appendFile(path, text)
      await rotate(path)
      create(target)
      ;[size, text] = [0, ""]
    }
    size += bytes
    text += line
  }
  await appendFile(path, text)
}

/** The log file of one run. `onStatus` is told when writing fails, and works again. */
export const makeLogFile = (target: Target, onStatus: (failure: string | undefined) => Effect.Effect<void>) => {
  const turn = turns.get(target.path) ?? Semaphore.makeUnsafe(1)
  turns.set(target.path, turn)
  const reader = makeLineReader({ keepEnds: true })
  /** The output that could not be written, which the file then says. */
  let lostBytes = 0
  let failure: string | undefined | null = null

  const write = Effect.fnUntraced(function* (lines: ReadonlyArray<string>, bytes: number) {
    if (lines.length === 0) return
    const all = lostBytes > 0 ? [`[${describeGap(lostBytes)}]\n`, ...lines] : lines
    const attempt = () =>
      append(target, all).then(
        () => undefined,
        (error: Error) => error.message,
      )
    const now = yield* turn.withPermit(Effect.uninterruptible(Effect.promise(attempt)))
    lostBytes = now === undefined ? 0 : lostBytes + bytes
    if (now !== failure) yield* onStatus((failure = now))
  })

  return {
    add: (chunks: ReadonlyArray<OutputChunk>) =>
      write(
        chunks.flatMap(({ data }) => reader.push(data)),
        chunks.reduce((sum, { data }) => sum + data.length, 0),
      ),
    /** Writes the last line, if it has no end. */
    close: Effect.suspend(() =>
      write(
        [reader.flush() ?? []].flat().map((line) => `${line}\n`),
        0,
      ),
    ),
  }
}
