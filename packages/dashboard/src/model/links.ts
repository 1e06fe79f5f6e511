import type { Link } from "@ptyard/core"
import { targetOf } from "@ptyard/core/internal/terminal"
import { widthOf } from "../tty/cells.ts"
import { stretchesMatching } from "./search.ts"

const address = /\bhttps?:\/\/[^\s"'`<>│]*[^\s"'`<>│.,:;!?)\]}]/g

/**
 * The links in rows: those that the program made, and addresses written out. A terminal would find one of those by
 * itself, but not once a pane has wrapped or cropped it.
 */
export const linksIn = (
  rows: ReadonlyArray<string>,
  wrapped: ReadonlySet<number>,
  made: ReadonlyArray<Link> = [],
): Array<Link> => {
  const written = stretchesMatching(rows, wrapped, address).flatMap((stretches) => {
    const parts = stretches.map(({ row, start, end }) => ({
      y: row,
      before: rows[row]?.slice(0, start) ?? "",
      text: rows[row]?.slice(start, end) ?? "",
    }))
    const url = targetOf(`;${parts.map(({ text }) => text).join("")}`)
    return parts.map(({ y, before, text }) => ({ x: widthOf(before), y, width: widthOf(text), url }))
  })
  return [...written, ...made]
}
