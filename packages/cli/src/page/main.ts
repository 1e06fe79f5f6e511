import { afterEvent, type WatchMessage } from "@ptyard/core/internal/browser"
import { type Connection, makeActions } from "./actions.ts"
import { call, checkNewToken, NoDaemon, Unauthorized, watch } from "./api.ts"
import { nameOf } from "./describe.ts"
import { discardKeys } from "./discard.ts"
import { element, isNarrow, showText } from "./dom.ts"
import { onHoldChange } from "./holds.ts"
import { makeList } from "./list.ts"
import { emptyListing, workspacesOf } from "./listing.ts"
import { closeLog, openLog } from "./log.ts"
import { makeNotifier } from "./notify.ts"
import { showSession } from "./session.ts"
import { attach } from "./terminal.ts"
import { askForToken, takeTokenFromLink } from "./token.ts"

let listing = emptyListing
let connection: Connection = "lost"
let view: ReturnType<typeof attach> | undefined
/** Only the page's first terminal takes the keyboard unasked. Keys meant for a session that went must not land in another. */
let isFirstView = true

const find = (id: string | undefined) => listing.sessions.find((info) => info.id === id)

const firstListed = () => workspacesOf(listing)[0]?.sessions[0]

/** The address names the chosen session, so that a reload comes back to it. A phone shows the list until one is chosen. */
const chosen = () => find(location.hash.slice(1)) ?? (isNarrow.matches ? undefined : (find(view?.id) ?? firstListed()))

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
    call("PUT", `pty/${id}?pending=true`, { body: { seen: true } }).catch((error: Error) =>
      showText("notice", error.message),
    )
}

const showList = makeList(element("sessions"), choose)
const notify = makeNotifier(choose, (why) => showText("notice", why))
const showActions = makeActions({
  nameOf: (info) => nameOf(info, listing.sessions),
  onCreated: (info) => {
    if (!find(info.id)) listing = { ...listing, sessions: [...listing.sessions, info] }
    choose(info.id)
  },
  onDone: () => {
    view?.endLine()
    focusTerminal()
  },
})

const render = () => {
  const info = chosen()
  // A new terminal is fitted to the room that these leave, so they come first.
  showSession(listing, info)
  showList(listing, info?.id)
  showActions(info, connection)
  element("empty").hidden = connection !== "connected" || listing.sessions.length > 0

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
  if (info) view?.update(info)
}

const showConnection = (now: Connection, text: string) => {
  connection = now
  document.body.dataset.connection = now
  showText("link", text)
  element("link").dataset.tone = now === "connected" ? "good" : "bad"
}

const apply = (message: WatchMessage) => {
  if (message.type === "server.heartbeat") return
  if (message.type === "pty.listed") showConnection("connected", "Connected")
  if (message.type === "server.hosts" || message.type === "server.workspaces" || message.type === "pty.usage")
    listing = { ...listing, ...message.properties }
  else {
    listing = { ...listing, sessions: afterEvent(listing.sessions, message) }
    notify(listing.sessions, view?.id)
  }
  render()
}

const showLog = () => {
  if (!view) return
  // A dialog gives the keyboard back to where it was, which must not be the button that opened it.
  element("open-log").blur()
  focusTerminal()
  openLog(view.id)
}

/** Moves the focus from the terminal to the list, or to the button that leads back to the list. */
const leaveTerminal = () => {
  const targets = ["#back", "[aria-current]", "nav button", "#new"].map((each) =>
    document.querySelector<HTMLElement>(each),
  )
  targets.find((target) => target?.offsetParent)?.focus()
}

/** After a step through the tab's history, the keyboard goes to what is shown: the session, or its row in the list. */
const followAddress = () => {
  const before = view
  const row = document.querySelector<HTMLElement>("[aria-current]")
  closeLog()
  render()
  if (view === before) return
  if (find(location.hash.slice(1))) focusTerminal()
  else row?.focus()
}

element("open-log").onclick = showLog
element("older").onclick = showLog
element("back").onclick = () => {
  history.pushState(null, "", location.pathname)
  followAddress()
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
isNarrow.onchange = () => {
  // A narrow window shows a session only if the address names it.
  if (view && isNarrow.matches && location.hash === "") history.pushState(null, "", `#${view.id}`)
  render()
}
onHoldChange(render)

takeTokenFromLink(location.pathname)
// A new link that is opened in this tab changes only the fragment, and does not load the page again.
addEventListener("hashchange", ({ oldURL }) => {
  if (takeTokenFromLink(oldURL.replace(/#token=.*/, ""))) checkNewToken()
  else followAddress()
})

while (true) {
  await watch(apply).catch((error: Error) => {
    if (error instanceof NoDaemon) showConnection("no daemon", `Not connected: ${error.message}. New shell starts it.`)
    else showConnection("lost", `Not connected: ${error.message}`)
    render()
    return error instanceof Unauthorized ? askForToken() : new Promise((resolve) => setTimeout(resolve, 1000))
  })
}
