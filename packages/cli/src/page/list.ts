import type { HostStatus, Info, Usage } from "@ptyard/core"
import { detailOf, stateOf } from "./describe.ts"
import { make } from "./dom.ts"

export interface Listing {
  readonly sessions: ReadonlyArray<Info>
  readonly hosts: ReadonlyArray<HostStatus>
  readonly usage: ReadonlyArray<Usage>
}

const groupOf = ({ host, workspace, workspaceFolder, stack }: Info) =>
  [host && `@${host}`, workspaceFolder && workspace, stack !== null && `${stack}/`].filter(Boolean).join(" ")

/** Gives a function that shows sessions in `list`. Rows are kept, so that a change takes no focus or click away. */
export const makeList = (list: HTMLElement, onChoose: (id: string) => void) => {
  let shown = new Map<string, HTMLElement>()

  const newRow = (id: string) => {
    const row = make("button")
    row.onclick = () => onChoose(id)
    row.append(...["name", "ports", "state", "detail"].map((part) => make("span", part)))
    return row
  }

  return ({ sessions, hosts, usage }: Listing, selected: string | undefined): void => {
    const next = new Map<string, HTMLElement>()
    const used = new Map(usage.map((each) => [each.id, each]))
    const addHeading = (text: string, className = "") => next.set(text, shown.get(text) ?? make("h3", className, text))
    const addRow = (info: Info) => {
      const row = shown.get(info.id) ?? newRow(info.id)
      const [state, tone] = stateOf(info)
      const own = info.status === "running" ? used.get(info.id) : undefined
      const texts = [info.name, own?.ports.map((port) => `:${port}`).join(" "), state, detailOf(info, own)]
      row.querySelectorAll("span").forEach((span, index) => {
        if (span.textContent !== (texts[index] ?? "")) span.textContent = texts[index] ?? ""
      })
      row.dataset.tone = tone
      next.set(info.id, row)
    }

    for (const { host, state, error } of hosts)
      if (state !== "up") addHeading(`@${host} is ${state}${error ? `: ${error}` : ""}`, "bad")
    for (const group of new Set(["", ...sessions.map(groupOf)])) {
      if (group !== "") addHeading(group)
      sessions.filter((info) => groupOf(info) === group).forEach(addRow)
    }

    for (const [key, item] of shown) if (!next.has(key)) item.remove()
    shown = next
    for (const [index, [key, item]] of [...next].entries()) {
      if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null)
      if (key === selected && item.ariaCurrent !== "true") item.scrollIntoView({ block: "nearest" })
      item.ariaCurrent = key === selected ? "true" : null
    }
  }
}
