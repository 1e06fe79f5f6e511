import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { chunkBytes } from "../../buffer/byte-ring.ts"
import type { BufferView } from "../../buffer/output-buffer.ts"
import { isOver } from "../../domain/info.ts"
import type { AttachMessage } from "../../domain/output.ts"
import type { AttachRequest } from "../../domain/requests.ts"
import { monotonicMs } from "../../runtime/monotonic.ts"
import { makeQueryFilter } from "../../terminal/viewer/query-filter.ts"
import type { SessionView } from "../../wait/subject.ts"
import { follow } from "./streams.ts"

/** A terminal is not sent more than this in a second. Nobody reads so fast, and few terminals keep so much. */
const maxBytesPerSecond = 8 * 1024 * 1024

/** A flood counts as going on while the program prints `bytes` in each `millis`, which is 4 MB/s. */
const flood = { bytes: 64 * 1024, millis: 16 }

/** Shows a gap in a terminal's history, and scrolls what came before the gap out of the next snapshot's way. */
const gapBanner = (rows: number): AttachMessage => ({
  _tag: "Output",
  data: Buffer.from(`\r\n\x1b[0;2m── output skipped; see the log ──\x1b[0m\r${"\n".repeat(rows)}`),
})

const inChunks = (data: Uint8Array) =>
  Array.from({ length: Math.ceil(data.length / chunkBytes) }, (_, index) =>
    data.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  )

/** The first offset of the buffer that is not inside a UTF-8 character. */
const characterStart = (buffer: BufferView) => {
  const { start } = buffer
  const isInside = (at: number) => start > 0 && ((buffer.read(at)[0] ?? 0) & 0xc0) === 0x80
  return [0, 1, 2].map((skip) => start + skip).find((at) => !isInside(at)) ?? start + 3
}

/** An attached viewer, which never slows the program. Read it once, by `stream` or by `watch`. */
export const makeViewer = (view: SessionView, { replay, history, from }: AttachRequest) => {
  const { buffer } = view
  let reader = buffer.reader(Math.min(Math.max(characterStart(buffer), from ?? 0), buffer.end))
  let liveAt = from === undefined ? undefined : buffer.end
  let filter = makeQueryFilter()
  const visible = (data: Uint8Array) =>
    inChunks(filter.push(data)).map((data): AttachMessage => ({ _tag: "Output", data }))

  const snapshot = (gap: boolean, bytes?: Uint8Array): Array<AttachMessage> => {
    const { cols, rows, status, exitCode, signal, run } = view.info
    reader = buffer.reader()
    filter = makeQueryFilter()
    // After a gap the viewer has history of its own, which the snapshot's would repeat.
    const depth = gap ? 0 : history
    const data = filter.push(bytes ?? view.screen.snapshot(depth === undefined ? {} : { history: depth }))
    const exit = status === "exited" ? [{ _tag: "Exit", exitCode, signal } as const] : []
    return [{ _tag: "Snapshot", data, cols, rows, gap, run }, ...exit]
  }

  /** An empty message that tells a viewer who gave `from` how far it has come. */
  const progress = (fields: { reached: number } | { live: true }): Array<AttachMessage> =>
    from === undefined ? [] : [{ _tag: "Output", data: new Uint8Array(), ...fields }]
  const reached = (offset: number) => (filter.isBetween() ? progress({ reached: offset }) : [])
  const caughtUp = () => {
    if (liveAt === undefined || reader.place.offset < liveAt) return []
    liveAt = undefined
    return progress({ live: true })
  }

  const first = replay === "buffer" ? [...reached(reader.place.offset), ...caughtUp()] : snapshot(false)
  const hasMore = () => first.length > 0 || reader.hasMore()
  const isOverrun = () => reader.place.offset < buffer.oldest
  const isDone = () => isOver(view.info)

  const take = (): Array<AttachMessage> => {
    if (first.length > 0) return first.splice(0)
    if (isOverrun()) return snapshot(true)
    const messages = reader.take().flatMap((item): Array<AttachMessage> => {
      if ("data" in item) return [...visible(item.data), ...reached(item.offset + item.data.length)]
      const { record } = item
      if (item.restartBanner && record._tag === "Start")
        return [{ _tag: "Output", data: filter.push(item.restartBanner), run: record.run }]
      return item.status ? [{ _tag: "Exit", ...item.status }] : []
    })
    return [...messages, ...caughtUp()]
  }

  /** As `TerminalLink.watch`. Each message is shown within the actor's turn, so an echo need not wait for a fiber. */
  const watch = Effect.fnUntraced(function* (show: (message: AttachMessage) => Effect.Effect<void> | void) {
    const clock = yield* Clock.Clock
    const showEach = (messages: ReadonlyArray<AttachMessage>) => messages.map(show).at(-1)
    let second = { end: -Infinity, offset: 0 }
    const isFlooded = () => {
      const [now, { offset }] = [monotonicMs(clock), reader.place]
      if (now >= second.end) second = { end: now + 1000, offset }
      return isOverrun() || offset - second.offset >= maxBytesPerSecond
    }

    /** Shows only screens, until the flood eases or someone types. So no queue stands before the answer to a Ctrl-C. */
    const skipFlood = Effect.gen(function* () {
      const { inputs } = view.run.typed
      const hasTyped = () => view.run.typed.inputs !== inputs
      let hasSkipped = false
      const skip = (bytes?: Uint8Array) => {
        const banner = hasSkipped || view.screen.modes().alternateScreen ? [] : [gapBanner(view.info.rows)]
        hasSkipped = true
        return showEach([...banner, ...snapshot(true, bytes)]) ?? Effect.void
      }
      for (let before = -Infinity; buffer.end - before >= flood.bytes && !hasTyped();) {
        if (isOverrun()) yield* skip()
        before = buffer.end
        yield* Effect.timeoutOption(view.until(hasTyped), flood.millis)
      }
      second.end = -Infinity
      if (!hasSkipped && !isOverrun()) return
      // The flood's last lines go into the terminal's history.
      const { screen } = view
      yield* skip(screen.floodSnapshot() ?? (screen.modes().alternateScreen ? undefined : screen.snapshot()))
    })

    const showAll = () => {
      while (hasMore()) {
        const pause = first.length === 0 && isFlooded() ? skipFlood : showEach(take())
        if (Effect.isEffect(pause)) return pause
      }
      return (view.removed || isDone()) && ("done" as const)
    }
    for (;;) {
      const pause = yield* view.until(showAll)
      if (pause === "done") return
      yield* pause
    }
  })

  return { stream: follow(view, hasMore, isDone, take), watch }
}
