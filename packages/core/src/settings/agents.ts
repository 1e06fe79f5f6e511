// The key `agents`: profiles that the user adds, or lays over the built-in ones.
import * as Schema from "effect/Schema"
import { inks } from "../agent/ink.ts"
import type { Profile } from "../agent/profile.ts"
import { profiles as builtIn } from "../agent/profiles.ts"
import { Count, Flag, key, readAs, Text } from "../stack/decode.ts"
import { patternProblem, regex } from "../wait/pattern.ts"

/** A regular expression. With `perLine`, `^` and `$` match at the ends of each line, as they do in waits. */
const patternOf = (perLine: boolean) =>
  readAs(
    Text.check(Schema.makeFilter(patternProblem)),
    Schema.declare((value) => value instanceof RegExp),
    (text) => {
      const { source, flags } = regex(text)
      return new RegExp(source, flags.replace(perLine ? "g" : "gm", ""))
    },
  )
const [Anywhere, Anchored] = [patternOf(true), patternOf(false)]

const Block = Schema.Struct({
  kind: Schema.Literals(["prompt", "reply", "tool", "working", "error", "interrupted", "folded", "other"]),
  start: Anchored.pipe(
    Schema.annotateEncoded({ description: "How its first row starts. That is not part of its text." }),
  ),
  indent: key(Count, "Later rows belong to it while they are indented this far. Default: 2."),
  inks: key(Schema.Array(Schema.Literals(inks)), "How its first character must be drawn. Default: in any way."),
  atEnd: key(Flag, "It fits only among the last rows above the input box. Default: false."),
})

const Dialog = Schema.Struct({
  kind: Schema.Literals(["permission", "question", "auth"]),
  pattern: Anywhere.pipe(
    Schema.annotateEncoded({ description: "Its first group, if it has one, says what is asked." }),
  ),
  overlay: key(Flag, "It is drawn over the screen, so it counts even while the input box shows."),
})

const Entry = Schema.Struct({
  signs: key(Schema.Array(Anywhere), "Text that gives this agent away."),
  input: key(Anchored, "The input box and all that is below it; end it with $. A new agent needs it."),
  draft: key(Anchored, "Tried on the input box. Its first group is the text that has been typed there."),
  busy: key(Anywhere, "Text in or below the input box that shows work going on."),
  retrying: key(Anywhere, "Text in or below the input box that shows that a broken reply is being asked for again."),
  approval: key(Anywhere, "A question that only you may answer. Its first group, if it has one, is the question."),
  dialogs: key(Schema.Array(Dialog), "Whatever else it waits at."),
  blocks: key(Schema.Array(Block), "The kinds of paragraph in its transcript. A new agent needs a reply."),
  scrolled: key(Anchored, "Matches the last three rows above the input box when the turn's end is not in view."),
  sidebar: key(Anchored, "Text in the last three rows that stands at the left edge of a side panel."),
  toast: key(Anywhere, "A notice that covers a part of the transcript for a few seconds."),
  gutter: key(Anchored, "A line number before a row of code."),
  titles: key(
    Schema.Struct({
      idle: key(Anchored, "The window's title when it is idle."),
      working: key(Anchored, "The title while it works."),
      blocked: key(Anchored, "The title while it waits for you."),
    }),
    "What the window's title says of its state.",
  ),
})
type Entry = typeof Entry.Type

export const Agents = Schema.Record(Schema.String, Entry)

const never = /(?!)/

/** What the entry of an agent that is not built in lacks, if anything. */
export const missingPartOf = (name: string, { input, blocks = [] }: Entry): string | undefined => {
  if (builtIn.some((profile) => profile.name === name)) return undefined
  const missing = !input
    ? '"input"'
    : blocks.some(({ kind }) => kind === "reply")
      ? undefined
      : 'a block of the kind "reply"'
  return missing && `a new agent needs ${missing}; the built-in ones are ${builtIn.map((each) => each.name).join(", ")}`
}

/** A pattern replaces the built-in one, and a list's items are tried before the built-in ones. */
const withOverrides = (base: Profile, entry: Entry): Profile => ({
  ...base,
  ...entry,
  signs: [...(entry.signs ?? []), ...base.signs],
  dialogs: [...(entry.dialogs ?? []), ...(base.dialogs ?? [])],
  blocks: [...(entry.blocks ?? []), ...base.blocks],
  titles: { ...base.titles, ...entry.titles },
})

/** All profiles. The user's come first, and so win a tie. */
export const profilesOf = (entries: typeof Agents.Type): ReadonlyArray<Profile> => [
  ...Object.entries(entries).map(([name, entry]) => {
    const blank = { name, signs: [], input: never, approval: never, blocks: [] }
    return withOverrides(builtIn.find((profile) => profile.name === name) ?? blank, entry)
  }),
  ...builtIn.filter(({ name }) => !Object.hasOwn(entries, name)),
]
