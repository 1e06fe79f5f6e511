// The settings of the dashboard's keys and colours.
import * as Schema from "effect/Schema"
import { key } from "../stack/decode.ts"
import { parseDetachKey } from "../terminal/input/detach-key.ts"

/** What a key can do in the dashboard's list. */
const actions = [
  "attach",
  "back",
  "new",
  "attention",
  "type",
  "stop",
  "kill",
  "restart",
  "resize",
  "search",
  "history",
  "pageUp",
  "zoom",
  "grid",
  "filter",
  "grep",
  "remove",
  "rename",
  "up",
  "next",
  "previous",
  "left",
  "right",
  "first",
  "last",
  "redraw",
  "help",
  "quit",
  "splitBeside",
  "splitBelow",
  "nextPane",
  "closePane",
  "borderLeft",
  "borderRight",
  "borderUp",
  "borderDown",
  "toggleList",
  "palette",
  "lastSession",
  "session1",
  "session2",
  "session3",
  "session4",
  "session5",
  "session6",
  "session7",
  "session8",
  "session9",
  "stopStack",
  "restartStack",
  "removeStack",
  "removeEnded",
] as const
export type Action = (typeof actions)[number]

/** The keys that a person has chosen, named as for `ptyard keys`. */
export interface Keys {
  readonly detach?: string | undefined
  /** They replace an action's own keys. */
  readonly list?: Readonly<Partial<Record<Action, string | ReadonlyArray<string>>>> | undefined
  /** These work while attached or typing too, and so are kept from programs. */
  readonly direct?: Readonly<Partial<Record<Action, string>>> | undefined
}

/** Each is a colour's name, a number of the 256-colour palette, or `#rrggbb`. */
export type Theme = Readonly<
  Partial<Record<"accent" | "good" | "warn" | "bad" | "selection" | "selectionText", string | number>>
>

/** YAML reads a bare digit as a number, so a digit needs quotes. */
const ListKey = Schema.String.check(
  Schema.isPattern(
    /^(?:[^\s\p{Cc}]|C-[a-gk-ln-z]|Enter|Tab|S-Tab|Esc|Space|Backspace|Delete|Home|End|PgUp|PgDn|Up|Down|Left|Right)$/u,
    {
      message: "give one character, C-a to C-z, or a name such as Enter, Space or PgUp",
    },
  ),
)

const AnyKey = Schema.String.check(
  Schema.makeFilter(
    (name) => parseDetachKey(name) !== undefined || `"${name}" is no key; give one such as C-], M-1 or F12`,
  ),
)

/** Without a modifier, it could never be typed. */
const DirectKey = AnyKey.check(
  Schema.isPattern(/^(?:F\d+|.+[-+].+)$/, { message: "give a function key, or one with Ctrl or Alt" }),
)

const byAction = <Value>(value: Schema.Codec<Value>) =>
  // `fromEntries` forgets which keys these are.
  Schema.Struct(Object.fromEntries(actions.map((action) => [action, Schema.optionalKey(value)]))) as Schema.Codec<
    Partial<Record<Action, Value>>
  >

export const Keys = Schema.Struct({
  detach: key(AnyKey, "The key that detaches. Default: C-\\."),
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

/** One text for all the names of a key, such as `C-a`, `ctrl+a` and `^A`. */
const chordOf = (name: string | undefined) => {
  const chord = parseDetachKey(name)
  return chord ? `${chord.modifiers} ${chord.key}` : name
}

/** The keys that are given twice, each with the path of its second use. */
export const clashesIn = ({ detach, list = {}, direct = {} }: Keys) => {
  const users = new Map([[chordOf(detach), "detach"]])
  return Object.entries({ list, direct }).flatMap(([group, bound]) =>
    Object.entries(bound).flatMap(([action, keys]) =>
      [keys].flat().flatMap((name) => {
        const other = users.get(chordOf(name))
        users.set(chordOf(name), action)
        return other === undefined
          ? []
          : { path: ["keys", group, action], message: `${name} is the key of ${other} too` }
      }),
    ),
  )
}
