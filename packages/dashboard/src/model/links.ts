import type { Link } from "@ptyard/core"
import { targetOf } from "@ptyard/core/internal/terminal"
import { widthOf } from "../tty/cells.ts"
import { rangesMatching } from "./search.ts"

const address = /\bhttps?:\/\/[^\s"'`<>│]*[^\s"'`<>│.,:;!?)\]}]/g

/**
 * The links in `rows`: the hyperlinks that the program `made`, and URLs in the text. A terminal would detect such a URL
 * by itself, but not once a pane has wrapped or cropped it.
 */
export const linksIn = (
  rows: ReadonlyArray<string>,
  wrapped: ReadonlySet<number>,
  made: ReadonlyArray<Link> = [],
): Array<Link> => {
  const written = rangesMatching(rows, wrapped, address).flatMap((ranges) => {
    const parts = ranges.map(({ row, start, end }) => ({
      y: row,
      before: rows[row]?.slice(0, start) ?? "",
      text: rows[row]?.slice(start, end) ?? "",
    }))
    const url = targetOf(`;${parts.map(({ text }) => text).join("")}`)
    return parts.map(({ y, before, text }) => ({ x: widthOf(before), y, width: widthOf(text), url }))
  })
  return [...written, ...made]
}
