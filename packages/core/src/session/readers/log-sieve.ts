import { escape } from "effect/RegExp"
import type { LogRecord } from "../../domain/output.ts"

/** Text, colours and line ends, in bytes that are read as Latin-1. No part of such output is drawn over another. */
const plainOutput = /(?:[^\x00-\x08\x0a-\x1f\x7f\xc2]+|\xc2[\xa0-\xbf]|\r*\n|\x1b\[[\d;:]*m)*/y
const colours = String.raw`(?:\x1b\[[\d;:]*m)*`

/**
 * Gives a function that removes from a record the lines that cannot contain this text, ignoring case. That spares a
 * search most of the work of sending and drawing a log. Lines that are in doubt stay.
 */
export const makeSieve = (text: string): ((record: LogRecord) => Array<LogRecord>) => {
  const ascii = /[ -~]{1,32}/.exec(text)?.[0] ?? ""
  const wanted = new RegExp(Array.from(ascii, escape).join(colours), "i")
  return (record) => {
    if (record._tag !== "Output") return [record]
    const { data, offset } = record
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.length).toString("latin1")
    // The first line may have begun in the record before, and the first escape may end a string that began there.
    const secondLine = bytes.indexOf("\n") + 1
    plainOutput.lastIndex = secondLine
    plainOutput.test(bytes)
    const to = bytes.lastIndexOf("\n", plainOutput.lastIndex - 1) + 1
    const escapeAt = bytes.indexOf("\x1b", secondLine)
    const from = escapeAt >= 0 && escapeAt < to ? bytes.indexOf("\n", escapeAt) + 1 : secondLine
    if (to <= from || wanted.test(bytes.slice(from, to))) return [record]
    return [
      { ...record, data: data.subarray(0, from) },
      { ...record, data: data.subarray(to), ...(offset !== undefined && { offset: offset + to }) },
    ].filter((part) => part.data.length > 0)
  }
}
