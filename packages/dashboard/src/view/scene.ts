import { printable } from "@ptyard/core/internal/text"
import { keyFor } from "../model/keymap.ts"
import { formatSize, isTooSmall, layoutOf, minWindow } from "../model/layout.ts"
import type { Model, Settings } from "../model/model.ts"
import { widthOf, wrap } from "../tty/cells.ts"
import { compose, type Frame, type Span } from "../tty/painter.ts"
import { barView } from "./bar.ts"
import { dialogView } from "./dialogs.ts"
import type { Draw } from "./draw.tsx"
import { hintsView } from "./hints.ts"
import { listView } from "./list.ts"
import { paneView } from "./pane.ts"
import { stacked } from "./parts.tsx"
import { welcomeView } from "./welcome.tsx"

const outage = (connectionError: string, { host }: Settings) => ({
  // Reconnecting starts the daemon of another host, but never this machine's.
  text: `Disconnected: ${connectionError}. ${host === undefined ? "A new session starts it. " : ""}Reconnecting…`,
  bad: true,
})

/** The messages to show, the most urgent first. */
const messagesOf = ({ connectionError, mode, notice, settings, warnings }: Model) => {
  const messages: Array<{ readonly text: string; readonly bad: boolean }> = []
  if (mode.kind === "discarding")
    messages.push({ text: `${mode.reason}\nKeys go nowhere until you press ${settings.detachKey}.`, bad: true })
  const latest = connectionError === undefined ? notice : outage(connectionError, settings)
  if (latest !== undefined) messages.push(latest)
  return [...messages, ...warnings.map((text) => ({ text, bad: true }))]
}

/**
 * Draws the messages over the bottom of the boxes. If they had rows of their own, the sessions would be resized
 * whenever a message came or went.
 */
const noticeView = (draw: Draw, model: Model): Array<Span> => {
  const { window } = model
  const shown = messagesOf(model)
  if (shown.length === 0) return []
  const all = shown.flatMap(({ text }) => text.split("\n")).flatMap((line) => wrap(printable(line), window.cols - 4))
  const most = Math.floor(window.rows / 3)
  const lines = all.length > most ? [...all.slice(0, most - 1), `… ${all.length - most + 1} more lines`] : all
  const width = Math.max(...lines.map(widthOf)) + 2
  // After a program has ended, the bottom edge of its pane says how.
  const bottom = window.rows - (model.mode.kind === "discarding" ? 2 : 1)
  const room = { x: window.cols - 1 - width, y: bottom - lines.length, width, height: lines.length }
  return stacked(
    draw,
    room,
    lines.map((line) => ({ left: [[` ${line}`]], fill: shown.some(({ bad }) => bad) ? "alarm" : "selected" })),
  )
}

/** All that the dashboard shows for a model. */
export const sceneOf = (draw: Draw, model: Model): Frame => {
  const { window } = model
  if (isTooSmall(window)) {
    const quit = keyFor(model.settings, "quit")
    const lines = wrap(`The window is too small; it needs ${formatSize(minWindow)}. ${quit} quits.`, window.cols)
    return compose(
      window,
      lines.map((text, y) => ({ x: 0, y, width: window.cols, text })),
    )
  }
  const { bar, list, main, panes } = layoutOf(model)
  const views = panes.map((pane) => paneView(draw, model, pane, list === undefined, panes.length > 1))
  const dialog = dialogView(draw, model)
  const spans = [
    ...(bar === undefined ? [] : barView(draw, model, bar)),
    ...(list === undefined ? [] : listView(draw, model, list)),
    ...(views.length === 0 ? welcomeView(draw, model, main) : views.flatMap((view) => view.spans)),
    ...dialog,
    ...noticeView(draw, model),
    ...hintsView(draw, model),
  ]
  // A cursor shows only where the keys go.
  const live = model.mode.kind === "typing"
  return compose(window, spans, live ? views.find(({ cursor }) => cursor !== undefined)?.cursor : undefined)
}
