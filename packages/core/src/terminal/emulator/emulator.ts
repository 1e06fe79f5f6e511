import { deflateRawSync, inflateRawSync } from "node:zlib"
import { makeCollector } from "../parser/collector.ts"
import { drawOnlySpanAt } from "../parser/draw-only-span.ts"
import { linkTo, targetOf } from "../parser/links.ts"
import { makeNotificationReader } from "../parser/notifications.ts"
import { clamped, isQuery } from "../parser/queries.ts"
import { commandOf, makeTokenizer, paramsOf, type Sequence } from "../parser/tokenizer.ts"
import { reportOf } from "../status/report.ts"
import { type ShellMark, shellMarkOf } from "../status/shell-mark.ts"
import type { Emulator, EmulatorHooks, Size } from "../types.ts"
import { makeGrid } from "../xterm/make-grid.ts"
import { answerTo } from "./answers.ts"
import { makeBacklog } from "./backlog.ts"
import { type Grid, type GridState, scrollbackRows } from "./grid.ts"
import { modesOf, readScreen, textOf } from "./read.ts"
import { restoreDefaultModes, restartRule } from "./restart.ts"
import { applySetting, makeSettings } from "./settings.ts"
import { snapshotOf } from "./snapshot.ts"

const BEL = 0x07
const LF = 0x0a
const ESC = 0x1b
const nothing = new Uint8Array(0)

/**
 * Where a draw-only span could next begin. That is at least 32 bytes on, since changing paths costs more than
 * tokenizing a few bytes does.
 */
const nextBoundary = (data: Uint8Array, from: number): number => {
  let at = Math.min(from + 32, data.length)
  while (at < data.length && data[at] !== ESC && data[at - 1] !== LF) at++
  return at
}

const markOf = (sequence: Sequence): ShellMark | undefined => {
  if (sequence.kind === "osc") return shellMarkOf(sequence)
  const isPasteMode = (sequence.id === "?h" || sequence.id === "?l") && paramsOf(sequence).includes(2004)
  return isPasteMode ? { type: sequence.id === "?h" ? "editorOn" : "editorOff" } : undefined
}

export interface EmulatorOptions {
  /** Take no fast path. Tests compare the fast paths with this one. */
  readonly plain?: boolean
  /** How many rows are kept above the screen. */
  readonly scrollback?: number
}

/**
 * A terminal without a display. The tokenizer stands in front of the grid: it keeps what is half received, and
 * queries, alerts and escape strings other than links never reach the grid.
 */
export const makeEmulator = (
  initial: Size,
  hooks: EmulatorHooks = {},
  { plain = false, scrollback = scrollbackRows }: EmulatorOptions = {},
): Emulator => {
  let size = { cols: initial.cols, rows: initial.rows }
  let awake: Grid | undefined
  /** The deflated snapshot of a sleeping grid. */
  let asleep: Uint8Array | undefined
  const settings = makeSettings()
  const drawn = makeCollector()
  const notificationOf = makeNotificationReader()
  /**
   * `written` counts all bytes that the emulator has been given, and `untokenized` those that bypassed the tokenizer.
   */
  let written = 0
  let untokenized = 0
  let copied: ReturnType<Emulator["copied"]>

  const grid = (): Grid => {
    if (awake) return awake
    awake = makeGrid(size, scrollback, plain)
    if (asleep) awake.write(inflateRawSync(asleep))
    asleep = undefined
    return awake
  }

  const backlog = makeBacklog({ grid, isAwake: () => awake !== undefined, rows: () => size.rows, scrollback })

  const draw = () => {
    const bytes = drawn.take()
    if (plain) return grid().write(bytes)
    if (bytes.length === 0) return
    const span = drawOnlySpanAt(bytes, 0)
    backlog.add(bytes, span.end === bytes.length ? span : undefined)
  }

  const state = (): GridState => {
    draw()
    backlog.flush()
    return grid().state()
  }

  const tokenizer = makeTokenizer({
    text: drawn.add,
    control(code) {
      if (code === BEL) hooks.onAlert?.(undefined)
      drawn.addControl(code)
    },
    sequence(sequence, tokenized) {
      applySetting(settings, sequence)
      const mark = hooks.onShellMark && markOf(sequence)
      if (mark) hooks.onShellMark?.(mark, untokenized + tokenized, sequence.end - sequence.start)
      const isReset = sequence.kind === "esc" && sequence.id === "c"
      if (isReset) hooks.onReport?.({ type: "clear", id: "" })
      if (isQuery(sequence)) {
        const answer = hooks.onAnswer && answerTo(sequence, state, settings, hooks.colors?.())
        if (answer) hooks.onAnswer?.(answer)
      } else if (sequence.kind === "osc") {
        const { code, text } = commandOf(sequence)
        if (code === 8) drawn.addText(linkTo(targetOf(text)))
        const base64 = code === 52 && /^\w*;([\w+/]+=*)$/.exec(text)?.[1]
        if (base64) copied = { base64 }
        const notification = notificationOf(sequence)
        if (notification !== undefined) hooks.onAlert?.(notification)
        const report = hooks.onReport && reportOf(sequence)
        if (report) hooks.onReport?.(report)
      } else if (isReset && !plain) {
        drawn.take()
        backlog.reset()
      } else if (sequence.kind === "csi" || sequence.kind === "esc") {
        const shorter = clamped(sequence)
        if (shorter) drawn.addText(shorter)
        else drawn.add(sequence.data, sequence.start, sequence.end)
      }
    },
  })

  const tokenize = (data: Uint8Array) => {
    drawn.open(data)
    tokenizer.push(data)
    draw()
    drawn.open(nothing)
  }

  const write = (data: Uint8Array) => {
    written += data.length
    if (plain) return tokenize(data)
    for (let at = 0; at < data.length;) {
      if (tokenizer.idle()) {
        const span = drawOnlySpanAt(data, at)
        backlog.add(data.subarray(at, span.end), span)
        untokenized += span.end - at
        at = span.end
      }
      if (at < data.length) {
        const end = nextBoundary(data, at)
        tokenize(data.subarray(at, end))
        at = end
      }
    }
  }

  const writeText = (text: string): Uint8Array => {
    const bytes = Buffer.from(text)
    write(bytes)
    return bytes
  }

  return {
    write,
    written: () => written,
    resize({ cols, rows }) {
      if (cols === size.cols && rows === size.rows) return
      backlog.flush()
      if (awake || asleep) grid().resize({ cols, rows })
      size = { cols, rows }
    },
    read: (options) => readScreen(state(), settings, options),
    lines() {
      const { page, rows } = state()
      return Array.from({ length: rows }, (_, y) => textOf(page.row(y)))
    },
    title: () => settings.title,
    copied: () => copied,
    pending: tokenizer.pending,
    cursor: () => state().cursor,
    modes: () => modesOf(state(), settings),
    snapshot: (options) =>
      Buffer.concat([Buffer.from(snapshotOf(state(), settings, options?.history ?? scrollback)), tokenizer.pending()]),
    floodSnapshot() {
      const lines = backlog.flood()
      if (!lines) return undefined
      const before = grid().state()
      if (before.modes.alternateScreen || before.page.top > 0 || before.page.bottom < before.rows - 1) return undefined
      // The lines push out every row that is drawn now.
      const page = { ...before.page, row: () => ({ runs: [], wrapped: false }) }
      return Buffer.concat([
        Buffer.from(snapshotOf({ ...before, main: page, page }, settings, 0)),
        lines,
        tokenizer.pending(),
      ])
    },
    drawRestartBanner(label) {
      const cancel = writeText(tokenizer.idle() ? "" : "\x18")
      const leave = writeText(restoreDefaultModes(state(), settings))
      return Buffer.concat([cancel, leave, writeText(restartRule(state(), label))])
    },
    sleep() {
      copied = undefined
      if (!awake && backlog.isSmall()) return
      // The copy is of the exact size, where zlib's result is a slice of a larger buffer.
      asleep = new Uint8Array(deflateRawSync(snapshotOf(state(), makeSettings(), scrollback), { level: 1 }))
      awake = undefined
    },
  }
}
