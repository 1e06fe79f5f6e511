import type { Input } from "../tty/input.ts"
import type { Model } from "./model.ts"

/** Keys, what they do, and the word for it in the hints (none: it shows only in the help). */
export interface Binding {
  readonly keys: ReadonlyArray<string>
  readonly help: string
  readonly hint?: string
}

const bind = (keys: string, help: string, hint?: string): Binding => ({ keys: keys.split(" "), help, hint })

/** The name that the detach key goes by here, whichever key it is. */
export const detach = "Detach"

/** Every key of the dashboard, by mode and action. Handlers, hints and help all read it. Hints show in this order. */
export const keymap = {
  list: {
    attach: bind("Enter", "attach, full screen", "attach"),
    back: bind("Esc", "undo zoom, grid or filter", "back"),
    new: bind("n", "start a new session", "new"),
    attention: bind("a Tab", "next session that needs you", "needs you"),
    type: bind("i", "type into the pane", "type"),
    stop: bind("x", "stop", "stop"),
    kill: bind("X", "kill", "kill"),
    restart: bind("r", "restart", "restart"),
    resize: bind("R", "resize", "resize"),
    search: bind("/", "search this session", "search"),
    history: bind("s", "scroll through its history", "scroll"),
    pageUp: bind("PgUp", "the same, a page up"),
    zoom: bind("z", "zoom the pane", "zoom"),
    grid: bind("g", "show sessions in a grid", "grid"),
    filter: bind("f", "filter the list", "filter"),
    grep: bind("S", "search all logs", "all logs"),
    remove: bind("d", "remove, with its logs", "remove"),
    rename: bind("e", "rename", "rename"),
    up: bind("u", "start its stack, or this folder's"),
    next: bind("j Down", "next session"),
    previous: bind("k Up", "previous session"),
    left: bind("h Left", "in the grid, to the left"),
    right: bind("l Right", "in the grid, to the right"),
    first: bind("Home", "first session"),
    last: bind("G End", "last session"),
    redraw: bind("C-l", "draw the screen again"),
    help: bind("?", "list all keys", "help"),
    quit: bind("q C-c", "quit", "quit"),
  },
  typing: {
    leave: bind(detach, "back to the list", "back to the list"),
  },
  history: {
    up: bind("k Up", "a line up", "up"),
    down: bind("j Down", "a line down", "down"),
    search: bind("/", "search", "search"),
    older: bind("n", "next match, upwards", "next"),
    newer: bind("N", "previous match", "previous"),
    select: bind("v Space", "select lines from here", "select"),
    copy: bind("y Enter", "copy the lines", "copy"),
    pageUp: bind("PgUp C-b C-u", "a page up", "page"),
    pageDown: bind("PgDn C-f C-d", "a page down"),
    first: bind("g Home", "to the start", "start"),
    last: bind("G End", "to the end", "end"),
    left: bind("h Left", "pan left"),
    right: bind("l Right", "pan right"),
    help: bind("?", "list all keys"),
    leave: bind("Esc q C-c", "go back", "back"),
  },
  prompt: {
    accept: bind("Enter", "keep the filter or search", "keep"),
    previous: bind("Up", "the match above"),
    next: bind("Down", "the match below"),
    cancel: bind("Esc C-c", "drop it", "cancel"),
  },
  results: {
    open: bind("Enter", "jump to the line", "jump"),
    next: bind("j Down", "next line", "down"),
    previous: bind("k Up", "previous line", "up"),
    pageDown: bind("PgDn", "a page down"),
    pageUp: bind("PgUp", "a page up"),
    again: bind("S /", "search for something else", "search"),
    leave: bind("Esc q C-c", "go back", "back"),
  },
  form: {
    submit: bind("Enter", "submit", "ok"),
    next: bind("Tab Down", "next field", "next field"),
    previous: bind("S-Tab Up", "previous field"),
    cancel: bind("Esc C-c", "cancel", "cancel"),
  },
  resize: {
    submit: bind("Enter", "take this size", "ok"),
    fit: bind("f", "fit and follow the pane", "fit pane"),
    narrower: bind("Left", "a column less", "narrower"),
    wider: bind("Right", "a column more", "wider"),
    shorter: bind("Up", "a row less", "shorter"),
    taller: bind("Down", "a row more", "taller"),
    cancel: bind("Esc C-c", "cancel", "cancel"),
  },
  confirm: {
    yes: bind("y Y", "go ahead", "yes"),
    no: bind("n N Esc q C-c", "do not", "no"),
  },
  help: {
    down: bind("j Down", "a line down", "down"),
    up: bind("k Up", "a line up", "up"),
    pageDown: bind("PgDn Space", "a page down"),
    pageUp: bind("PgUp", "a page up"),
    leave: bind("Esc q ? C-c", "close", "close"),
  },
}

type Context = keyof typeof keymap
type Action<C extends Context> = keyof (typeof keymap)[C]

export const bindingsOf = (context: Context): Array<Binding> => Object.values(keymap[context])

/** The action that an input stands for, if it is a key with one. */
export const actionOf = <C extends Context>(context: C, input: Input): Action<C> | undefined => {
  if (input.kind !== "key") return undefined
  const name = input.name === " " ? "Space" : input.name
  // `Object.keys` forgets which object's keys these are.
  return Object.keys(keymap[context])[bindingsOf(context).findIndex(({ keys }) => keys.includes(name))] as Action<C>
}

/** The part of the keymap that handles keys now. */
export const contextOf = ({ mode }: Model): Context => {
  if (mode.kind === "filter" || (mode.kind === "history" && mode.editing)) return "prompt"
  return mode.kind === "form" && mode.purpose === "resize" ? "resize" : mode.kind
}

const arrows: Record<string, string> = { Up: "↑", Down: "↓", Left: "←", Right: "→" }

/** A key's name as it is shown. */
export const labelOf = (key: string, detachKey: string): string =>
  key === detach ? detachKey : (arrows[key] ?? key.replace(/^C-/, "^").replace(/^S-/, "Shift-"))

const titles: Record<Context, string> = {
  list: "Sessions",
  typing: "Attached or typing",
  history: "History",
  prompt: "Filter and search",
  results: "Hits in the logs",
  form: "Forms",
  resize: "Resize",
  confirm: "Questions",
  help: "This help",
}

/** A line of the help: a heading has no keys, and a blank line no text either. */
interface HelpLine {
  readonly keys: string
  readonly text: string
}

export const helpLines = (detachKey: string): Array<HelpLine> =>
  // `Object.keys` forgets which object's keys these are.
  (Object.keys(keymap) as Array<Context>)
    .flatMap((context) => [
      { keys: "", text: "" },
      { keys: "", text: titles[context] },
      ...bindingsOf(context).map(({ keys, help }) => ({
        keys: keys.map((key) => labelOf(key, detachKey)).join(" "),
        text: help,
      })),
    ])
    .slice(1)
