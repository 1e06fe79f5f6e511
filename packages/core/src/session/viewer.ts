import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isOver } from "../domain/info.ts"
import type { AttachMessage } from "../domain/output.ts"
import type { AttachRequest } from "../domain/requests.ts"
import { makeQueryFilter } from "../terminal/viewer/query-filter.ts"
import { chunkBytes } from "./byte-ring.ts"
import { follow } from "./readers.ts"
import type { SessionState } from "./state.ts"

const inChunks = (data: Uint8Array) =>
  Array.from({ length: Math.ceil(data.length / chunkBytes) }, (_, index) =>
    data.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  )

/** The first offset from `offset` that is not inside a UTF-8 character. */
const characterStart = (state: SessionState, offset: number) => {
  const isInside = (at: number) => ((state.ring.read(at)[0] ?? 0) & 0xc0) === 0x80
  return [0, 1, 2].map((skip) => offset + skip).find((at) => !isInside(at)) ?? offset + 3
}

/** An attached viewer, which never slows the program. Read it in one of the two ways, once. */
export interface Viewer {
  readonly stream: Stream.Stream<AttachMessage>
  /**
   * Gives each message to `show` within the actor's own turn, which spares an echo the waking of a fiber. When `show`
   * says false, `room` is awaited.
   */
  push(show: (message: AttachMessage) => boolean, room: Effect.Effect<void>): Effect.Effect<void>
}

export const makeViewer = (state: SessionState, { replay, history }: AttachRequest): Viewer => {
  const { ring, timeline } = state
  const cursor = timeline.cursorAt(ring.start === 0 ? 0 : characterStart(state, ring.start))
  let filter = makeQueryFilter()
  const visible = (data: Uint8Array) =>
    inChunks(filter.push(data)).map((data): AttachMessage => ({ _tag: "Output", data }))

  const snapshot = (gap: boolean): Array<AttachMessage> => {
    const { cols, rows, status, exitCode, signal } = state.info
    cursor.offset = ring.end
    cursor.milestone = timeline.count
    filter = makeQueryFilter()
    // After a gap the viewer has history of its own, which the snapshot's would repeat.
    const depth = gap ? 0 : history
    const data = filter.push(state.screen.snapshot(depth === undefined ? {} : { history: depth }))
    const exit = status === "exited" && exitCode !== null ? [{ _tag: "Exit", exitCode, signal } as const] : []
    return [{ _tag: "Snapshot", data, cols, rows, gap }, ...exit]
  }

  const take = () =>
    cursor.offset < ring.oldest
      ? snapshot(true)
      : timeline.take(ring, cursor).flatMap((item): Array<AttachMessage> => {
          if ("data" in item) return visible(item.data)
          if (item.mark) return visible(item.mark)
          return item.status ? [{ _tag: "Exit", ...item.status }] : []
        })

  const first = replay === "buffer" ? [] : snapshot(false)
  const isDone = () => isOver(state.info)

  const push: Viewer["push"] = (show, room) => {
    const showAll = (messages: Array<AttachMessage>) => messages.map(show).at(-1) ?? true
    const catchUp = () => {
      if (!showAll(first.splice(0))) return "full"
      while (timeline.hasMore(ring, cursor)) if (!showAll(take())) return "full"
      return (state.removed || isDone()) && "done"
    }
    const run: Effect.Effect<void> = Effect.flatMap(state.until(catchUp), (why) =>
      why === "done" ? Effect.void : Effect.andThen(room, run),
    )
    return run
  }

  return { stream: Stream.concat(Stream.fromIterable(first), follow(state, cursor, isDone, take)), push }
}
