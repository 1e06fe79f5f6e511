import { afterEvent, type WatchMessage } from "@ptyard/core/internal/browser"
import { makeActions } from "./actions.ts"
import { call, Unauthorized, watch } from "./api.ts"
import { commandOf, nameOf, reasonOf, stateOf } from "./describe.ts"
import { discardKeys } from "./discard.ts"
import { element, isNarrow, showText } from "./dom.ts"
import { type Listing, makeList } from "./list.ts"
import { openLog } from "./log.ts"
import { makeNotifier } from "./notify.ts"
import { attach } from "./terminal.ts"
import { askForToken, takeTokenFromLink } from "./token.ts"

let listing: Listing = { sessions: [], hosts: [], usage: [] }
let isConnected = false
let view: ReturnType<typeof attach> | undefined
/** Only the page's first terminal takes the keyboard unasked. Keys meant for a session that went must not land in another. */
let isFirstView = true

const find = (id: string | undefined) => listing.sessions.find((info) => info.id === id)

/** The address names the chosen session, so that a reload comes back to it. A phone shows the list until one is chosen. */
const chosen = () =>
  find(location.hash.slice(1)) ?? (isNarrow.matches ? undefined : (find(view?.id) ?? listing.sessions[0]))

const isTouch = matchMedia("(pointer: coarse)")

const focusTerminal = () => {
  // On a phone, focus would bring up the keyboard over what the person came to read.
  if (isNarrow.matches && isTouch.matches) return
  if (view) view.focus()
  else discardKeys("This session has not started.")
}

const choose = (id: string) => {
  // A narrow window adds a history entry, so that a phone's Back button leads to the list.
  history[isNarrow.matches ? "pushState" : "replaceState"](null, "", `#${id}`)
  showText("notice", "")
  render()
  focusTerminal()
  // A session that asks a question keeps its attention until the question is answered.
  const { attention, activity } = find(id) ?? {}
  if (attention && attention.reason !== "prompt" && activity?.state !== "blocked")
    call("PUT", `pty/${id}?pending=true`, { seen: true }).catch((error: Error) => showText("notice", error.message))
}

const showList = makeList(element("sessions"), choose)
const notify = makeNotifier(choose, (why) => showText("notice", why))
const showActions = makeActions({
  onCreated: (info) => {
    if (!find(info.id)) listing = { ...listing, sessions: [...listing.sessions, info] }
    choose(info.id)
  },
  onDone: () => {
    view?.endLine()
    focusTerminal()
  },
})

/**
 * Why the selected session last needed attention. For an ended run, it stays in sight after the attention is cleared.
 */
let lastReason = { key: "", text: "" }

const render = () => {
  const info = chosen()
  document.body.classList.toggle("in-session", info !== undefined)
  showList(listing, info?.id)
  showActions(info, isConnected)
  element("bar").hidden = !info
  element("empty").hidden = !isConnected || listing.sessions.length > 0
  const attentionCount = listing.sessions.filter(({ attention }) => attention !== null).length
  document.title = `${attentionCount > 0 ? `(${attentionCount}) ` : ""}${info ? `${nameOf(info)} · ` : ""}ptyard`

  const withTerminal = info?.pid === null ? undefined : info
  if (view?.id !== withTerminal?.id) {
    // A person who has moved the keyboard to the list or a button is not typing.
    const isTyping = !document.activeElement?.matches("aside *, #bar *")
    if (view && !find(view.id) && isTyping) discardKeys("That session is gone.")
    view?.close()
    view = withTerminal && attach(element("terminal"), withTerminal)
    // The address may name another session, which has gone or whose host has not answered yet.
    if (isFirstView && view && ["", `#${view.id}`].includes(location.hash)) {
      isFirstView = false
      focusTerminal()
    }
  }
  element<HTMLButtonElement>("open-log").disabled = !view
  element("keys").hidden = info?.status !== "running"
  const key = info?.status === "exited" ? `${info.id} ${info.run}` : ""
  lastReason = { key, text: (info && reasonOf(info)) || (key !== "" && key === lastReason.key ? lastReason.text : "") }
  showText("reason", lastReason.text)
  if (!info) return
  view?.update(info)
  const [state, tone] = stateOf(info)
  Object.assign(element("session").dataset, { tone, status: info.status })
  element("name").textContent = nameOf(info)
  element("state").textContent = state
  element("command").textContent = commandOf(info)
  element("size").textContent = `${info.cols}×${info.rows}`
}

const showConnection = (text: string, connected: boolean) => {
  isConnected = connected
  showText("link", text)
  element("link").dataset.tone = connected ? "good" : "bad"
}

const apply = (message: WatchMessage) => {
  if (message.type === "server.heartbeat") return
  if (message.type === "pty.listed") showConnection("Connected", true)
  if (message.type === "server.hosts" || message.type === "pty.usage") listing = { ...listing, ...message.properties }
  else {
    listing = { ...listing, sessions: afterEvent(listing.sessions, message) }
    notify(listing.sessions, view?.id)
  }
  render()
}

const showLog = () => {
  if (view) openLog(view.id)
}

/** Moves the focus from the terminal to the list, or to the button that leads back to the list. */
const leaveTerminal = () => {
  const targets = ["#back", "[aria-current]", "nav button", "#new"].map((each) =>
    document.querySelector<HTMLElement>(each),
  )
  targets.find((target) => target?.offsetParent)?.focus()
}

element("open-log").onclick = showLog
element("older").onclick = showLog
element("back").onclick = () => {
  history.pushState(null, "", location.pathname)
  render()
}
for (const button of element("keys").querySelectorAll("button")) {
  // The terminal keeps the focus, and a phone its keyboard.
  button.onpointerdown = (event) => event.preventDefault()
  button.onclick = () => view?.press(button.value)
}
addEventListener("keydown", (event) => {
  if (!event.ctrlKey) return
  if (event.key === "\\") leaveTerminal()
  else if (event.shiftKey && event.key.toLowerCase() === "f") showLog()
  else return
  event.preventDefault()
})
isNarrow.onchange = render

takeTokenFromLink()
// A new link that is opened in this tab changes only the fragment, and does not load the page again.
addEventListener("hashchange", () => {
  takeTokenFromLink()
  render()
})

while (true) {
  await watch(apply).catch((error: Error) => {
    showConnection(`Not connected: ${error.message}`, false)
    render()
    return error instanceof Unauthorized ? askForToken() : new Promise((resolve) => setTimeout(resolve, 1000))
  })
}
