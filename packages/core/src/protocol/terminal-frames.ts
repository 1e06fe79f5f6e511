// The wire of an attached terminal. It has a connection of its own, because through the RPC a key's echo takes two
// milliseconds longer. The client names its session in a second line of greeting. Then come frames, each of which is its
// kind, the length of its body in four bytes, and the body.
import * as Schema from "effect/Schema"
import { Size } from "../domain/basics.ts"
import { InputQueueFull, InvalidRequest, SessionExited, SessionNotFound, Unreachable } from "../domain/errors.ts"
import { AttachMessage } from "../domain/output.ts"
import type { NumberedKeys } from "../domain/sessions.ts"
import { maxWriteBytes } from "../typing/typist.ts"

/**
 * Keys one way and output the other go as they are, the keys behind their numbers. `typed` acknowledges a client's frames
 * of keys, which are counted from 1, up to the number in its body. All else is JSON.
 */
const kinds = { bytes: 0, json: 1, typed: 2 }
const headerBytes = 5

/** The run, the typist and the offset of some keys, each as a double. */
const numbersBytes = 24

/** The longest frame that a client may send. */
export const inputFrameBytes = numbersBytes + maxWriteBytes

const json = <A>(schema: Schema.Codec<A, unknown>) => {
  const codec = Schema.fromJsonString(Schema.toCodecJson(schema))
  return {
    frame: (value: A) => frame(kinds.json, Buffer.from(Schema.encodeSync(codec)(value))),
    decode: (body: Buffer): A => Schema.decodeSync(codec)(body.toString()),
  }
}

/** Beside its keys, a client tells each new size. */
export const fromClient = () => json(Size)

/** The answer to one frame of keys that were not typed. */
const Refused = Schema.TaggedStruct("Refused", {
  frame: Schema.Int,
  error: Schema.Union([SessionNotFound, InvalidRequest, Unreachable, SessionExited, InputQueueFull]),
})

/** The last frame is an error, or null to say that the session has ended, as opposed to the daemon. */
export const fromDaemon = () =>
  json(Schema.Union([Schema.Null, AttachMessage, Refused, SessionNotFound, InvalidRequest, Unreachable]))

const frame = (kind: number, body: Uint8Array): Buffer => {
  const bytes = Buffer.allocUnsafe(headerBytes + body.length)
  bytes[0] = kind
  bytes.writeUInt32BE(body.length, 1)
  bytes.set(body, headerBytes)
  return bytes
}

export const bytesFrame = (data: Uint8Array): Buffer => frame(kinds.bytes, data)

export const typedFrame = (count: number): Buffer => {
  const body = Buffer.allocUnsafe(8)
  body.writeDoubleBE(count)
  return frame(kinds.typed, body)
}

export const keysFrame = ({ data, run, origin }: NumberedKeys): Buffer => {
  const body = Buffer.allocUnsafe(numbersBytes + data.length)
  body.writeDoubleBE(run, 0)
  body.writeDoubleBE(origin.typist, 8)
  body.writeDoubleBE(origin.offset, 16)
  body.set(data, numbersBytes)
  return bytesFrame(body)
}

/** Reads the body of a `keysFrame`. It throws if the body is too short. */
export const keysIn = (body: Buffer): NumberedKeys => ({
  run: body.readDoubleBE(0),
  origin: { typist: body.readDoubleBE(8), offset: body.readDoubleBE(16) },
  data: body.subarray(numbersBytes),
})

interface FrameHandlers {
  readonly bytes: (body: Buffer) => void
  readonly json: (body: Buffer) => void
  readonly typed?: (count: number) => void
}

/** Cuts a stream into frames. It throws at one that is longer than `maxBytes`. */
export const makeFrameReader = (maxBytes: number, handlers: FrameHandlers): ((data: Buffer) => void) => {
  let held: Array<Buffer> = []
  let heldBytes = 0
  let needed = headerBytes
  return (data) => {
    held.push(data)
    if ((heldBytes += data.length) < needed) return
    let rest = held.length === 1 ? data : Buffer.concat(held)
    while (rest.length >= (needed = headerBytes + (rest.length < headerBytes ? 0 : rest.readUInt32BE(1)))) {
      const body = rest.subarray(headerBytes, needed)
      if (rest[0] === kinds.bytes) handlers.bytes(body)
      else if (rest[0] === kinds.typed) handlers.typed?.(body.readDoubleBE())
      else handlers.json(body)
      rest = rest.subarray(needed)
    }
    if (needed > headerBytes + maxBytes) throw new Error("a frame is too long")
    held = rest.length > 0 ? [rest] : []
    heldBytes = rest.length
  }
}
