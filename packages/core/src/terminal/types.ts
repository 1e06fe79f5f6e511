import type { Report } from "./status/report.ts"
import type { ShellMark } from "./status/shell-mark.ts"

/** A terminal's size in character cells. */
export interface Size {
  readonly cols: number
  readonly rows: number
}

/** The modes that a program has set, as far as they change what a keyboard or mouse must send. */
export interface Modes {
  readonly alternateScreen: boolean
  readonly applicationCursor: boolean
  readonly applicationKeypad: boolean
  readonly bracketedPaste: boolean
  readonly focusEvents: boolean
  readonly mouse: "none" | "x10" | "click" | "drag" | "any"
  readonly mouseEncoding: "default" | "sgr" | "sgr-pixels"
  /** The kitty keyboard protocol's flags; 0 when it is off. */
  readonly kittyKeyboard: number
  /** xterm's modifyOtherKeys level; 0 when it is off. */
  readonly modifyOtherKeys: number
}

/** The cursor, counted from 0 at the top left of the screen. */
export interface Cursor {
  readonly x: number
  readonly y: number
  readonly visible: boolean
  readonly shape: "default" | "block" | "underline" | "bar"
  readonly blinking: boolean
}

/** An index into the 256-colour palette, or `#rrggbb`. */
export type Color = number | string

/** One character on the screen. A wide one has width 2 and stands for both of its columns. */
export interface Cell {
  readonly text: string
  readonly width: number
  readonly fg?: Color
  readonly bg?: Color
  readonly bold?: boolean
  readonly dim?: boolean
  readonly italic?: boolean
  readonly underline?: boolean
  readonly blink?: boolean
  readonly inverse?: boolean
  readonly invisible?: boolean
  readonly strikethrough?: boolean
  readonly overline?: boolean
}

/** A hyperlink's cells in one row of a screen's `text`. The URL is whatever the program gave, in printable ASCII. */
export interface Link {
  readonly x: number
  readonly y: number
  readonly width: number
  readonly url: string
}

/** A terminal's own colours, each as `rgb:RRRR/GGGG/BBBB`. */
export interface TerminalColors {
  readonly foreground: string
  readonly background: string
}

/** What to include when a screen is read. */
export interface ReadOptions {
  /** Put the scrollback above the screen in `text`, `ansi` and `cells`. */
  readonly scrollback?: boolean | undefined
  /** Fill in `cells`, which is by far the largest form. */
  readonly cells?: boolean | undefined
}

/** A rendered screen. */
export interface ScreenState extends Size {
  /** One line a row, with trailing blanks and trailing blank rows trimmed. */
  readonly text: string
  /** The same rows with colours. It holds no escape but SGR, and each row starts and ends with the default pen. */
  readonly ansi: string
  /** One array a row, without the trailing default blanks. Present when asked for. */
  readonly cells?: ReadonlyArray<ReadonlyArray<Cell>>
  /** Present if there are any. */
  readonly links?: ReadonlyArray<Link>
  /** Only in `view`: the text that the program has put on the clipboard since the last screen, in base64. */
  readonly copied?: string
  /** The rows of `text`, counted from 0, that continue the row above because it wrapped. */
  readonly wrapped: ReadonlyArray<number>
  /** How many rows of `text` are scrollback. 0 unless it was asked for. */
  readonly scrollback: number
  readonly cursor: Cursor
  /** The title that the program set. */
  readonly title: string
  readonly modes: Modes
}

/** What an emulator tells its owner while it parses. */
export interface EmulatorHooks {
  /** The answer to a terminal query, to be typed into the program. */
  readonly onAnswer?: (answer: string) => void
  /** The colours to report as its own, where the program has set none. */
  readonly colors?: () => TerminalColors | undefined
  /** The bell rang (`undefined`), or the program sent a desktop notification with this text. */
  readonly onAlert?: (notification: string | undefined) => void
  /** The program reported its status. A full reset comes as a report that clears everything. */
  readonly onReport?: (report: Report) => void
  /** A shell mark was parsed. It is `length` bytes long, and ends `count` bytes into all that was written. */
  readonly onShellMark?: (mark: ShellMark, count: number, length: number) => void
}

/** A terminal without a display. Every call is synchronous. */
export interface Emulator {
  write(data: Uint8Array): void
  /** How many bytes have been written, including those of `drawRestartBanner`. */
  written(): number
  resize(size: Size): void
  read(options?: ReadOptions): ScreenState
  /** The screen's rows as plain text, right-trimmed: cheaper than `read`. */
  lines(): Array<string>
  title(): string
  /** The last write to the clipboard, in base64. Each write gives a new object. `sleep` forgets the write. */
  copied(): { readonly base64: string } | undefined
  /** The half-received sequence or character, which a reader that begins now must be given first. */
  pending(): Uint8Array
  cursor(): Cursor
  modes(): Modes
  /** Bytes that rebuild this state on a fresh terminal of the same size, with up to `history` rows of scrollback. */
  snapshot(options?: { readonly history?: number }): Uint8Array
  /**
   * A snapshot with all the scrollback that takes no drawing, because it ends in the undrawn lines as they were
   * printed. It can be several times longer than `snapshot`. Undefined unless a flood of lines is waiting to be drawn.
   */
  floodSnapshot(): Uint8Array | undefined
  /**
   * Prepares for a new run: drops a half-received sequence, returns to the main screen with default modes, and
   * prints `label` as a rule on a line of its own. Returns the bytes that do the same on a viewer's terminal.
   */
  drawRestartBanner(label: string): Uint8Array
  /** Gives up nearly all memory until the next call that needs the screen. */
  sleep(): void
}
