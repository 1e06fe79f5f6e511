// A session's log, which reaches further back than its terminal, and can be searched.
import { literalPattern } from "@ptyard/core/internal/browser"
import { call } from "./api.ts"
import { element, make, showText } from "./dom.ts"

interface Line {
  readonly number: number
  /** Unlike its number, a line's position stays when older output is dropped. */
  readonly position: number
  readonly text: string
}

interface LogPage {
  readonly lines: ReadonlyArray<Line>
  readonly earlier: number
}

/** How many lines are shown after a hit that is opened. */
const linesAfter = 200

const dialog = element<HTMLDialogElement>("log")
const field = element<HTMLInputElement>("find")
const list = element("lines")
let abort = new AbortController()

const highlighted = (text: string, query: string): Array<Node | string> => {
  if (query === "") return [text]
  const pattern = literalPattern(query)
  const hits = text.match(pattern) ?? []
  return text
    .split(pattern)
    .flatMap((part, index) => (index < hits.length ? [part, make("mark", "", hits[index])] : [part]))
}

/** Reads the last lines that fit a query. Gives nothing if that fails, or if a later read has begun. */
const read = async (id: string, query: { find?: string; upTo?: number; after?: number }) => {
  abort.abort()
  abort = new AbortController()
  const { signal } = abort
  showText("found", "Reading…")
  const parameters = new URLSearchParams(Object.entries(query).map(([key, value]) => [key, `${value}`]))
  return call<LogPage>("GET", `pty/${id}/log?${parameters}`, { signal }).catch((error: Error) => {
    if (!signal.aborted) showText("found", `The log cannot be read: ${error.message}`)
  })
}

/** Shows lines above the rows in `below`, and gives their rows. With `find`, each is a hit that can be opened. */
const showLines = (id: string, find: string, { lines, earlier }: LogPage, below: ReadonlyArray<Element> = []) => {
  const rows = lines.map((line) => {
    const row = make(find === "" ? "span" : "button", "line")
    row.append(...highlighted(line.text, field.value))
    if (find === "") row.append("\n")
    else row.onclick = () => showHit(id, line)
    return row
  })
  list.replaceChildren(...rows, ...below)
  element("earlier").hidden = earlier === 0
  element("earlier").onclick = () => showLast(id, find, lines[0], [...list.children])
  // The button that was pressed may be gone, and the keys should scroll the lines.
  if (!document.activeElement?.matches("#search *")) element("scroller").focus()
  return rows
}

/** Shows the last lines that contain `find`, or the last of those that come before the line `first`. */
const showLast = async (id: string, find: string, first?: Line, below: ReadonlyArray<Element> = []) => {
  const page = await read(id, { find, ...(first && { upTo: first.position - 1 }) })
  if (!page) return
  showLines(id, find, page, below).at(-1)?.scrollIntoView({ block: "center" })
  const count = page.earlier + page.lines.length + below.length
  const [one, many] = find === "" ? ["line", "lines"] : ["line has it", "lines have it"]
  showText("found", `${count} ${count === 1 ? one : many}.`)
}

const showHit = async (id: string, hit: Line) => {
  const page = await read(id, { upTo: hit.position, after: linesAfter })
  if (!page) return
  // The log's last line may have grown.
  const index = page.lines.findIndex(({ position, text }) => position === hit.position && text.startsWith(hit.text))
  if (index < 0) return showText("found", "That line has been dropped or rewritten since. Search again.")
  const row = showLines(id, "", page)[index]
  row?.classList.add("target")
  row?.scrollIntoView({ block: "center" })
  showText("found", `Around line ${page.lines[index]?.number}.`)
}

export const closeLog = (): void => dialog.close()

export const openLog = (id: string): void => {
  if (dialog.open) return field.focus()
  field.value = ""
  element("earlier").hidden = true
  list.replaceChildren()
  element("search").onsubmit = (event) => {
    event.preventDefault()
    void showLast(id, field.value)
  }
  element("close-log").onclick = closeLog
  dialog.showModal()
  void showLast(id, "")
}
