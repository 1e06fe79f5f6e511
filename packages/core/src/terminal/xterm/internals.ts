// All of xterm's private API that is used, which is only in this folder. The package is pinned for that reason.
import type { Size } from "../types.ts"

export interface Extended {
  /** Holds the underline's style. xterm's own getter says "dashed" for every link. */
  readonly _ext: number
  readonly underlineColor: number
  /** xterm keeps a number here, and never looks at more than whether it is 0. We keep the link itself. */
  urlId: string | 0
  clone(): Extended
}

export interface Attributes {
  fg: number
  bg: number
  extended: Extended
  clone(): Attributes
  updateExtended(): void
}

export interface Line {
  /** Three words a cell: content, foreground, background. */
  _data: Uint32Array
  readonly _extendedAttrs: Record<number, Extended | undefined>
  isWrapped: boolean
  resize(cols: number, fill: unknown): void
  getString(x: number): string
  getWidth(x: number): number
  getTrimmedLength(): number
  addCodepointToCell(x: number, code: number, width: number): void
}

export interface XtermBuffer {
  x: number
  y: number
  savedY: number
  readonly ybase: number
  readonly scrollTop: number
  readonly scrollBottom: number
  readonly tabs: Record<number, boolean | undefined>
  readonly lines: {
    readonly length: number
    get(index: number): Line
    set(index: number, line: Line): void
    push(line: Line): void
  }
  readonly _memoryCleanupQueue: { clear(): void }
  getNullCell(): unknown
}

interface Params {
  readonly params: Int32Array
  reset(): void
  addParam(value: number): void
}

type Counted = "insertLines" | "deleteLines" | "scrollUp" | "scrollDown"

export interface Handler extends Record<Counted, (params: Params) => boolean> {
  _curAttrData: Attributes
  readonly _activeBuffer: XtermBuffer
  readonly _parser: {
    precedingJoinState: number
    readonly _params: Params
    readonly _executeHandlers: Record<number, (() => void) | undefined>
  }
  parse(data: Uint8Array): void
  print(data: Uint32Array, start: number, end: number): void
  charAttributes(params: Params): boolean
  cursorUp(params: Params): boolean
  cursorPosition(params: Params): boolean
  eraseInLine(params: Params, selective: boolean): boolean
  setHyperlink(text: string): boolean
  saveCursor(): boolean
  restoreCursor(): boolean
  softReset(params: Params): boolean
  selectCharset(designation: string): boolean
  eraseInDisplay(params: Params, selective: boolean): boolean
  _eraseInBufferLine(y: number, start: number, end: number, unwrap: boolean, selective: boolean): void
  _resetBufferLine(y: number, selective: boolean): void
  _restrictCursor(maxColumn?: number): void
}

export interface Core {
  readonly _inputHandler: Handler
  readonly buffers: { readonly active: XtermBuffer; readonly normal: XtermBuffer; readonly alt: XtermBuffer }
  readonly _bufferService: Size
  readonly _charsetService: {
    readonly charset: object | undefined
    glevel: number
    _charsets: Array<object | undefined>
    setgLevel(level: number): void
  }
  readonly coreService: {
    isCursorHidden: boolean
    readonly modes: { readonly insertMode: boolean }
    readonly decPrivateModes: {
      origin: boolean
      readonly wraparound: boolean
      readonly cursorStyle?: "block" | "underline" | "bar"
      readonly cursorBlink?: boolean
    }
  }
  readonly coreMouseService: { readonly activeEncoding: "DEFAULT" | "SGR" | "SGR_PIXELS" }
}

// A cell's content word: its code point, whether combining marks are joined to it, and its width.
export const CODE = 0x1fffff
export const COMBINED = 0x200000
export const WIDTH_SHIFT = 22
// A cell's colour words: the colour, and in the background word whether the cell has extended attributes or is guarded.
export const COLOR = 0x3ffffff
export const EXTENDED = 0x10000000
export const GUARDED = 0x20000000
// Where `Extended._ext` has the underline's style.
export const UNDERLINE_SHIFT = 26
