import type { Info, SessionEvent } from "@ptyard/core"
import { call, followEvents, setToken, takeTokenFromLink, Unauthorized } from "./api.ts"
import { commandOf, makeList, nameOf } from "./list.ts"
import { attach } from "./terminal.ts"

const element = <Kind extends HTMLElement = HTMLElement>(id: string) => {
  const found = document.querySelector<Kind>(`#${id}`)
  if (!found) throw new Error(`the page has no #${id}`)
  return found
}

let sessions = new Map<string, Info>()
let view: ReturnType<typeof attach> | undefined
/** Whether the next terminal takes the keyboard. When a session goes, keys meant for it must not land in another. */
let focusNext = true

const notice = (text: string) => void Object.assign(element("notice"), { textContent: text, hidden: text === "" })
const showLink = (text: string, tone: string) =>
  (Object.assign(element("link"), { textContent: text }).dataset.tone = tone)

/** The address names the chosen session, so that a reload comes back to it. */
const choose = (id: string) => {
  history.replaceState(null, "", `#${id}`)
  render()
  view?.focus()
}
const showList = makeList(element("sessions"), choose)

const render = () => {
  const info = sessions.get(location.hash.slice(1)) ?? sessions.get(view?.id ?? "") ?? sessions.values().next().value
  showList(sessions, info?.id)
  element("bar").hidden = !info
  element("empty").hidden = Boolean(info)
  const needy = [...sessions.values()].filter(({ attention }) => attention !== null).length
  document.title = `${needy > 0 ? `(${needy}) ` : ""}${info ? `${nameOf(info)} · ` : ""}ptyard`
  if (view?.id !== info?.id) {
    view?.close()
    view = info && attach(element("terminal"), info, notice)
    if (focusNext) view?.focus()
    focusNext = !view
  }
  if (!info) return
  view?.update(info)
  element("name").textContent = nameOf(info)
  element("command").textContent = commandOf(info)
  element("size").textContent = `${info.cols}×${info.rows}`
  element("stop").hidden = info.status !== "running"
}

const apply = (event: SessionEvent) => {
  if (event.type === "pty.listed") {
    sessions = new Map(event.properties.sessions.map((info) => [info.id, info]))
    showLink("Connected", "good")
    view?.reconnect()
  } else if (event.type === "pty.created" || event.type === "pty.updated") {
    sessions.set(event.properties.info.id, event.properties.info)
  } else if (event.type === "pty.deleted") sessions.delete(event.properties.id)
  else return
  render()
}

const onClick = (id: string, action: () => Promise<unknown>) => {
  element(id).onclick = () => {
    notice("")
    action().catch((error: Error) => notice(error.message))
  }
}
onClick("new", async () => {
  const { id }: Info = await (await call("POST", "pty")).json()
  focusNext = true
  choose(id)
})
const endRun = async (verb: "Restart" | "Stop") => {
  const info = sessions.get(view?.id ?? "")
  // Left on the button, the keyboard would press it again with the next space or Enter.
  view?.focus()
  if (info && (info.status !== "running" || confirm(`${verb} ${nameOf(info)}?`)))
    await call("POST", `pty/${info.id}/${verb.toLowerCase()}`)
}
onClick("restart", () => endRun("Restart"))
onClick("stop", () => endRun("Stop"))
onClick("remove", async () => {
  const info = sessions.get(view?.id ?? "")
  if (info && confirm(`Remove ${nameOf(info)} and its log?`)) await call("DELETE", `pty/${info.id}`)
})

const login = element<HTMLDialogElement>("login")
const askForToken = async () => {
  const field = element<HTMLInputElement>("token")
  login.showModal()
  await new Promise((resolve) => login.addEventListener("close", resolve, { once: true }))
  if (field.value && field.validity.valid) setToken(field.value)
  field.value = ""
}

takeTokenFromLink()
// A new link that is opened in this tab changes only the fragment, and does not load the page again.
addEventListener("hashchange", () => (takeTokenFromLink() ? login.close() : render()))

while (true) {
  await followEvents(apply).catch((error: Error) => {
    showLink(`Not connected: ${error.message}`, "bad")
    return error instanceof Unauthorized ? askForToken() : new Promise((resolve) => setTimeout(resolve, 1000))
  })
}
