// The settings of the dashboard's keys and colours.
import * as Schema from "effect/Schema"
import { key } from "../stack/decode.ts"
import { parseDetachKey } from "../terminal/input/detach-key.ts"
import { encodeChord } from "../terminal/input/keys.ts"

/** The default keys that give way if the settings use them for something else, as settings written for 0.2.0 may. */
const yieldingKeys = {
  shell: ["c"],
  nextWorkspace: [">"],
  previousWorkspace: ["<"],
  allWorkspaces: ["A"],
  showBeside: ["v"],
  showBelow: ["V"],
  paneLeft: ["S-Left"],
  paneRight: ["S-Right"],
  paneUp: ["S-Up"],
  paneDown: ["S-Down"],
  swapNext: ["}"],
  swapPrevious: ["{"],
  paste: ["p"],
}

/** Whether an action's default key gives way to another use of that key. */
export const yieldsItsKey = (action: string): boolean => action in yieldingKeys

/** What a key can do in the dashboard's list, and each action's keys unless the settings replace them. */
export const defaultKeys = {
  attach: ["Enter"],
  back: ["Esc"],
  new: ["n"],
  attention: ["a", "Tab"],
  type: ["i"],
  stop: ["x"],
  kill: ["X"],
  restart: ["r"],
  resize: ["R"],
  search: ["/"],
  history: ["s"],
  pageUp: ["PgUp"],
  zoom: ["z"],
  grid: ["g"],
  filter: ["f"],
  grep: ["S"],
  remove: ["d"],
  rename: ["e"],
  up: ["u"],
  next: ["j", "Down"],
  previous: ["k", "Up"],
  left: ["h", "Left"],
  right: ["l", "Right"],
  first: ["Home"],
  last: ["G", "End"],
  redraw: ["C-l"],
  help: ["?"],
  quit: ["q", "C-c"],
  splitBeside: ["|"],
  splitBelow: ["_"],
  nextPane: ["o"],
  closePane: ["w"],
  borderLeft: ["H"],
  borderRight: ["L"],
  borderUp: ["K"],
  borderDown: ["J"],
  toggleList: ["b"],
  palette: [":"],
  lastSession: ["-"],
  session1: ["1"],
  session2: ["2"],
  session3: ["3"],
  session4: ["4"],
  session5: ["5"],
  session6: ["6"],
  session7: ["7"],
  session8: ["8"],
  session9: ["9"],
  stopStack: [],
  restartStack: [],
  removeStack: [],
  removeEnded: ["D"],
  ...yieldingKeys,
}
export type Action = keyof typeof defaultKeys

/** The keys that a person has chosen, named as for `ptyard keys`. */
export interface Keys {
  readonly detach?: string | undefined
  /** Keys for the dashboard's list, by action. They replace the action's default keys. */
  readonly list?: Readonly<Partial<Record<Action, string | ReadonlyArray<string>>>> | undefined
  /** Keys that also work while attached or typing, and so never reach programs. */
  readonly direct?: Readonly<Partial<Record<Action, string>>> | undefined
}

/** Each is a colour's name, a number of the 256-colour palette, or `#rrggbb`. */
export type Theme = Readonly<
  Partial<Record<"accent" | "good" | "warn" | "bad" | "selection" | "selectionText", string | number>>
>

/** YAML reads a bare digit as a number, so a digit needs quotes. */
const ListKey = Schema.String.check(
  Schema.isPattern(
    /^(?:[^\s\p{Cc}]|C-[a-gk-ln-z]|Enter|Tab|S-Tab|Esc|Space|Backspace|Delete|Home|End|PgUp|PgDn|(?:S-)?(?:Up|Down|Left|Right))$/u,
    {
      message: "give one character, C-a to C-z, or a name such as Enter, Space or PgUp",
    },
  ),
)

const isKey = Schema.makeFilter(
  (name: string) => parseDetachKey(name) !== undefined || `"${name}" is no key; give one such as C-], M-1 or F12`,
)

/**
 * A direct key needs a modifier or must be a function key. A plain key could otherwise never be typed into a program.
 */
const DirectKey = Schema.String.check(
  isKey,
  Schema.isPattern(/^(?:F\d+|.+[-+].+)$/, { message: "give a function key, or one with Ctrl or Alt" }),
)

const byAction = <Value>(value: Schema.Codec<Value>) =>
  // `fromEntries` forgets which keys these are.
  Schema.Struct(
    Object.fromEntries(Object.keys(defaultKeys).map((action) => [action, Schema.optionalKey(value)])),
  ) as Schema.Codec<Partial<Record<Action, Value>>>

export const Keys = Schema.Struct({
  // A description after the check would be the check's, which JSON Schema leaves out.
  detach: Schema.optionalKey(
    Schema.String.annotate({ description: "The key that detaches. Default: C-\\." }).check(isKey),
  ),
  list: key(byAction(Schema.Union([ListKey, Schema.Array(ListKey)])), "The keys of the dashboard's list, by action."),
  direct: key(byAction(DirectKey), "Keys that also work while attached or typing, by action."),
})

const colourHint = "give a colour such as blue or redBright, a number from 0 to 255, or a quoted #rrggbb"

const Colour = Schema.Union([
  Schema.String.check(
    Schema.isPattern(/^(?:#[\da-fA-F]{6}|(?:black|red|green|yellow|blue|magenta|cyan|white)(?:Bright)?)$/, {
      message: colourHint,
    }),
  ),
  Schema.Int.check(Schema.isBetween({ minimum: 0, maximum: 255 }, { message: colourHint })),
])

export const Theme = Schema.Struct({
  accent: key(Colour, "Keys, headings, and the border of the pane in focus."),
  good: key(Colour, "What runs or has succeeded."),
  warn: key(Colour, "What needs you."),
  bad: key(Colour, "What has failed."),
  selection: key(Colour, "The background of the selected row."),
  selectionText: key(Colour, "Its text."),
})

const plainTerminal = { applicationCursor: false, kittyKeyboard: 0, modifyOtherKeys: 0 }

/** One text for all the keys that a plain terminal sends alike, such as `C-i`, `ctrl+i` and `Tab`. */
const identityOf = (name: string | undefined) => {
  const chord = parseDetachKey(name)
  if (!chord) return name
  const bytes = encodeChord(chord, plainTerminal)
  // A chord that would be sent as its bare key is recognised only where the terminal can tell the two apart.
  return chord.modifiers !== 0 && bytes === chord.key ? `${chord.modifiers} ${chord.key}` : bytes
}

/** The keys that would have two meanings, each with the path of the setting that gives it the second. */
export const clashesIn = ({ detach, list = {}, direct = {} }: Keys) => {
  const users = new Map<string | undefined, { readonly action: string; readonly isDefault: boolean }>()
  const clashes: Array<{ readonly path: Array<string>; readonly message: string }> = []
  const claim = (path: Array<string>, action: string, name: string) => {
    const other = users.get(identityOf(name))
    if (other === undefined) users.set(identityOf(name), { action, isDefault: false })
    if (other === undefined || other.action === action) return
    const remedy = other.isDefault ? `; give ${other.action} other keys under keys.list, or [] for none` : ""
    clashes.push({ path: ["keys", ...path], message: `${name} is the key of ${other.action} too${remedy}` })
  }
  for (const [action, names] of Object.entries(defaultKeys)) {
    if (action in list || yieldsItsKey(action)) continue
    for (const name of names) users.set(identityOf(name), { action, isDefault: true })
  }
  if (detach === undefined) users.set(identityOf(detach), { action: "detach", isDefault: false })
  else claim(["detach"], "detach", detach)
  for (const [group, bound] of Object.entries({ list, direct })) {
    for (const [action, names] of Object.entries(bound)) {
      for (const name of [names].flat()) claim([group, action], action, name)
    }
  }
  return clashes
}
