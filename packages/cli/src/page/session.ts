// What stands around the chosen session's terminal: its bar, what it asks of the person, and its status line.
import type { Info } from "@ptyard/core"
import { commandOf, nameOf, needsYou, reasonOf, stateOf } from "./describe.ts"
import { element, showText } from "./dom.ts"
import { branchOf, type Listing } from "./listing.ts"

/** Why the session last needed attention. For an ended run, it stays in sight after the attention is cleared. */
let lastReason = { key: "", text: "" }

const showReason = (info: Info | undefined) => {
  const key = info?.status === "exited" ? `${info.id} ${info.run}` : ""
  lastReason = { key, text: (info && reasonOf(info)) || (key !== "" && key === lastReason.key ? lastReason.text : "") }
  showText("reason", info?.handOver && info.attention?.reason === "prompt" ? "" : lastReason.text)
}

/** Where the list is out of sight, the button that leads to it counts the other sessions that need a person. */
const showOthers = (count: number) => {
  showText("others", count > 0 ? `!${count}` : "")
  element("back").ariaLabel =
    `Back to the list${count > 0 ? `, where ${count} ${count === 1 ? "needs" : "need"} you` : ""}`
}

export const showSession = (listing: Listing, info: Info | undefined): void => {
  const waiting = listing.sessions.filter(needsYou)
  const name = info ? nameOf(info, listing.sessions) : ""
  document.title = `${waiting.length > 0 ? `(${waiting.length}) ` : ""}${name && `${name} · `}ptyard`
  document.body.classList.toggle("in-session", info !== undefined)
  element("bar").hidden = !info
  element("keys").hidden = info?.status !== "running"
  showText("request", info?.handOver ?? "")
  showReason(info)
  if (!info) return
  showOthers(waiting.filter(({ id }) => id !== info.id).length)
  const [state, tone] = stateOf(info)
  Object.assign(element("session").dataset, { tone, status: info.status })
  Object.assign(element("name"), { textContent: name, title: name })
  element("state").textContent = state
  element("branch").textContent = branchOf(listing, info)
  element("command").textContent = commandOf(info)
  element("size").textContent = `${info.cols}×${info.rows}`
}
