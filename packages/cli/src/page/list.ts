import type { Info } from "@ptyard/core"
import { detailOf, needsYou, stateOf } from "./describe.ts"
import { make } from "./dom.ts"
import { type Listing, workspacesOf } from "./listing.ts"

const setTexts = (item: HTMLElement, texts: ReadonlyArray<string | undefined>) =>
  item.querySelectorAll("span").forEach((span, index) => {
    if (span.textContent !== (texts[index] ?? "")) span.textContent = texts[index] ?? ""
  })

const withParts = <Item extends HTMLElement>(item: Item, ...parts: Array<string>) => {
  item.append(...parts.map((part) => make("span", part)))
  return item
}

/** Gives a function that shows sessions in `list`. Rows are kept, so that a change takes no focus or click away. */
export const makeList = (list: HTMLElement, onChoose: (id: string) => void) => {
  let shown = new Map<string, HTMLElement>()

  const newRow = (id: string) => {
    const row = withParts(make("button"), "name", "ports", "state", "detail")
    row.onclick = () => onChoose(id)
    return row
  }

  return (listing: Listing, selected: string | undefined): void => {
    const next = new Map<string, HTMLElement>()
    const used = new Map(listing.usage.map((each) => [each.id, each]))
    const addHeading = (key: string, kind: string, ...texts: Array<string>) => {
      const heading = shown.get(key) ?? withParts(make("h3", kind), "label", "branch", "count")
      setTexts(heading, texts)
      next.set(key, heading)
    }
    const addRow = (info: Info) => {
      const row = shown.get(info.id) ?? newRow(info.id)
      const [state, tone] = stateOf(info)
      const own = info.status === "running" ? used.get(info.id) : undefined
      setTexts(row, [info.name, own?.ports.map((port) => `:${port}`).join(" "), state, detailOf(info, own)])
      row.dataset.tone = tone
      next.set(info.id, row)
    }

    for (const { host, state, error } of listing.hosts)
      if (state !== "up") addHeading(`@${host}`, "bad", `@${host} is ${state}${error ? `: ${error}` : ""}`)
    for (const { key, label, branch, sessions } of workspacesOf(listing)) {
      const waiting = sessions.filter(needsYou).length
      if (label !== "") addHeading(key, "workspace", label, branch, waiting > 0 ? `!${waiting}` : "")
      for (const stack of new Set([null, ...sessions.map((info) => info.stack)])) {
        if (stack !== null) addHeading(`${key} ${stack}/`, "stack", `${stack}/`)
        sessions.filter((info) => info.stack === stack).forEach(addRow)
      }
    }

    const focused = document.activeElement
    for (const [key, item] of shown) if (!next.has(key)) item.remove()
    shown = next
    for (const [index, [key, item]] of [...next].entries()) {
      if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null)
      if (key === selected && item.ariaCurrent !== "true") item.scrollIntoView({ block: "nearest" })
      item.ariaCurrent = key === selected ? "true" : null
    }
    // A row that is moved loses the focus.
    if (focused instanceof HTMLElement && focused !== document.activeElement && list.contains(focused)) focused.focus()
  }
}
