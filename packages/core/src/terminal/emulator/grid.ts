import type { Cell, Cursor, Modes, Size } from "../types.ts"

export type Style = Omit<Cell, "text" | "width">

/** How characters are drawn. */
export interface Pen {
  /** The SGR parameters that set this pen, starting from the default pen. */
  readonly sgr: string
  readonly style: Style
  /** Whether selective erasing spares the character. */
  readonly guarded: boolean
  /** The target of the character's hyperlink, or an empty string. */
  readonly link: string
}

export const defaultPen: Pen = { sgr: "", style: {}, guarded: false, link: "" }

/** Neighbouring cells with one pen and one width. A character with combining marks is a run of its own. */
export interface Run {
  /** Empty for cells that were erased or never written, whose pen has only a background. */
  readonly text: string
  readonly cells: number
  readonly cellWidth: number
  readonly pen: Pen
}

/** A row's runs cover all of its columns. */
export interface Row {
  readonly runs: ReadonlyArray<Run>
  /** Whether this row continues the row above. */
  readonly wrapped: boolean
}

/** The designators of G0 to G3 (`B` is ASCII), and which of them is in use. */
export interface Charsets {
  readonly slots: ReadonlyArray<string>
  readonly active: number
}

/** The cursor's position, origin mode, pen and character sets: all that "save cursor" (DECSC) saves. */
export interface CursorState {
  /** One past the last column while a wrap is pending. */
  readonly x: number
  readonly y: number
  readonly origin: boolean
  readonly pen: Pen
  readonly charsets: Charsets
}

/** The main or the alternate screen. */
export interface Page {
  /** How many rows of scrollback the page has. */
  readonly history: number
  /** Row 0 is the top of the screen, and the scrollback has negative numbers. */
  row(y: number): Row
  readonly top: number
  readonly bottom: number
  readonly tabs: ReadonlyArray<number>
  readonly saved: CursorState | undefined
}

interface GridModes extends Omit<Modes, "kittyKeyboard" | "modifyOtherKeys"> {
  readonly insert: boolean
  readonly newLine: boolean
  readonly origin: boolean
  readonly wrap: boolean
  readonly reverseWrap: boolean
  readonly blink: boolean
  readonly synchronized: boolean
}

/** A view of a grid, valid until its next write. */
export interface GridState extends Size {
  readonly main: Page
  /** The page that shows. */
  readonly page: Page
  readonly cursorState: CursorState
  readonly cursor: Cursor
  /** The parameter of the sequence that set the cursor's shape; 0 is the default. */
  readonly cursorStyle: number
  readonly modes: GridModes
  /** Whether the last thing written was the character before the cursor, which a program can then repeat. */
  readonly repeatable: boolean
}

/** The cells, the cursor and the modes that govern them. It takes whole tokens, and no escape string but what `linkTo` gives. */
export interface Grid {
  write(data: Uint8Array | string): void
  resize(size: Size): void
  state(): GridState
}

/** The default number of rows of scrollback, which the settings can change. */
export const scrollbackRows = 1000

/** A run's characters, one a cell. */
export const charactersOf = (run: Run): Array<string> =>
  run.text === "" ? Array<string>(run.cells).fill("") : run.cells === 1 ? [run.text] : [...run.text]
