// The WebSocket protocol with acknowledgements. The server acknowledges input, so the client knows when input may be
// lost. The client acknowledges what it has drawn, so a flood of output never queues up in front of it.
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import type { WebSocket } from "ws"
import { Size } from "../domain/basics.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeFramer } from "./frames.ts"
import { close, codes, keepAliveInterval, sendControl } from "./socket.ts"
import { makeInput, makeSender, type Viewer } from "./viewer.ts"

/** A client's text frame: how many frames of output it has drawn, or the size of its window. */
const ClientControl = Schema.Struct({ drawn: Schema.optionalKey(Schema.Int), size: Schema.optionalKey(Size) })
export type ClientControl = typeof ClientControl.Type

/**
 * `typed` counts the bytes of input that the session has taken. `screen` says that a snapshot of that size follows, in
 * so many `frames`.
 */
export interface ServerControl {
  readonly typed?: number
  readonly screen?: Size
  readonly frames?: number
}

/** With more than this sent and not drawn, the client gets nothing until it has caught up, and then a snapshot. */
const maxUndrawnBytes = 256 * 1024
const maxUndrawnFrames = 1000
/**
 * The answer to a Ctrl-C waits behind all that is undrawn, and a browser's work is in lines. It takes about 60 ms for
 * this many, and half a second for 256 KiB of `yes`.
 */
const maxUndrawnLines = 10_000
const snapshotPause = "150 millis"

const countLines = (data: Uint8Array) => {
  let lines = 0
  for (let at = data.indexOf(0x0a); at >= 0; at = data.indexOf(0x0a, at + 1)) lines++
  return lines
}

const decodeNote = Schema.decodeUnknownOption(Schema.fromJsonString(ClientControl))

export const acknowledgedViewer = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  info: Info,
  firstSize: Size | undefined,
  socket: WebSocket,
) {
  const { id } = info
  const scope = yield* Effect.scope
  const tell = (note: ServerControl) => sendControl(socket, note)
  let size = firstSize
  let typed = 0
  const input = yield* makeInput(sessions, info, socket, {
    size: () => size,
    onTyped: (bytes) => {
      typed += bytes
      tell({ typed })
    },
  })

  const resized = Latch.makeUnsafe(false)
  const resize = Effect.suspend(() => (size ? Effect.ignore(sessions.resize({ id, size })) : Effect.void))

  /** The sizes of the frames that are not drawn yet. A snapshot may be large, and does not count. */
  const undrawn: Array<{ readonly bytes: number; readonly lines: number }> = []
  const total = (unit: "bytes" | "lines") => undrawn.reduce((sum, frame) => sum + frame[unit], 0)
  const hasRoomFor = (data: Uint8Array) =>
    undrawn.length <= maxUndrawnFrames &&
    total("bytes") <= maxUndrawnBytes &&
    total("lines") + countLines(data) <= maxUndrawnLines
  let drawnFrames = 0
  const caughtUp = Latch.makeUnsafe(true)

  socket.on("message", (data: Buffer, isBinary) => {
    if (isBinary) return input.type(data)
    const note = Option.getOrUndefined(decodeNote(data.toString()))
    if (!note) return close(socket, codes.invalid, "a text frame is JSON with drawn or size; input is binary")
    drawnFrames += undrawn.splice(0, (note.drawn ?? 0) - drawnFrames).length
    if (undrawn.length === 0) caughtUp.openUnsafe()
    if (note.size) {
      size = note.size
      resized.openUnsafe()
    }
  })

  const send = makeSender(socket)
  /**
   * Sends a snapshot and then live output. Gives true once the session is over, or false if the client falls behind.
   */
  const follow = Effect.suspend(() => {
    const frame = makeFramer()
    let isBehind = false
    return input.watched.attach({ id, passive: true }).pipe(
      // One at a time, since a batch can hold a megabyte.
      Stream.rechunk(1),
      Stream.takeWhile((message) => {
        isBehind = message._tag !== "Exit" && !hasRoomFor(message._tag === "Output" ? message.data : new Uint8Array())
        return !isBehind
      }),
      Stream.runForEach((message) => {
        const isSnapshot = message._tag === "Snapshot"
        const frames = frame([message])
        if (isSnapshot) tell({ screen: { cols: message.cols, rows: message.rows }, frames: frames.length })
        for (const data of frames)
          undrawn.push(isSnapshot ? { bytes: 0, lines: 0 } : { bytes: data.length, lines: countLines(data) })
        if (frames.length > 0) caughtUp.closeUnsafe()
        return send(frames)
      }),
      Effect.map(() => !isBehind),
    )
  })

  const sending = Effect.gen(function* () {
    yield* Effect.forkIn(
      Effect.forever(
        Effect.andThen(
          Effect.sync(() => tell({ typed })),
          Effect.sleep(keepAliveInterval),
        ),
      ),
      scope,
    )
    yield* resize
    yield* Effect.forkIn(Effect.forever(resized.whenOpen(Effect.andThen(resized.close, resize))), scope)
    while (!(yield* follow)) yield* Effect.all([caughtUp.await, Effect.sleep(snapshotPause)], { concurrency: 2 })
  })
  return { sending, settled: input.settled } satisfies Viewer
})
