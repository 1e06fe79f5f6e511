// An element that takes the focus when no terminal can. If the page itself had the focus, Tab and Enter would press
// rows and buttons.
import { element, showText } from "./dom.ts"

const sink = element("discard")

/** Drops all keys until the person moves the focus with Ctrl-\ or a click, and says why. */
export const discardKeys = (reason: string): void => {
  showText("discard", `${reason} Keys go nowhere until you press Ctrl-\\ or choose a session.`)
  sink.focus()
}

sink.onkeydown = (event) => {
  const isBrowserShortcut = event.ctrlKey || event.metaKey || /^F\d/.test(event.key)
  if (!isBrowserShortcut) event.preventDefault()
}
sink.onblur = () => {
  // When the whole window loses the focus, this element stays active and gets the focus back later, so it stays
  // visible.
  if (document.activeElement !== sink) sink.hidden = true
}
// A dialog keeps the focus while it is open, and cannot give it back to a terminal that has gone.
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", () => {
    if (!sink.hidden) sink.focus()
  })
}
