import type { Info } from "@ptyard/core"
import { inside, type Rect } from "../model/layout.ts"
import { describe, detailsOf, type Line, linesOf } from "../model/list.ts"
import type { Model } from "../model/model.ts"
import { showsSeconds } from "../model/refresh-rate.ts"
import { sessionsInView } from "../model/workspaces.ts"
import type { Span } from "../tty/painter.ts"
import type { Draw } from "./draw.tsx"
import { boxed, counted, lengthOf, type Row, stacked } from "./parts.tsx"
import { statusOf, toneOf } from "./status.ts"
import type { Segment } from "./theme.tsx"

/**
 * The right end of a session's row. A narrower list drops the figures, then the state's word. The pane's edge still
 * shows both for the selected session.
 */
const figures = (status: ReturnType<typeof statusOf>, width: number): Array<Segment> => {
  const { state, progress, tone, running, exit, uptime, cpu, memory } = status
  const calm = state === "running" || state === "ready"
  const word = (pad = 0): Segment => [` ${(state === "working" && progress ? progress : state).padEnd(pad)}`, tone]
  const load = `${cpu.padStart(5)}${memory.padStart(5)}`
  if (width >= 46) return [word(9), [(running ? `${uptime.padStart(6)}${load}` : exit).padStart(16), "dim"]]
  if (width < 20) return []
  if (running) return [calm ? [` ${uptime}`, "dim"] : word(), [width >= 32 ? load : "", "dim"]]
  if (width >= 32) return [word(), [exit && ` ${exit}`, "dim"]]
  return [state === "exited" && exit !== "" ? [` ${exit}`, tone] : word()]
}

/** Whether the keys go to the list, or to a dialog of the list's, and not to a pane. */
const hasKeyboard = ({ mode }: Model): boolean => !["typing", "history", "discarding"].includes(mode.kind)

interface RowFacts {
  readonly width: number
  readonly seconds: boolean
  /** The sessions that the keys 1 to 9 go to. */
  readonly numbered: ReadonlyArray<string>
}

const sessionRow = (model: Model, info: Info, { width, seconds, numbered }: RowFacts): Row => {
  const status = statusOf(model, info, seconds)
  const selected = info.id === model.selected
  const { attention, restarts } = info
  // A stack's processes have telling names. For other sessions, what they run and where says more than their figures.
  const details = info.stack === null ? detailsOf(model, info).join(" · ") : ""
  const isCrowded = details !== "" && lengthOf([[`${info.name} ${details}`], ...figures(status, width)]) + 5 > width
  const right: Array<Segment> = [
    [restarts > 0 && width >= 20 ? ` ↻${restarts}` : "", "warn"],
    ...(isCrowded ? [[status.progress && ` ${status.progress}`, status.tone] as const] : figures(status, width)),
    [" "],
  ]
  const [port] = status.ports
  const portFits = port !== undefined && 3 + lengthOf([[`${info.name} ${port}`], ...right]) <= width
  return {
    left: [
      [selected ? "›" : `${numbered.indexOf(info.id) + 1 || " "}`, "dim"],
      [`${status.symbol} `, status.tone],
      [info.name, attention ? toneOf(attention) : "plain", selected || attention !== null],
      [portFits ? ` ${port}` : "", "dim"],
      [details && ` ${details}`, "dim"],
    ],
    right,
    fill: selected && hasKeyboard(model) ? "selected" : undefined,
  }
}

const hostTones = { up: "good", connecting: "dim", down: "bad" } as const

const rowOf = (model: Model, line: Line, facts: RowFacts): Row => {
  switch (line.kind) {
    case "session":
      return sessionRow(model, line.info, facts)
    case "evidence":
      return {
        left: [
          ["   ! ", toneOf(line.attention), true],
          [describe(line.attention), toneOf(line.attention)],
        ],
      }
    case "gap":
      return { left: [] }
    case "workspace": {
      const { workspace, branch } = line.summary
      return {
        left: [
          [` ${workspace.name}`, "strong"],
          [branch && ` ${branch}`, "dim"],
        ],
      }
    }
    case "stack":
      return {
        left: [
          [` ${line.text}`, "accent", true],
          [" stack", "dim"],
        ],
      }
    case "host":
      return {
        left: [[` @${line.status.host}`, "strong"]],
        right: [[` ${line.status.state} `, hostTones[line.status.state]]],
      }
    case "host-error":
      return { left: [[`   ${line.text}`, "bad"]] }
  }
}

/**
 * Says how many of the shown workspace's sessions need attention, in as many words as there is room for.
 * The session `besides` is not counted.
 */
export const needsYou = (model: Model, room: number, besides?: string): Array<Segment> => {
  const count = sessionsInView(model).filter(({ id, attention }) => attention !== null && id !== besides).length
  if (count === 0) return []
  const who = besides === undefined ? count : counted(count, "other")
  return [[room < 26 ? `!${count}` : `${who} ${count === 1 ? "needs" : "need"} you`, "warn", true]]
}

export const titleOf = ({ settings: { host } }: Model): Array<Segment> => [
  ["ptyard", "strong"],
  [host === undefined ? "" : ` @${host}`, "accent"],
]

export const listView = (draw: Draw, model: Model, box: Rect): Array<Span> => {
  const room = inside(box)
  const lines = linesOf(model)
  const shown = lines.slice(model.listTop, model.listTop + room.height)
  const numbered = lines.flatMap((line) => (line.kind === "session" ? line.info.id : [])).slice(0, 9)
  const facts = { width: room.width, seconds: showsSeconds(model), numbered }
  const sessions = sessionsInView(model)
  const running =
    model.connectionError === undefined ? sessions.filter(({ status }) => status === "running").length : "?"
  const passed = lines.filter(({ kind }) => kind === "session").length
  const filtered = model.filter.value !== ""
  return boxed(
    draw,
    box,
    {
      tone: hasKeyboard(model) ? "accent" : "dim",
      top: { left: titleOf(model), right: needsYou(model, box.width) },
      bottom: filtered
        ? {
            left: [
              ["filter: ", "dim"],
              [model.filter.value, "accent"],
            ],
            right: [[`${passed}/${sessions.length}`, "dim"]],
          }
        : {
            left: [
              [box.width < 26 ? `${running}/${sessions.length}` : `${running} of ${sessions.length} running`, "dim"],
            ],
          },
      scroll: { top: model.listTop, length: lines.length },
    },
    stacked(
      draw,
      room,
      shown.map((line) => rowOf(model, line, facts)),
    ),
  )
}
