// The wire of an attached terminal. It has a connection of its own, because through the RPC a key's echo takes two
// milliseconds longer. The client names its session in a second line of greeting. Then come frames, each of which is its
// kind, the length of its body in four bytes, and the body.
import * as Schema from "effect/Schema"
import { Size } from "../domain/basics.ts"
import { InvalidRequest, SessionNotFound, Unreachable } from "../domain/errors.ts"
import { AttachMessage } from "../domain/output.ts"

/** Keys one way and output the other go as they are. All else is JSON. */
const kinds = { bytes: 0, json: 1 }
const headerBytes = 5

/** The longest frame that a client may send. */
export const inputFrameBytes = 64 * 1024

const json = <A>(schema: Schema.Codec<A, unknown>) => {
  const codec = Schema.fromJsonString(Schema.toCodecJson(schema))
  return {
    frame: (value: A) => frame(kinds.json, Buffer.from(Schema.encodeSync(codec)(value))),
    decode: (body: Buffer): A => Schema.decodeSync(codec)(body.toString()),
  }
}

/** A client tells each new size. */
export const fromClient = () => json(Size)

/** The last frame is an error, or null to say that the session has ended, as opposed to the daemon. */
export const fromDaemon = () =>
  json(Schema.Union([Schema.Null, AttachMessage, SessionNotFound, InvalidRequest, Unreachable]))

const frame = (kind: number, body: Uint8Array): Buffer => {
  const bytes = Buffer.allocUnsafe(headerBytes + body.length)
  bytes[0] = kind
  bytes.writeUInt32BE(body.length, 1)
  bytes.set(body, headerBytes)
  return bytes
}

export const bytesFrame = (data: Uint8Array): Buffer => frame(kinds.bytes, data)

export interface FrameHandlers {
  readonly bytes: (body: Buffer) => void
  readonly json: (body: Buffer) => void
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
      handlers[rest[0] === kinds.bytes ? "bytes" : "json"](rest.subarray(headerBytes, needed))
      rest = rest.subarray(needed)
    }
    if (needed > headerBytes + maxBytes) throw new Error("a frame is too long")
    held = rest.length > 0 ? [rest] : []
    heldBytes = rest.length
  }
}
