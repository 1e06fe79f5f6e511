// A session's log, which reaches further back than its terminal, and can be searched.
import { literalPattern } from "@ptyard/core/internal/browser"
import { call } from "./api.ts"
import { element, make, showText } from "./dom.ts"

interface LogPage {
  readonly lines: ReadonlyArray<{ readonly number: number; readonly text: string }>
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

/** Shows the last lines that contain `find`, above the rows in `below`. `target` is the line to bring into sight. */
const show = async (id: string, find: string, before?: number, below: ReadonlyArray<Element> = [], target?: number) => {
  abort.abort()
  abort = new AbortController()
  const { signal } = abort
  showText("found", "Reading…")
  const query = new URLSearchParams({ find, ...(before !== undefined && { before: `${before}` }) })
  try {
    const { lines, earlier } = await call<LogPage>("GET", `pty/${id}/log?${query}`, undefined, signal)
    const rows = lines.map(({ number, text }) => {
      const row = make(find === "" ? "div" : "button", number === target ? "line target" : "line")
      row.append(...highlighted(text, field.value))
      if (find !== "") {
        row.onclick = () => {
          void show(id, "", number + linesAfter, [], number)
        }
      }
      return row
    })
    list.replaceChildren(...rows, ...below)
    const count = earlier + rows.length + below.length
    const what = find === "" ? "" : `${count} ${count === 1 ? "line has" : "lines have"} it.`
    showText(
      "found",
      what || (target === undefined ? `${count} ${count === 1 ? "line" : "lines"}.` : `Around line ${target}.`),
    )
    element("earlier").hidden = earlier === 0
    element("earlier").onclick = () => {
      void show(id, find, lines[0]?.number, [...list.children])
    }
    const rowToReveal = rows.find((row) => row.matches(".target")) ?? rows.at(-1)
    rowToReveal?.scrollIntoView({ block: "center" })
  } catch (error) {
    if (!signal.aborted) showText("found", `The log cannot be read: ${(error as Error).message}`)
  }
}

export const openLog = (id: string): void => {
  field.value = ""
  list.replaceChildren()
  element("search").onsubmit = (event) => {
    event.preventDefault()
    void show(id, field.value)
  }
  element("close-log").onclick = () => dialog.close()
  dialog.showModal()
  void show(id, "")
}
