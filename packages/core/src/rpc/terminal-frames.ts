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

/** A terminal that a client lends, and the process that must be running in its foreground. */
export const LentTerminal = Schema.Struct({
  path: Schema.String,
  device: Schema.Finite,
  inode: Schema.Finite,
  pid: Schema.Int,
  detachKey: Schema.String,
  otherKeys: Schema.Array(Schema.String),
})
export type LentTerminal = typeof LentTerminal.Type

/** A client tells each new size. One that lends its terminal also tells how many messages it has written to it, and may recall it. */
export const fromClient = () =>
  json(
    Schema.Union([
      Size,
      LentTerminal,
      Schema.Struct({ written: Schema.Int }),
      Schema.Struct({ recall: Schema.Boolean }),
    ]),
  )

/** A daemon says what it has written to a lent terminal at least this often, if only to show that it still reads. */
export const loanBeatMs = 1000

/** About a lent terminal: what the daemon has written to it, and why it gives it back. */
export const LoanMessage = Schema.TaggedUnion({
  Shown: { data: Schema.Uint8Array },
  Returned: { why: Schema.Literals(["refused", "away", "detached"]), after: Schema.Uint8Array },
})
export type LoanMessage = typeof LoanMessage.Type

/** The last frame is an error, or null to say that the session has ended, as opposed to the daemon. */
export const fromDaemon = () =>
  json(Schema.Union([Schema.Null, AttachMessage, LoanMessage, SessionNotFound, InvalidRequest, Unreachable]))

const frame = (kind: number, body: Uint8Array): Buffer => {
  const bytes = Buffer.allocUnsafe(headerBytes + body.length)
  bytes[0] = kind
  bytes.writeUInt32BE(body.length, 1)
  bytes.set(body, headerBytes)
  return bytes
}

export const bytesFrame = (data: Uint8Array): Buffer => frame(kinds.bytes, data)

interface FrameHandlers {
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
