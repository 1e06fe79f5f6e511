import type { Cursor, Info } from "@ptyard/core"
import { printable } from "@ptyard/core/internal/text"
import { commandLineOf } from "../model/command-line.ts"
import { commandAt } from "../model/commands.ts"
import { isOnlyLogLeft } from "../model/history.ts"
import { formatSize, inside, type Pane } from "../model/layout.ts"
import { activityOf, attentionOf, describe, detailsOf } from "../model/list.ts"
import type { History, Model } from "../model/model.ts"
import { showsSeconds } from "../model/refresh-rate.ts"
import { branchBeside, keyOf, ownerOf, workspaceOf } from "../model/workspaces.ts"
import type { Span } from "../tty/painter.ts"
import { historyContent, isCropped, liveContent } from "./content.ts"
import type { Draw } from "./draw.tsx"
import { needsYou } from "./list.ts"
import { boxed, counted, type Labels, lengthOf, stacked } from "./parts.tsx"
import { statusOf, toneOf } from "./status.ts"
import { type Segment, Segments } from "./theme.tsx"

/** As many of `parts` as fit in `room`, from the first. */
const joinWhatFits = (parts: ReadonlyArray<Segment>, room: number): Array<Segment> =>
  parts
    .filter(([text]) => text !== "")
    .reduce<Array<Segment>>((segments, part) => {
      const longer: Array<Segment> = segments.length === 0 ? [part] : [...segments, [" · ", "dim"], part]
      return lengthOf(longer) <= room ? longer : segments
    }, [])

const header = (model: Model, { info, box }: Pane, standsOut: boolean, cropped: boolean): Labels => {
  const { symbol, tone } = statusOf(model, info, false)
  const command = commandLineOf(info.command, info.args)
  const details = info.stack === null ? detailsOf(model, info) : [info.title]
  const title = details.filter((each) => ![info.name, info.command, command].includes(each)).join(" · ")
  const name: Array<Segment> = [
    [`${symbol} `, tone],
    [info.host === undefined ? "" : `${info.host}:`, "dim"],
    standsOut ? [` ${info.name} `, "selected", true] : [info.name, "strong"],
  ]
  const facts: Array<Segment> = [
    [ownerOf(model, info), "accent"],
    [cropped ? "cropped" : "", "warn"],
    [branchBeside(info.workspace, model.branches.get(keyOf(workspaceOf(info)))), "dim"],
    [formatSize(info), "dim"],
    [info.viewers > 0 ? `${info.viewers} attached` : "", "accent"],
  ]
  const rest: Array<Segment> = [
    [title && `  ${title}`],
    [command === info.name || `${info.args}` === "-l" ? "" : `  ${command}`.slice(0, box.width), "dim"],
  ]
  const room = box.width - 7 - lengthOf(name) - Math.min(lengthOf(box.width < 60 ? rest.slice(0, 1) : rest), 16)
  // Whose a session is matters more than what it runs.
  const right = joinWhatFits(
    facts,
    Math.max(room, Math.min(lengthOf(facts.slice(0, 1)), box.width - 7 - lengthOf(name))),
  )
  const left = box.width - 7 - lengthOf([...name, ...right]) < 8 ? name : [...name, ...rest]
  return { left, right }
}

const endingOf = ({ endedBy, exitCode, signal }: Info) => {
  if (endedBy === "daemon-crash") return "the daemon crashed"
  return signal ?? (exitCode === null ? "the code is not known" : "")
}

const footer = (model: Model, { info, box }: Pane, alone: boolean, mode: Array<Segment>): Labels => {
  const { state, progress, tone, exit, uptime, ports, cpu, memory } = statusOf(model, info, showsSeconds(model))
  const attention = attentionOf(model, info)
  const message = activityOf(info)?.message
  const doing: Array<Segment> = message ? [[printable(message).slice(0, box.width >> 1), "dim"]] : []
  const evidence: Array<Segment> =
    attention === undefined
      ? doing
      : [[`! ${describe(attention)}`, info.attention === null ? "plain" : toneOf(attention), info.attention !== null]]
  const left: Array<Segment> = mode.length === 0 ? evidence : mode
  const figures: Array<Segment> = [
    ...(alone ? needsYou(model, box.width, info.id) : []),
    [`${state} ${progress}`.trim(), tone],
    [exit, "dim"],
    [exit && endingOf(info), "dim"],
    [`${ports.slice(0, 4).join(" ")}${ports.length > 4 ? " …" : ""}`, "accent"],
    [uptime && `up ${uptime}`, "dim"],
    [info.restarts > 0 ? counted(info.restarts, "restart") : "", "warn"],
    [cpu && `cpu ${cpu}`, "dim"],
    [memory && `mem ${memory}`, "dim"],
  ]
  return { left, right: joinWhatFits(figures, box.width - 4 - (left.length > 0 ? lengthOf(left) + 3 : 0)) }
}

const historyLabel = (history: History): Array<Segment> => {
  const { back, cursor, text, query, matches, match } = history
  const position: Segment = [
    ` ${back.kind === "results" ? "log" : "history"} ${cursor + 1}/${text.length} `,
    "selected",
  ]
  const { exitCode = null } = commandAt(history) ?? {}
  if (query.value === "")
    return exitCode === null ? [position] : [position, [` exit ${exitCode}`, exitCode === 0 ? "good" : "bad"]]
  if (isOnlyLogLeft(history)) return [position, [" no match; Enter searches the log", "warn"]]
  const found: Segment =
    matches.length === 0 ? [" no match", "bad"] : [` match ${matches.length - match} of ${matches.length}`, "accent"]
  return [position, found, [` /${query.value}`, "dim"]]
}

/**
 * Draws a session's box. `alone` says that no list is shown, so the box must say how many other sessions need
 * attention.
 */
export const paneView = (
  draw: Draw,
  model: Model,
  pane: Pane,
  alone: boolean,
  isOneOfSeveral: boolean,
): { spans: Array<Span>; cursor?: Cursor } => {
  const { info, box, body, banner } = pane
  const { mode } = model
  const selected = info.id === model.selected
  const history = selected && mode.kind === "history" ? mode : undefined
  const typing = selected && mode.kind === "typing"
  const content = history
    ? { spans: historyContent(history, body, model.settings.color), cursor: undefined }
    : liveContent(model.screens.get(info.id), body, typing)
  const { tone } = statusOf(model, info, false)
  const bannerTone = tone === "good" || tone === "dim" ? "warn" : tone
  const bannerRows = banner.map((line): { left: Array<Segment> } => ({ left: [[`▌ ${line}`, bannerTone]] }))
  const label: Array<Segment> = history ? historyLabel(history) : typing ? [[" typing ", "selected"]] : []
  // Only the box that has the keyboard has a coloured border. A pane in focus stands for a list that is hidden.
  const focused = label.length > 0 || (selected && isOneOfSeveral && alone)
  const spans = boxed(
    draw,
    box,
    {
      tone: focused ? "accent" : isOneOfSeveral && info.attention !== null ? toneOf(info.attention) : "dim",
      top: header(model, pane, selected && isOneOfSeveral, isCropped(model.screens.get(info.id), body)),
      bottom: footer(model, pane, alone && selected, label),
      scroll: history && { top: history.top, length: history.text.length },
    },
    [...stacked(draw, { ...inside(box), height: banner.length }, bannerRows), ...content.spans],
  )
  const drawInGutter = (row: number, segment: Segment) => {
    const y = row - (history?.top ?? 0)
    if (y >= 0 && y < body.height)
      spans.push(...draw({ x: box.x, y: body.y + y, width: 1, height: 1 }, Segments, { segments: [segment] }))
  }
  for (const { row, exitCode } of history?.commands ?? [])
    drawInGutter(row, exitCode === null ? ["•", "accent"] : exitCode === 0 ? ["✓", "good"] : ["✗", "bad"])
  if (history) drawInGutter(history.cursor, ["›", "selected", true])
  return { spans, cursor: selected && info.status === "running" ? content.cursor : undefined }
}
