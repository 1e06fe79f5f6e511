// The file `screen`: a session's screen at one point of its log. Replaying the log from that point gives the current
// screen, however much of the earlier log has been dropped.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Int } from "effect/Schema"

const Header = Schema.Struct({
  version: Schema.Literal(1),
  /**
   * The checkpoint comes after `offset` bytes of output, and after `milestones` other records that follow the last of
   * those bytes.
   */
  offset: Int,
  milestones: Int,
  /** The same point, as the number of a log file and a position in that file. */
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

/** Reads a checkpoint. Undefined if it is damaged or of a later version, and the screen is then drawn from the log. */
export const decodeCheckpoint = (content: Buffer): Checkpoint | undefined => {
  const end = content.indexOf("\n")
  const header = Option.getOrUndefined(
    Schema.decodeOption(Schema.fromJsonString(Header))(content.toString("utf8", 0, end)),
  )
  const snapshot = content.subarray(end + 1)
  return header?.bytes === snapshot.length ? { ...header, snapshot } : undefined
}
