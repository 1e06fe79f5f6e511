import { cellPixels } from "../input/mouse.ts"
import type { GridState } from "./grid.ts"
import { background, foreground, paletteColor } from "../palette.ts"
import { colorsOf, kittyStack, type Settings } from "./settings.ts"
import { bodyOf, commandOf, paramsOf, type Sequence } from "../parser/tokenizer.ts"
import { statusCode, statusSupport } from "../status/report.ts"
import type { TerminalColors } from "../types.ts"

const CSI = "\x1b["
const dcs = (body: string) => `\x1bP${body}\x1b\\`

/** A VT220 with colour. */
const deviceAttributes = `${CSI}?62;22c`

const privateMode = (mode: number, { modes, cursor }: GridState): boolean | undefined =>
  ({
    1: modes.applicationCursor,
    6: modes.origin,
    7: modes.wrap,
    9: modes.mouse === "x10",
    12: modes.blink,
    25: cursor.visible,
    45: modes.reverseWrap,
    47: modes.alternateScreen,
    66: modes.applicationKeypad,
    1000: modes.mouse === "click",
    1002: modes.mouse === "drag",
    1003: modes.mouse === "any",
    1004: modes.focusEvents,
    1006: modes.mouseEncoding === "sgr",
    1016: modes.mouseEncoding === "sgr-pixels",
    1047: modes.alternateScreen,
    1049: modes.alternateScreen,
    2004: modes.bracketedPaste,
    2026: modes.synchronized,
  })[mode]

const modeStatus = (on: boolean | undefined) => (on === undefined ? 0 : on ? 1 : 2)

const position = ({ cursor, modes, page }: GridState) =>
  `${cursor.y + 1 - (modes.origin ? page.top : 0)};${cursor.x + 1}`

const windowReport = (report: number, { cols, rows }: GridState): string | undefined =>
  ({
    11: `${CSI}1t`,
    13: `${CSI}3;0;0t`,
    14: `${CSI}4;${rows * cellPixels.height};${cols * cellPixels.width}t`,
    15: `${CSI}5;${rows * cellPixels.height};${cols * cellPixels.width}t`,
    16: `${CSI}6;${cellPixels.height};${cellPixels.width}t`,
    18: `${CSI}8;${rows};${cols}t`,
    19: `${CSI}9;${rows};${cols}t`,
  })[report]

const isLight = ({ background }: TerminalColors) => {
  const [red = 0, green = 0, blue = 0] = (reportedColor(background)?.slice(4).split("/") ?? []).map((channel) =>
    Number.parseInt(channel, 16),
  )
  return 0.3 * red + 0.59 * green + 0.11 * blue > 0x8000
}

const answerCsi = (
  query: Sequence,
  grid: () => GridState,
  settings: Settings,
  own: TerminalColors,
): string | undefined => {
  const [first] = paramsOf(query)
  switch (query.id) {
    case "c":
      return first === 0 ? deviceAttributes : undefined
    case ">c":
      return first === 0 ? `${CSI}>1;276;0c` : undefined
    case "=c":
      return first === 0 ? dcs("!|00000000") : undefined
    case ">q":
      return first === 0 ? dcs(">|ptyard") : undefined
    case "n":
      return first === 5 ? `${CSI}0n` : first === 6 ? `${CSI}${position(grid())}R` : undefined
    case "?n":
      return first === 6
        ? `${CSI}?${position(grid())}R`
        : first === 996
          ? `${CSI}?997;${isLight(own) ? 2 : 1}n`
          : undefined
    case "$p":
      return `${CSI}${first};${modeStatus({ 4: grid().modes.insert, 20: grid().modes.newLine }[first])}$y`
    case "?$p":
      return `${CSI}?${first};${modeStatus(privateMode(first, grid()))}$y`
    case "?u":
      // With a number, the sequence is an answer. Answering that would loop for ever with a program that echoes its
      // input.
      return bodyOf(query) === "?" ? `${CSI}?${kittyStack(settings).at(-1)}u` : undefined
    case "?m":
      return first === 4 ? `${CSI}>4;${settings.modifyOtherKeys}m` : undefined
    case "t":
      return windowReport(first, grid())
  }
  return undefined
}

/** `#rgb`, `#rrggbb` or `rgb:r/g/b` in the form of a report. Colour names are not known. */
const reportedColor = (spec: string): string | undefined => {
  const hash = /^#((?:[\da-f]{3}){1,4})$/i.exec(spec)?.[1]
  const channels = hash
    ? hash.match(new RegExp(`.{${hash.length / 3}}`, "g"))
    : /^rgb:([\da-f]{1,4})\/([\da-f]{1,4})\/([\da-f]{1,4})$/i.exec(spec)?.slice(1)
  return channels ? `rgb:${channels.map((digits) => digits.repeat(4).slice(0, 4).toLowerCase()).join("/")}` : undefined
}

const defaultColor = (key: string, own: TerminalColors) =>
  key.startsWith("4;")
    ? paletteColor(Number(key.slice(2)))
    : ["10", "12", "17"].includes(key)
      ? own.foreground
      : own.background

const answerOsc = (query: Sequence, settings: Settings, own: TerminalColors): string => {
  const { code, text } = commandOf(query)
  const terminator = query.data[query.end - 1] === 0x07 ? "\x07" : "\x1b\\"
  // The answer begins like the query, and a program that echoes its input would send it back for ever.
  if (code === statusCode) return text === "?" ? `\x1b]${statusSupport}${terminator}` : ""
  return colorsOf(code, text)
    .filter(([, spec]) => spec === "?")
    .map(([key]) => {
      const color = reportedColor(settings.colors.get(key) ?? "") ?? reportedColor(defaultColor(key, own))
      return `\x1b]${key};${color}${terminator}`
    })
    .join("")
}

const setting = (name: string, { cursorState, page, cursorStyle }: GridState): string | undefined =>
  new Map([
    ["m", `0${cursorState.pen.sgr && ";"}${cursorState.pen.sgr}`],
    ["r", `${page.top + 1};${page.bottom + 1}`],
    [" q", `${cursorStyle || 2}`],
    ['"q', cursorState.pen.guarded ? "1" : "0"],
    ['"p', "62;1"],
  ]).get(name)

const toHex = (text: string) => Buffer.from(text).toString("hex").toUpperCase()
const capabilities = new Map(
  Object.entries({ TN: "xterm-256color", Co: "256", colors: "256", RGB: "8" }).map(([name, value]) => [
    toHex(name),
    toHex(value),
  ]),
)

const answerDcs = (query: Sequence, grid: () => GridState): string | undefined => {
  const [, kind, request = ""] = /^[\d;]*([$+])q(.*)$/s.exec(bodyOf(query)) ?? []
  if (kind === "$") {
    const value = setting(request, grid())
    return dcs(value === undefined ? "0$r" : `1$r${value}${request}`)
  }
  if (kind !== "+") return undefined
  // Only hexadecimal names are repeated, so that output cannot have text of its choice typed.
  const answerOne = (name: string) => {
    const value = capabilities.get(name.toUpperCase())
    return dcs(value ? `1+r${name}=${value}` : `0+r${/^[\da-f]{1,64}$/i.test(name) ? name : ""}`)
  }
  return request.split(";", 64).map(answerOne).join("")
}

/**
 * The answer to a query. There is none for what a session lacks (graphics, printers, fonts), nor for the title and
 * the clipboard, which would let output type text of its choice.
 */
export const answerTo = (
  query: Sequence,
  grid: () => GridState,
  settings: Settings,
  own: TerminalColors = { foreground, background },
): string | undefined => {
  if (query.kind === "csi") return answerCsi(query, grid, settings, own)
  if (query.kind === "osc") return answerOsc(query, settings, own) || undefined
  if (query.kind === "dcs") return answerDcs(query, grid)
  return query.kind === "esc" ? deviceAttributes : undefined
}
