import type { Attention, HostStatus, Info, Link, ScreenState, ShellCommand, Size, Usage, Workspace } from "@ptyard/core"
import type { DashboardKeys, SavedLayout, Split, ViewerState } from "@ptyard/core/internal/viewer"
import type { Bytes, Mouse } from "../tty/input.ts"
import type { Field } from "./field.ts"
import type { Command } from "./messages.ts"

/** Which workspace something is in. */
export type WorkspaceRef = Pick<Workspace, "name" | "folder" | "host">

/** What stays the same while the dashboard runs. */
export interface Settings {
  /** The detach key, as hints show it. */
  readonly detachKey: string
  /** The bytes that a plain terminal sends for the detach key. */
  readonly detachBytes: Bytes
  readonly keys?: DashboardKeys | undefined
  readonly sessionsOutlive: boolean
  readonly color: boolean
  /** The one other machine that the sessions run on. */
  readonly host: string | undefined
  /** What `~` stands for in a folder. */
  readonly home: string
  /** The session that the dashboard itself runs in. */
  readonly ownId: string | undefined
  /** The workspace that the dashboard opens on, which is listed even without a session. Undefined to open on all. */
  readonly opensOn?: WorkspaceRef | undefined
}

/** A request that ends or restarts a session's run. */
export type EndAction = "stop" | "kill" | "restart" | "remove"

export interface Form {
  readonly kind: "form"
  readonly purpose: "new" | "rename" | "resize" | "grep"
  /** The session that the form changes; empty if there is none. */
  readonly id: string
  readonly fields: ReadonlyArray<Field & { readonly label: string; readonly placeholder: string }>
  readonly focus: number
  readonly error: string | undefined
}

/** Characters `start` to `end` of one row. */
export interface RowRange {
  readonly row: number
  readonly start: number
  readonly end: number
}

/** A frozen copy of a session's scrollback or log, which can be scrolled, searched and copied from. */
export interface History {
  readonly kind: "history"
  readonly id: string
  readonly ansi: ReadonlyArray<string>
  readonly text: ReadonlyArray<string>
  /** The rows that continue the row above. */
  readonly wrapped: ReadonlySet<number>
  readonly links: ReadonlyArray<Link>
  readonly top: number
  readonly left: number
  /** The current row, and the other end of the selection. */
  readonly cursor: number
  readonly anchor: number | undefined
  /** In a selection by character: the indexes, in those two rows, of the characters at its ends. */
  readonly column: number | undefined
  readonly anchorColumn: number | undefined
  readonly dragging: boolean
  /** The history was opened only for a mouse selection, and closes when that selection ends. */
  readonly isForMouse?: boolean
  /** The shell's commands whose rows are known, oldest first. */
  readonly commands: ReadonlyArray<ShellCommand & { readonly row: number }>
  readonly query: Field
  readonly editing: boolean
  /** Each match has one range for every row that it crosses. */
  readonly matches: ReadonlyArray<ReadonlyArray<RowRange>>
  readonly match: number
  /** The mode that the history was opened from. If that is `results`, the history's rows are lines of the log. */
  readonly back: Mode
}

/** A line of a log that holds the text searched for. `line` counts from 0. */
export interface Hit {
  readonly id: string
  readonly line: number
  readonly text: string
}

export interface Results {
  readonly kind: "results"
  readonly query: string
  readonly hits: ReadonlyArray<Hit>
  /** How many lines matched, the ones left out of `hits` included. */
  readonly total: number
  readonly searching: boolean
  /** This search continues a search of one session's history, and so opens its first hit automatically. */
  readonly opensFirst?: boolean
  readonly cursor: number
  readonly top: number
}

export interface Help {
  readonly kind: "help"
  readonly top: number
  readonly back: Mode
}

/** How a person's keys reach a session: through a full-screen attach, or by typing into its pane. */
export type InputRoute = "attached" | "typing"

export interface Palette {
  readonly kind: "palette"
  readonly query: Field
  readonly cursor: number
  /** How a session that is picked gets the keyboard. If undefined, the session is only selected. */
  readonly route: InputRoute | undefined
}

/** One run of a session's program. Keys are meant for a run, and must reach no later one. */
export interface SessionRun {
  readonly id: string
  readonly run: number
}

export interface Typing extends SessionRun {
  readonly kind: "typing"
}

/**
 * The session or dialog that had the keyboard is gone. Input was meant for that target, so all of it is dropped until
 * the detach key.
 */
export interface Discarding {
  readonly kind: "discarding"
  readonly reason: string
  /** How keys were reaching the session, if a session had the keyboard. */
  readonly route: InputRoute | undefined
}

export type Mode =
  | Palette
  | { readonly kind: "list" }
  | Typing
  | Discarding
  | { readonly kind: "filter" }
  | Help
  | { readonly kind: "confirm"; readonly question: string; readonly detail: string; readonly command: Command }
  | Form
  | History
  | Results

/** A process tree's last sample. `cpu` is in percent of a core, and takes two samples. */
export interface Load extends Usage {
  readonly at: number
  readonly cpu: number | undefined
}

export interface Model {
  readonly settings: Settings
  readonly window: Size
  /** Milliseconds on a monotonic clock, as are all other times in the model but `wallTime`. */
  readonly now: number
  /** Milliseconds since 1970, only to convert a run's `startedAt` to the monotonic clock. */
  readonly wallTime: number
  /** When each session's run began, on the monotonic clock. */
  readonly starts: ReadonlyMap<string, { readonly run: number; readonly at: number }>
  /** Undefined until the first list arrives. */
  readonly sessions: ReadonlyArray<Info> | undefined
  /** Why the sessions cannot be reached. */
  readonly connectionError: string | undefined
  readonly hosts: ReadonlyArray<HostStatus>
  readonly loads: ReadonlyMap<string, Load>
  readonly screens: ReadonlyMap<string, ScreenState>
  /** The size last asked for each session that follows its pane. */
  readonly fitted: ReadonlyMap<string, string>
  /** What `u` would start in this folder, in words. */
  readonly stackOffer: string | undefined
  /** The workspace that is shown, or undefined in the view of all. `selected`, `split`, `zoom` and `grid` are its own. */
  readonly workspace: WorkspaceRef | undefined
  /** The layouts of the workspaces as they were left, by `keyOf`. */
  readonly layouts: ReadonlyMap<string, SavedLayout & { readonly zoom?: boolean; readonly grid?: boolean }>
  /** Each checkout's branch, by `keyOf`. */
  readonly branches: ReadonlyMap<string, string | null>
  readonly selected: string | undefined
  /** The sessions that were last entered or jumped to, the latest first. */
  readonly visited: ReadonlyArray<string>
  /**
   * The route that the person has just left with the detach key. If the next key goes to another session, that session
   * is entered by the same route.
   */
  readonly detachedFrom: InputRoute | undefined
  /** The run that last had the keyboard, which a second detach key is for. */
  readonly entered: SessionRun | undefined
  /** The tree of panes, if there are several. A pane whose session is not listed does not show. */
  readonly split: Split | undefined
  /** What follows the request that is under way: its session gets a new pane along `axis`, and the keyboard by `route`. */
  readonly afterAnswer: { readonly axis?: "x" | "y" | undefined; readonly route: InputRoute | undefined } | undefined
  /** The session that the last typed key went to and when, if that key was Enter or Ctrl-D. */
  readonly submitted: { readonly id: string; readonly at: number } | undefined
  /** The text that was last copied, for pasting into a pane. */
  readonly copied: string | undefined
  /** The border that is being dragged, as the path to its fork from the root of `split`. */
  readonly dragged: ReadonlyArray<0 | 1> | undefined
  /** Whether the person has hidden the list or asked for it. Undefined leaves that to the room there is. */
  readonly hidesList: boolean | undefined
  readonly listTop: number
  readonly filter: Field
  readonly zoom: boolean
  readonly grid: boolean
  readonly mode: Mode
  /** A request is waiting for its answer. The answer decides what the next key means, so input waits too. */
  readonly busy: boolean
  readonly notice: { readonly text: string; readonly bad: boolean; readonly until: number } | undefined
  /** Messages that must not be missed. Unlike a notice, a warning stays until a key is pressed in the list. */
  readonly warnings: ReadonlyArray<string>
  /** Since when a person is known to have been looking at the selected session and its current attention. */
  readonly lookingSince: number | undefined
  /** The selected session's attention after it was cleared, so that its evidence can still be read. */
  readonly clearedAttention: Attention | undefined
  /** Where the mouse button went down in the pane. */
  readonly press: Mouse | undefined
  /** The last click in a pane, since a second click on the same cell selects a word. */
  readonly click: { readonly x: number; readonly y: number; readonly at: number } | undefined
}

export const listMode: Mode = { kind: "list" }

export const initial = (settings: Settings, window: Size, now: number, saved: ViewerState = {}): Model => ({
  settings,
  window,
  now,
  wallTime: 0,
  starts: new Map(),
  sessions: undefined,
  connectionError: undefined,
  hosts: [],
  loads: new Map(),
  screens: new Map(),
  fitted: new Map(),
  stackOffer: undefined,
  workspace: settings.opensOn,
  layouts: new Map(Object.entries(saved.layouts ?? {})),
  branches: new Map(),
  selected: undefined,
  visited: saved.attached === undefined ? [] : [saved.attached],
  detachedFrom: undefined,
  entered: undefined,
  split: undefined,
  afterAnswer: undefined,
  submitted: undefined,
  copied: undefined,
  dragged: undefined,
  hidesList: saved.hidesList || undefined,
  listTop: 0,
  filter: { value: "", at: 0 },
  zoom: false,
  grid: false,
  mode: listMode,
  busy: false,
  notice: undefined,
  warnings: [],
  lookingSince: undefined,
  clearedAttention: undefined,
  press: undefined,
  click: undefined,
})

export const sessionOf = (model: Model, id: string | undefined): Info | undefined =>
  model.sessions?.find((info) => info.id === id)

/** Shows a message for a while; a bad one for longer. */
export const showNotice = (model: Model, text: string, bad = false): Model => ({
  ...model,
  notice: { text, bad, until: model.now + (bad ? 10_000 : 3000) },
})

/** Shows a message until the person has been back in the list. */
export const warn = (model: Model, text: string): Model =>
  model.warnings.includes(text) ? model : { ...model, warnings: [...model.warnings, text] }

/** Drops all input until the detach key, and says why. */
export const discardInput = (model: Model, reason: string, route?: InputRoute): Model => ({
  ...model,
  mode: { kind: "discarding", reason, route },
  entered: undefined,
  press: undefined,
  dragged: undefined,
})

/** For how long a session's run has been going. */
export const uptimeOf = (model: Model, { id }: Info): number => model.now - (model.starts.get(id)?.at ?? model.now)

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most))

/**
 * The first row of a view of `height` rows that shows rows `first` to `last`, scrolled as little as possible from
 * `top`.
 */
export const reveal = (top: number, height: number, first: number, last = first): number =>
  Math.max(0, Math.min(first, Math.max(top, last - height + 1)))
