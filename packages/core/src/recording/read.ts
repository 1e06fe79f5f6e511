import * as Stream from "effect/Stream"
import { type Entry, InvalidRecording, makeParser } from "./asciicast.ts"

/** A longer line is refused, so that a file which is no recording is not read to its end. */
export const maxLineLength = 16 * 1024 * 1024

/**
 * Makes a function that parses text in pieces, and takes `undefined` at the end. An error is always the last item that
 * it gives.
 */
const makeReader = (): ((text: string | undefined) => Array<Entry | InvalidRecording>) => {
  const parse = makeParser()
  let rest = ""
  let line = 1
  let isEmpty = true
  let afterCr = false
  const fault = (reason: string) => new InvalidRecording({ line, message: `line ${line}: ${reason}` })

  return (text) => {
    const found: Array<Entry | InvalidRecording> = []
    const pieces = (text ?? "\r").replace(/^\n/, afterCr ? "" : "\n").split(/\r\n?|\n/)
    if (text) afterCr = text.endsWith("\r")
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        const entry = parse(rest)
        if (typeof entry === "string") return [...found, fault(entry)]
        if (entry) {
          found.push(entry)
          isEmpty = false
        }
        if (text === undefined && isEmpty) return [fault("the recording is empty")]
        rest = ""
        line++
      }
      rest += piece
      if (rest.length > maxLineLength) return [...found, fault(`longer than ${maxLineLength / 2 ** 20} MiB`)]
    }
    return found
  }
}

/**
 * Reads an asciicast v2 or v3 from its bytes, with times counted from the start in both. Blank lines and `#` comments
 * are skipped. At a faulty line it fails, after all the entries before it.
 */
export const read = <E, R>(bytes: Stream.Stream<Uint8Array, E, R>): Stream.Stream<Entry, E | InvalidRecording, R> =>
  Stream.suspend(() => {
    const reader = makeReader()
    return Stream.decodeText(bytes).pipe(
      Stream.concat(Stream.succeed(undefined)),
      Stream.flatMap((text) => {
        const found = reader(text)
        const entries = Stream.fromArray(found.filter((entry) => entry._tag !== "InvalidRecording"))
        const last = found.at(-1)
        return last?._tag === "InvalidRecording" ? Stream.concat(entries, Stream.fail(last)) : entries
      }),
    )
  })
