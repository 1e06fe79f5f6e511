// A session's exact bytes: from the log as far as the buffer has dropped them, and then from the buffer.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Reader } from "../../buffer/output-buffer.ts"
import { OutputLost, type Unreachable } from "../../domain/errors.ts"
import type { OutputChunk } from "../../domain/output.ts"
import type { OutputRequest } from "../../domain/requests.ts"
import type { SessionLog } from "../../store/session-log.ts"
import type { SessionView } from "../../wait/subject.ts"
import { within } from "./log-range.ts"
import { follow, lossless } from "./streams.ts"

type Chunks = Stream.Stream<OutputChunk, OutputLost | Unreachable>

const lost = ({ info: { id, name } }: SessionView, offset: number) =>
  new OutputLost({
    id,
    offset,
    message:
      `the output of "${name}" before offset ${offset} is no longer kept; ` +
      "with hold: true, a session keeps all for its first reader; with skip: true, a reader begins later",
  })

/** Where the current run began. If that is not known any more, it is where the session began, which is safely too early. */
const startOfRun = ({ buffer, info }: SessionView, log: SessionLog | undefined) => {
  if (buffer.hasRunStart) return Effect.succeed(buffer.runStart)
  if (info.run <= 1 || !log) return Effect.succeed(0)
  return Stream.runFold(
    within(log.read(false), { offsets: true }),
    () => 0,
    (start, record) => (record._tag === "Start" && record.run === info.run ? (record.offset ?? start) : start),
  )
}

const fromLog = (view: SessionView, log: SessionLog | undefined, from: number, to: number): Chunks => {
  if (from >= to) return Stream.empty
  if (!log) return Stream.fail(lost(view, to))
  let reached = from
  return within(log.read(false), { from, to, offsets: true }).pipe(
    Stream.filter((record) => record._tag === "Output" || record._tag === "Gap"),
    Stream.mapEffect((record) => {
      const offset = reached
      if (record._tag === "Gap") return Effect.fail(lost(view, offset + record.bytes))
      reached += record.data.length
      return Effect.succeed({ offset, data: record.data })
    }),
    // A disk that fails can leave the log shorter than the buffer.
    Stream.concat(Stream.suspend(() => (reached < to ? Stream.fail(lost(view, to)) : Stream.empty))),
  )
}

/** Every byte from `from` to the end of the current run. */
export const outputStream = (
  view: SessionView,
  log: SessionLog | undefined,
  { from, skip, passive }: Omit<OutputRequest, "id">,
): Chunks => {
  const { run } = view
  const end = () => run.exit?.offset ?? Infinity
  const start = from === undefined && !skip ? startOfRun(view, log) : Effect.succeed(from ?? view.buffer.runStart)
  const read = (reader: Reader): Chunks => {
    const buffered = reader.place.offset
    const older = Effect.map(start, (first) => fromLog(view, log, Math.max(0, first), Math.min(buffered, end())))
    const hasMore = () => reader.place.offset < Math.min(view.buffer.end, end())
    const take = () => reader.take().flatMap((item) => ("data" in item && item.offset < end() ? item : []))
    const newer = follow(view, hasMore, () => run.exit !== undefined, take)
    return skip ? newer : Stream.concat(Stream.unwrap(older), newer)
  }
  return lossless(view, from ?? view.buffer.runStart, read, passive)
}
