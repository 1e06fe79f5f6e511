import type { Info } from "@ptyard/core"
import { literalPattern, printable } from "@ptyard/core/internal/text"
import { helpLines } from "../model/help.ts"
import { centred, helpColumn, helpLayout, inside, resultsBox } from "../model/layout.ts"
import {
  clamp,
  type Form,
  type Help,
  type Hit,
  type Model,
  type Palette,
  type Results,
  sessionOf,
} from "../model/model.ts"
import { entriesOf } from "../model/palette.ts"
import { fullNameOf, hasSeveralWorkspaces } from "../model/workspaces.ts"
import { cut, widthOf, wrap } from "../tty/cells.ts"
import type { Span } from "../tty/painter.ts"
import type { Draw } from "./draw.tsx"
import { boxed, counted, fieldSegments, stacked } from "./parts.tsx"
import type { Segment, Tone } from "./theme.tsx"

type Lines = Array<Array<Segment>>

const paragraph = (text: string | undefined, width: number, tone: Tone): Lines =>
  wrap(printable(text ?? ""), width - 2).map((line) => [[` ${line}`, tone]])

/** A box in the middle. Its parts are set apart by blank rows if the window has the room. */
const dialog = (draw: Draw, model: Model, title: string, tone: Tone, partsFor: (width: number) => Array<Lines>) => {
  const width = Math.min(model.window.cols, 68)
  const parts = partsFor(width - 2).filter((part) => part.length > 0)
  const spaced = [...parts.flatMap((part) => [[], ...part]), []]
  const rows = spaced.length + 3 <= model.window.rows ? spaced : parts.flat()
  const box = centred(model.window, { width, height: rows.length + 2 })
  const content = stacked(
    draw,
    inside(box),
    rows.map((left) => ({ left })),
  )
  return boxed(draw, box, { tone, top: { left: [[title, "strong"]] } }, content)
}

const formView = (draw: Draw, model: Model, { purpose, id, fields, focus, error }: Form) => {
  const name = sessionOf(model, id)?.name
  const titles = { new: "New session", rename: `Rename ${name}`, resize: `Resize ${name}`, grep: "Search all logs" }
  const labelWidth = Math.max(...fields.map(({ label }) => label.length)) + 2
  const note = purpose === "resize" ? "Type a size, nudge it with the arrows, or fit the pane with f." : undefined
  return dialog(draw, model, titles[purpose], "accent", (width) => [
    fields.map((each, index): Array<Segment> => [
      [
        `${index === focus ? "›" : " "}${each.label.padEnd(labelWidth)}`,
        index === focus ? "accent" : "plain",
        index === focus,
      ],
      ...(index === focus ? fieldSegments(each, width - labelWidth - 1) : [[each.value.slice(0, width)] as const]),
      [each.value === "" ? each.placeholder : "", "dim"],
    ]),
    error === undefined ? paragraph(note, width, "dim") : paragraph(error, width, "bad"),
  ])
}

const helpView = (draw: Draw, model: Model, help: Help) => {
  const lines = helpLines(model.settings)
  const { box, columns, length, lastTop } = helpLayout(model.window, lines.length)
  const top = Math.min(help.top, lastTop)
  const cell = (index: number): Array<Segment> => {
    const { keys = "", text = "" } = lines[index] ?? {}
    if (keys === "") return [[text.padEnd(helpColumn), "strong"]]
    // A long list of keys takes its room from the text, and never from the next column.
    const lead = cut(`${keys.padEnd(box.width < helpColumn ? 5 : 14)} `, 0, helpColumn - 2)
    const room = helpColumn - widthOf(lead)
    return [[lead, "accent"], [text.slice(0, room - 2).padEnd(room)]]
  }
  const rows = Array.from({ length: length - top }, (_, row) => {
    const segments = Array.from({ length: columns }, (__, column) => cell(column * length + top + row)).flat()
    return {
      left: [
        [" "] as const,
        ...segments.map(([text, tone], at): Segment => [at === segments.length - 1 ? text.trimEnd() : text, tone]),
      ],
    }
  })
  const mouse: Array<Segment> = [["A click selects, the wheel scrolls, a drag copies.", "dim"]]
  const border = { top: { left: [["Keys", "strong"] as const] }, bottom: { left: mouse }, scroll: { top, length } }
  return boxed(draw, box, { tone: "accent", ...border }, stacked(draw, inside(box), rows))
}

/** A hit's line, moved left if the match would be out of sight. */
const hitSegments = ({ text }: Hit, query: string, width: number): Array<Segment> => {
  const { index = 0, 0: found = "" } = literalPattern(query).exec(text) ?? {}
  const before = text.slice(0, index).trimStart()
  const lead = widthOf(before + found) < width ? before : `…${before.slice(-Math.ceil(width / 4)).toWellFormed()}`
  return [[lead], [found, "warn", true], [text.slice(index + found.length)]]
}

const resultsView = (draw: Draw, model: Model, { query, hits, total, searching, cursor, top }: Results) => {
  const box = resultsBox(model.window)
  const room = inside(box)
  const nameOf = (info: Info | undefined) =>
    !info ? "(removed)" : hasSeveralWorkspaces(model) ? printable(fullNameOf(model, info)) : info.name
  const shown = hits.slice(top, top + room.height).map((hit) => ({ hit, name: nameOf(sessionOf(model, hit.id)) }))
  const nameWidth = clamp(Math.max(...shown.map(({ name }) => widthOf(name))), 1, Math.floor(room.width / 4))
  const rows = shown.map(({ hit, name }, index) => {
    const label = cut(name + " ".repeat(nameWidth), 0, nameWidth)
    const selected = top + index === cursor
    const left: Array<Segment> = [
      [selected ? "›" : " "],
      [`${label}  `, "accent"],
      ...hitSegments(hit, query, room.width - nameWidth - 4),
    ]
    return { left, fill: selected ? ("selected" as const) : undefined }
  })
  const count =
    total > hits.length ? `${hits.length} of ${total} lines: the newest of each log` : counted(total, "line")
  const border = {
    top: {
      left: [
        ["All logs: ", "strong"],
        [query, "warn"],
      ] satisfies Array<Segment>,
    },
    bottom: { left: [[searching ? `${count}, searching…` : count, "dim"]] satisfies Array<Segment> },
    scroll: { top, length: hits.length },
  }
  const nothing = [{ left: [[searching ? " Searching…" : " No log has that.", "dim"] as const] }]
  return boxed(draw, box, { tone: "accent", ...border }, stacked(draw, room, rows.length > 0 ? rows : nothing))
}

const paletteView = (draw: Draw, model: Model, { query, cursor }: Palette) => {
  const box = centred(model.window, { width: 68, height: 16 })
  const { width, height } = inside(box)
  const entries = entriesOf(model, query.value)
  const current = Math.min(cursor, entries.length - 1)
  const top = Math.max(0, current - height + 2)
  const rows = entries.slice(top, top + height - 1).map(({ target, label, detail }, index) => {
    const isSession = !("action" in target)
    const left: Array<Segment> = [
      [top + index === current ? "›" : " "],
      [label, "plain", isSession],
      [isSession ? `  ${detail}` : "", "dim"],
    ]
    const right: Array<Segment> = [[isSession ? "" : `${detail} `, "accent"]]
    return { left, right, fill: top + index === current ? ("selected" as const) : undefined }
  })
  const prompt = { left: [[" : ", "accent", true] as const, ...fieldSegments(query, width - 3)] }
  const nothing = { left: [[" Nothing has those letters.", "dim"] as const] }
  const content = stacked(draw, inside(box), [prompt, ...(rows.length > 0 ? rows : [nothing])])
  return boxed(draw, box, { tone: "accent", top: { left: [["Sessions and actions", "strong"]] } }, content)
}

/** The box that the current mode lays over everything else, if it has one. */
export const dialogView = (draw: Draw, model: Model): Array<Span> => {
  const { mode } = model
  switch (mode.kind) {
    case "palette":
      return paletteView(draw, model, mode)
    case "form":
      return formView(draw, model, mode)
    case "help":
      return helpView(draw, model, mode)
    case "results":
      return resultsView(draw, model, mode)
    case "confirm":
      return dialog(draw, model, `${mode.question} (y/n)`, "warn", (width) => [paragraph(mode.detail, width, "plain")])
    default:
      return []
  }
}
