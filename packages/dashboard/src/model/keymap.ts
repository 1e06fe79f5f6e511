import { type DashboardAction, type DashboardKeys, yieldsItsKey } from "@ptyard/core/internal/viewer"
import type { Input } from "../tty/input.ts"
import type { Model } from "./model.ts"

/**
 * The keys of an action, its text in the help, and its word in the hints. Without `hint`, it shows only in the help.
 */
interface Binding {
  readonly keys: ReadonlyArray<string>
  readonly help: string
  readonly hint?: string
}

const bind = (keys: string, help: string, hint?: string): Binding => ({
  keys: keys.split(" ").filter(Boolean),
  help,
  hint,
})

/** The key name that stands for the detach key in the keymap, whichever key the user has chosen. */
export const detach = "Detach"

/** Every key of the dashboard, by mode and action. Handlers, hints and help all read it. Hints show in this order. */
export const keymap = {
  list: {
    attach: bind("Enter", "attach, full screen", "attach"),
    back: bind("Esc", "undo zoom, grid or filter", "back"),
    type: bind("i", "type into the pane", "type"),
    attention: bind("a Tab", "next session that needs you", "needs you"),
    toggleList: bind("b", "hide or show the list", "list"),
    shell: bind("c", "open a shell in its folder", "shell"),
    nextWorkspace: bind(">", "next workspace", "workspace"),
    splitBeside: bind("|", "split: a shell beside", "split"),
    new: bind("n", "start a new session", "new"),
    paste: bind("p", "paste what you last copied", "paste"),
    stop: bind("x", "stop", "stop"),
    kill: bind("X", "kill", "kill"),
    restart: bind("r", "restart", "restart"),
    resize: bind("R", "resize", "resize"),
    search: bind("/", "search this session", "search"),
    history: bind("s", "scroll through its history", "scroll"),
    pageUp: bind("PgUp", "the same, a page up"),
    zoom: bind("z", "zoom the pane", "zoom"),
    grid: bind("g", "show sessions in a grid", "grid"),
    nextPane: bind("o", "next pane", "next pane"),
    palette: bind(":", "find a session or an action", "find"),
    filter: bind("f", "filter the list", "filter"),
    grep: bind("S", "search all logs", "all logs"),
    remove: bind("d", "remove, with its logs", "remove"),
    rename: bind("e", "rename", "rename"),
    up: bind("u", "start the stack, or apply edits"),
    previousWorkspace: bind("<", "previous workspace"),
    allWorkspaces: bind("A", "all workspaces, or only its own"),
    splitBelow: bind("_", "split: a shell below"),
    showBeside: bind("v", "show another session beside"),
    showBelow: bind("V", "show another session below"),
    paneLeft: bind("S-Left", "the pane to the left"),
    paneRight: bind("S-Right", "the pane to the right"),
    paneUp: bind("S-Up", "the pane above"),
    paneDown: bind("S-Down", "the pane below"),
    swapNext: bind("}", "swap with the next pane"),
    swapPrevious: bind("{", "swap with the previous pane"),
    closePane: bind("w", "close the pane"),
    borderLeft: bind("H", "move its border left"),
    borderRight: bind("L", "move its border right"),
    borderUp: bind("K", "move its border up"),
    borderDown: bind("J", "move its border down"),
    lastSession: bind("-", "back to the last session"),
    session1: bind("1", "go to session 1"),
    session2: bind("2", "go to session 2"),
    session3: bind("3", "go to session 3"),
    session4: bind("4", "go to session 4"),
    session5: bind("5", "go to session 5"),
    session6: bind("6", "go to session 6"),
    session7: bind("7", "go to session 7"),
    session8: bind("8", "go to session 8"),
    session9: bind("9", "go to session 9"),
    stopStack: bind("", "stop the whole stack"),
    restartStack: bind("", "restart the whole stack"),
    removeStack: bind("", "remove the whole stack"),
    removeEnded: bind("D", "remove all ended sessions"),
    next: bind("j Down", "next session"),
    previous: bind("k Up", "previous session"),
    left: bind("h Left", "the pane or tile to the left"),
    right: bind("l Right", "the pane or tile to the right"),
    first: bind("Home", "first session"),
    last: bind("G End", "last session"),
    redraw: bind("C-l", "draw the screen again"),
    help: bind("?", "list all keys", "help"),
    quit: bind("q C-c", "quit", "quit"),
  } satisfies Record<DashboardAction, Binding>,
  typing: {
    leave: bind(detach, "back to the list", "back to the list"),
  },
  history: {
    up: bind("k Up", "a line up", "up"),
    down: bind("j Down", "a line down", "down"),
    search: bind("/", "search", "search"),
    older: bind("n", "next match, upwards", "next"),
    newer: bind("N", "previous match", "previous"),
    select: bind("v Space", "select from here", "select"),
    copy: bind("y Enter", "copy the selection", "copy"),
    nextWord: bind("w", "select the next word", "word"),
    previousWord: bind("b", "select the word before"),
    byCharacter: bind("c", "select by character"),
    olderCommand: bind("[", "the command before", "command"),
    newerCommand: bind("]", "the next command"),
    copyOutput: bind("Y", "copy this command's output"),
    pageUp: bind("PgUp C-b C-u", "a page up", "page"),
    pageDown: bind("PgDn C-f C-d", "a page down"),
    first: bind("g Home", "to the start", "start"),
    last: bind("G End", "to the end", "end"),
    left: bind("h Left", "pan, or a character, left"),
    right: bind("l Right", "pan, or a character, right"),
    help: bind("?", "list all keys"),
    leave: bind("Esc q C-c", "go back", "back"),
  },
  prompt: {
    accept: bind("Enter", "keep the filter or search", "keep"),
    previous: bind("Up", "the match above"),
    next: bind("Down", "the match below"),
    cancel: bind("Esc C-c", "drop it", "cancel"),
  },
  palette: {
    pick: bind("Enter", "go there, or do that", "ok"),
    next: bind("Down Tab C-n", "the next entry", "down"),
    previous: bind("Up S-Tab C-p", "the entry above", "up"),
    cancel: bind("Esc C-c", "cancel", "cancel"),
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

export type Context = keyof typeof keymap
type Action<C extends Context> = keyof (typeof keymap)[C]

/** The key name that stands for an action's direct key: a key that works even while a session has the keyboard. */
export const directName = (action: string): string => `Direct ${action}`

export const isDirect = (input: Input): boolean => input.kind === "key" && input.name.startsWith(directName(""))

/**
 * The list's keys as a person has set them. A default key that gives way is left out if they use it for something else.
 * The settings' reader has refused any other key that two actions would share.
 */
export const listBindings = (chosen: DashboardKeys = {}): Array<readonly [DashboardAction, Binding]> => {
  const taken = [chosen.detach, ...Object.values(chosen.list ?? {}).flat(), ...Object.values(chosen.direct ?? {})]
  // `Object.entries` forgets which object's keys these are.
  return (Object.entries(keymap.list) as Array<[DashboardAction, Binding]>).map(([action, binding]) => {
    const usual = yieldsItsKey(action) ? binding.keys.filter((key) => !taken.includes(key)) : binding.keys
    return [action, { ...binding, keys: [chosen.list?.[action] ?? usual].flat() }]
  })
}

export const bindingsOf = (context: Context, chosen?: DashboardKeys): Array<readonly [string, Binding]> =>
  context === "list" ? listBindings(chosen) : Object.entries(keymap[context])

const nameOf = (input: Input) => (input.kind !== "key" ? "" : input.name === " " ? "Space" : input.name)

/** The action that an input stands for, if it is a key with one. */
export const actionOf = <C extends Exclude<Context, "list">>(context: C, input: Input): Action<C> | undefined =>
  bindingsOf(context).find(([, { keys }]) => keys.includes(nameOf(input)))?.[0] as Action<C> | undefined

export const listActionOf = (input: Input, chosen: DashboardKeys | undefined): DashboardAction | undefined =>
  listBindings(chosen).find(([action, { keys }]) => [...keys, directName(action)].includes(nameOf(input)))?.[0]

/** The part of the keymap that handles keys now. */
export const contextOf = ({ mode }: Model): Context => {
  if (mode.kind === "discarding") return "typing"
  if (mode.kind === "filter" || (mode.kind === "history" && mode.editing)) return "prompt"
  return mode.kind === "form" && mode.purpose === "resize" ? "resize" : mode.kind
}

const arrows: Record<string, string> = { Up: "↑", Down: "↓", Left: "←", Right: "→" }

/** A key's name as it is shown. */
export const labelOf = (key: string, detachKey: string): string =>
  key === detach
    ? detachKey
    : key
        .replace(/(?<=^|^S-)\w+$/, (name) => arrows[name] ?? name)
        .replace(/^C-/, "^")
        .replace(/^S-/, "Shift-")

/**
 * The key of a list action, for use in a message. It is "the palette" if the settings have left the action without a
 * key.
 */
export const keyFor = ({ keys, detachKey }: Model["settings"], action: DashboardAction): string => {
  const key = new Map(listBindings(keys)).get(action)?.keys[0]
  return key === undefined ? "the palette" : labelOf(key, detachKey)
}
