// `screen`: a session's screen at one point of its log. With the log from there on, it gives the screen as it is now,
// however much of what came before has been dropped.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"

const { Int } = Schema

const Header = Schema.Struct({
  version: Schema.Literal(1),
  /** It comes after so many bytes of output, and so many other records after the last of those. */
  offset: Int,
  milestones: Int,
  /** The same place in the log's files. */
  file: Int,
  position: Int,
  cols: Int,
  rows: Int,
  bytes: Int,
})

export interface Checkpoint extends Omit<typeof Header.Type, "version" | "bytes"> {
  /** The bytes that rebuild the screen on a fresh terminal. */
  readonly snapshot: Uint8Array
}

export const encodeCheckpoint = ({ snapshot, ...location }: Checkpoint): Buffer =>
  Buffer.concat([Buffer.from(`${JSON.stringify({ version: 1, ...location, bytes: snapshot.length })}\n`), snapshot])

/** Undefined if it is damaged, or of a later version: the screen is then drawn from the log alone. */
export const decodeCheckpoint = (content: Buffer): Checkpoint | undefined => {
  const end = content.indexOf("\n")
  const header = Option.getOrUndefined(
    Schema.decodeOption(Schema.fromJsonString(Header))(content.toString("utf8", 0, end)),
  )
  const snapshot = content.subarray(end + 1)
  return header?.bytes === snapshot.length ? { ...header, snapshot } : undefined
}
