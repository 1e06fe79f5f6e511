// The bytes of a log file, as docs/internals/formats.md describes them.
import { crc32 } from "node:zlib"
import type { Size } from "../domain/basics.ts"
import type { LogRecord } from "../domain/output.ts"

/** The first line of every log file. The number is the format's version. */
export const fileHeader = Buffer.from("ptyard-log 1\n")

export type StoredRecord = Exclude<LogRecord, { _tag: "Gap" | "Live" }>

/**
 * A record with its offset in the output and the terminal's size, so that each record can be read without the others.
 */
export interface Entry extends Size {
  readonly record: StoredRecord
  readonly offset: number
}

/** Two bytes that valid UTF-8 never holds, by which a reader finds the next record after damage. */
const sync = Buffer.from([0xf5, 0xc1])
const kinds = ["Output", "Start", "Resize", "Exit"] as const
const at = { checksum: 2, kind: 6, length: 7, time: 11, offset: 17, cols: 23, rows: 25, payload: 27 }

export const headerBytes = at.payload

/** The most output in one record. */
export const maxPayload = 64 * 1024

/** Stands for an exit code that is not known. */
const noExitCode = 0xffff_ffff

const numberBytes = (value: number) => {
  const bytes = Buffer.alloc(4)
  bytes.writeUInt32BE(value)
  return bytes
}

const payloadOf = (record: StoredRecord): Uint8Array => {
  if (record._tag === "Output") return record.data
  if (record._tag === "Resize") return Buffer.alloc(0)
  return numberBytes(record._tag === "Start" ? record.run : (record.exitCode ?? noExitCode))
}

/** A record's header and payload. */
export const encodeEntry = ({ record, offset, cols, rows }: Entry): [Uint8Array, Uint8Array] => {
  const payload = payloadOf(record)
  const header = Buffer.allocUnsafe(at.payload)
  sync.copy(header)
  header[at.kind] = kinds.indexOf(record._tag)
  header.writeUInt32BE(payload.length, at.length)
  header.writeUIntBE(Math.floor(record.time), at.time, 6)
  header.writeUIntBE(offset, at.offset, 6)
  header.writeUInt16BE(cols, at.cols)
  header.writeUInt16BE(rows, at.rows)
  const ofHeader = crc32(header.subarray(at.kind))
  header.writeUInt32BE(payload.length === 0 ? ofHeader : crc32(payload, ofHeader), at.checksum)
  return [header, payload]
}

const decodeEntry = (bytes: Buffer): Entry | undefined => {
  if (crc32(bytes.subarray(at.kind)) !== bytes.readUInt32BE(at.checksum)) return undefined
  const kind = kinds[bytes.readUInt8(at.kind)]
  const time = bytes.readUIntBE(at.time, 6)
  const size = { cols: bytes.readUInt16BE(at.cols), rows: bytes.readUInt16BE(at.rows) }
  const location = { offset: bytes.readUIntBE(at.offset, 6), ...size }
  const data = bytes.subarray(at.payload)
  if (kind === "Output") return { record: { _tag: kind, time, data }, ...location }
  if (kind === "Resize") return { record: { _tag: kind, time, ...size }, ...location }
  if (kind === undefined || data.length !== 4) return undefined
  const number = data.readUInt32BE()
  const record: StoredRecord =
    kind === "Start"
      ? { _tag: kind, time, run: number, ...size }
      : { _tag: kind, time, exitCode: number === noExitCode ? null : number }
  return { record, ...location }
}

/**
 * The intact records in a piece of a file, skipping whatever is damaged. `used` is where the next piece must start,
 * which is before any record that this piece cuts short. In the `last` piece, such a record is torn, and is skipped.
 */
export const decodeEntries = (bytes: Buffer, last: boolean): { entries: Array<Entry>; used: number } => {
  const entries: Array<Entry> = []
  let position = 0
  for (let start = bytes.indexOf(sync); start >= 0; start = bytes.indexOf(sync, position)) {
    const length = start + at.payload <= bytes.length ? bytes.readUInt32BE(start + at.length) : 0
    const end = start + at.payload + length
    if (length <= maxPayload && end > bytes.length && !last) return { entries, used: start }
    const entry = length <= maxPayload && end <= bytes.length ? decodeEntry(bytes.subarray(start, end)) : undefined
    if (entry) entries.push(entry)
    position = entry ? end : start + 1
  }
  // The last byte may be the first byte of the next record.
  return { entries, used: last ? bytes.length : Math.max(position, bytes.length - 1) }
}
