// A process's output as plain lines in a file of the user's choosing.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { appendFileSync, mkdirSync } from "node:fs"
import { appendFile, open, rename, stat } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import { describeGap } from "../client/log-lines.ts"
import { defaultLogLimit } from "../domain/basics.ts"
import type { OutputChunk } from "../domain/output.ts"
import { withUmask } from "../process/spawn-with-limits.ts"
import { makeLineReader } from "../terminal/lines/line-reader.ts"
import type { ProcessSpec } from "./spec.ts"

/** How many full files are kept, as `.1` (the newest) and so on. */
const keptFiles = 3

/** A lock for each log file's path. Processes may share a file, and only one of them must rotate it. */
const locks = new Map<string, Semaphore.Semaphore>()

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
  /** The umask of the caller that brought the process up. */
  readonly umask: number | undefined
  readonly timestamps?: boolean | undefined
  /** The name to put before each line. Replicas share their file, so each has one. */
  readonly label?: string | undefined
}

/** The path of a process's log file, if it has one. */
export const logPathOf = ({ logFile }: ProcessSpec): string | undefined =>
  typeof logFile === "object" ? logFile.path : logFile

/** A `logFile` setting with its path made absolute. */
export const resolveLogFile = (folder: string, logFile: NonNullable<ProcessSpec["logFile"]>) =>
  typeof logFile === "object" ? { ...logFile, path: resolve(folder, logFile.path) } : resolve(folder, logFile)

/** How a process's log file is written, if it has one. */
export const logTargetOf = (spec: ProcessSpec, umask: number | undefined): Target | undefined => {
  const { name, replicaOf, logFile, logLimit: limit = defaultLogLimit } = spec
  const path = logPathOf(spec)
  const timestamps = typeof logFile === "object" && logFile.timestamps
  return path ? { path, limit, umask, timestamps, label: replicaOf === undefined ? undefined : name } : undefined
}

const stampOf = (time: number) => `${new Date(time).toISOString()} `

const create = ({ path, umask }: Target) =>
  withUmask(umask, () => {
    mkdirSync(dirname(path), { recursive: true })
    appendFileSync(path, "")
  })

/** How much output a log file has received. This is saved, so that the next daemon can continue the file. */
export interface LogProgress {
  /** The file has the lines of the session's output before this offset. */
  readonly offset: number
  /** The lines after `offset` were being written, at this position of the file. Some of them may be there. */
  readonly writingAt?: number | undefined
}

/** The file is opened for each batch, so one that was moved or deleted is made again. */
const append = async (target: Target, lines: ReadonlyArray<string>, onBegin: (position: number) => void) => {
  const { path, limit } = target
  const stats = await stat(path).catch(unlessMissing)
  if (stats && !stats.isFile() && !stats.isCharacterDevice()) throw new Error(`${path} is not a file`)
  if (!stats) create(target)
  let [size, text] = [stats?.size ?? 0, ""]
  onBegin(size)
  for (const line of lines) {
    const bytes = Buffer.byteLength(line)
    if (size > 0 && size + bytes > limit && !stats?.isCharacterDevice()) {
      await appendFile(path, text)
      await rotate(path)
      create(target)
      size = 0
      text = ""
    }
    size += bytes
    text += line
  }
  await appendFile(path, text)
}

/** A file's text from a position on. Undefined if it is no plain file, or does not reach that far. */
const textFrom = async (path: string, position: number) => {
  const stats = await stat(path).catch(() => undefined)
  if (!stats?.isFile() || stats.size < position) return undefined
  const file = await open(path)
  try {
    const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(stats.size - position), position })
    return buffer.toString("utf8", 0, bytesRead)
  } finally {
    await file.close()
  }
}

/** What was written from a position on, also if the file has been rotated since. */
const writtenSince = async (path: string, position: number) =>
  (await textFrom(path, position)) ??
  `${(await textFrom(`${path}.1`, position)) ?? ""}${(await textFrom(path, 0)) ?? ""}`

/** Where writing a run's log file starts, and the function that saves its progress for the next daemon. */
export interface LogCheckpoint {
  readonly from: LogProgress
  readonly save: (progress: LogProgress) => void
}

/** The log file of one run. `onStatus` is told when writing fails, and works again. */
export const makeLogFile = (
  target: Target,
  { from, save }: LogCheckpoint,
  onStatus: (failure: string | undefined) => Effect.Effect<void>,
) => {
  const lock = locks.get(target.path) ?? Semaphore.makeUnsafe(1)
  locks.set(target.path, lock)
  const reader = makeLineReader({ keepEnds: true })
  const label = target.label === undefined ? "" : `${target.label} | `
  const stampLength = target.timestamps ? stampOf(0).length : 0
  /** With a prefix, each part of a line that was cut for its length is a line of its own. */
  const withPrefixes = (lines: ReadonlyArray<string>, time: number) => {
    const prefix = (target.timestamps ? stampOf(time) : "") + label
    return prefix === "" ? lines : lines.map((line) => `${prefix}${line}${line.endsWith("\n") ? "" : "\n"}`)
  }
  /** How many bytes of output could not be written. The next successful write notes the gap in the file. */
  let lostBytes = 0
  let failure: string | undefined | null = null
  let [writtenTo, readTo] = [from.offset, from.offset]
  /**
   * The part of an earlier daemon's last batch that reached the file, less the lines that have been read again since.
   */
  let lastBatch: string | undefined

  /** The mark of a restart, until it has been written. */
  let mark: ReadonlyArray<string> | undefined
  const writeMark = async () => {
    if (mark) await append(target, mark, () => {})
    mark = undefined
  }

  const withoutWritten = async (lines: ReadonlyArray<string>) => {
    if (from.writingAt === undefined) return lines
    lastBatch ??= await writtenSince(target.path, from.writingAt)
    for (const [index, line] of lines.entries()) {
      // The earlier daemon gave the line another time.
      if (!lastBatch.startsWith(line.slice(stampLength), stampLength)) {
        lastBatch = ""
        return lines.slice(index)
      }
      lastBatch = lastBatch.slice(line.length)
    }
    return []
  }

  /** Writes the lines that end at the offset `end`. */
  const write = Effect.fnUntraced(function* (lines: ReadonlyArray<string>, end: number) {
    if (lines.length === 0) return
    const time = yield* Clock.currentTimeMillis
    const attempt = async () => {
      await writeMark()
      const all = lostBytes > 0 ? [`[${describeGap(lostBytes)}]\n`, ...lines] : lines
      const unwritten = await withoutWritten(withPrefixes(all, time))
      if (unwritten.length === 0) return
      const isWhole = unwritten.length >= lines.length
      await append(target, unwritten, (writingAt) => {
        if (isWhole) save({ offset: writtenTo, writingAt })
      })
      save({ offset: end })
    }
    const failureOf = () =>
      attempt().then(
        () => undefined,
        (error: Error) => error.message,
      )
    const outcome = yield* lock.withPermit(Effect.uninterruptible(Effect.promise(failureOf)))
    lostBytes = outcome === undefined ? 0 : lostBytes + end - writtenTo
    writtenTo = end
    if (outcome === failure) return
    failure = outcome
    yield* onStatus(failure)
  })

  return {
    /** Writes the line that `logs` shows between two runs. If that fails, the run's first output tries again. */
    markRestart: Effect.flatMap(Clock.currentTimeMillis, (time) => {
      mark = withPrefixes(["── restarted ──\n"], time)
      return lock.withPermit(Effect.uninterruptible(Effect.ignore(Effect.tryPromise(writeMark))))
    }),
    add: (chunks: ReadonlyArray<OutputChunk>) => {
      let linesEnd = writtenTo
      const lines = chunks.flatMap(({ offset, data }) => {
        const skipped = Math.max(0, from.offset - offset)
        if (skipped >= data.length) return []
        // A run's first output follows that of the runs before it.
        if (readTo === from.offset) {
          writtenTo = offset + skipped
          linesEnd = writtenTo
        }
        readTo = offset + data.length
        if (data.includes(10, skipped)) linesEnd = offset + data.lastIndexOf(10) + 1
        return reader.push(data.subarray(skipped))
      })
      return write(lines, linesEnd)
    },
    /** Writes the last line, if the output did not end with a newline. */
    close: Effect.suspend(() =>
      write(
        [reader.flush() ?? []].flat().map((line) => `${line}\n`),
        readTo,
      ),
    ),
  }
}
