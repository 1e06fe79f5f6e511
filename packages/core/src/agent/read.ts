import { unwrap } from "../wait/screen-text.ts"
import { type BlockRule, type Profile, profiles as builtIn } from "./profiles.ts"

/** What an agent is doing. It is `idle` only when it shows its input box, ready for a prompt. */
export type State = "working" | "approval" | "idle" | "unknown"

/** What a screen says of the agent on it. */
export interface Reading {
  /** The profile's name, or null when the screen is no known agent's. */
  readonly agent: string | null
  readonly state: State
  /** What the agent has said since the last prompt, without its tool calls. Empty if nothing. */
  readonly reply: string
}

/** A screen's text, or a rendered screen, whose wrapped rows are then joined. */
export type Readable =
  | string
  | { readonly text: string; readonly wrapped?: ReadonlyArray<number>; readonly cols?: number }

/** How to read. */
export interface ReadOptions {
  /** Default: `Agent.profiles`. A list of one is used even if the screen shows none of its signs. */
  readonly profiles?: ReadonlyArray<Profile> | undefined
}

/** A reading, with what `ask` and attention need besides. */
export interface Inspection extends Reading {
  /** The transcript up to the last prompt, which tells one turn from the next. */
  readonly turn: string
  /** What an approval asks. */
  readonly question: string | undefined
}

interface Block {
  readonly kind: BlockRule["kind"]
  readonly indent: number
  readonly first: number
  readonly rows: Array<string>
}

/** How far a rule can look ahead, and how much of the screen's end can hold an input box or an approval. */
const paragraphRows = 16
const bottomRows = 200
const approvalRows = 30

export const linesOf = (screen: Readable): Array<string> => {
  const { text, wrapped = [], cols = 0 } = typeof screen === "string" ? { text: screen } : screen
  return unwrap({ text, wrapped, cols })
    .replace(/^\ufeff/, "")
    .replaceAll("\u00a0", " ")
    .trimEnd()
    .split("\n")
}

const find = (pattern: RegExp, text: string) => {
  pattern.lastIndex = 0
  return pattern.exec(text) ?? undefined
}

const blocksOf = (rows: ReadonlyArray<string>, rules: ReadonlyArray<BlockRule>): Array<Block> => {
  const blocks: Array<Block> = []
  rows.forEach((row, y) => {
    const open = blocks.at(-1)
    const ahead = rows.slice(y, y + paragraphRows)
    const paragraph = ahead.slice(0, ahead.includes("") ? ahead.indexOf("") : undefined).join("\n")
    const rule = row === "" ? undefined : rules.find(({ start }) => find(start, paragraph)?.index === 0)
    if (rule) {
      const cut = rule.kind === "reply" ? (find(rule.start, paragraph)?.[0].length ?? 0) : 0
      blocks.push({ kind: rule.kind, indent: rule.indent ?? 2, first: y, rows: [row.slice(cut)] })
    } else if (open && (row === "" || row.search(/\S/) >= open.indent)) open.rows.push(row.slice(open.indent))
    else blocks.push({ kind: "other", indent: 0, first: y, rows: [row] })
  })
  return blocks
}

const textOf = (block: Block) => block.rows.join("\n").replace(/^\n+/, "").trimEnd()

const choose = (bottom: string, whole: string, profiles: ReadonlyArray<Profile>): Profile | undefined => {
  if (profiles.length === 1) return profiles[0]
  const scores = profiles.map(
    ({ signs, input }) => signs.filter((sign) => find(sign, whole)).length + (find(input, bottom) ? 2 : 0),
  )
  const best = Math.max(...scores)
  return best > 0 ? profiles[scores.indexOf(best)] : undefined
}

export const inspect = (lines: ReadonlyArray<string>, profiles = builtIn): Inspection => {
  const whole = lines.join("\n")
  const bottom = lines.slice(-bottomRows).join("\n")
  const profile = choose(bottom, whole, profiles)
  if (!profile) return { agent: null, state: "unknown", reply: "", turn: "", question: undefined }

  const box = find(profile.input, bottom)
  const body = box ? whole.slice(0, whole.length - bottom.length + box.index).split("\n") : lines
  const blocks = blocksOf(body, profile.blocks)
  const prompt = blocks.findLastIndex(({ kind }) => kind === "prompt")
  const latest = blocks.slice(prompt + 1)
  // The last thing that the agent said or did; hints may follow it.
  const last = latest.findLastIndex(({ kind }) => kind !== "other")
  const working =
    latest[last]?.kind === "working" && !latest.slice(last + 1).some(({ rows }) => /^[^\s\w]/.test(rows[0] ?? ""))

  // Above an input box, an approval that a reply quotes or that has been overtaken is no longer asked.
  const open = box ? (latest[last + 1]?.first ?? body.length) : 0
  const asked = find(profile.approval, body.slice(Math.max(open, body.length - approvalRows)).join("\n"))
  const busy = working || (box && profile.busy && find(profile.busy, box[0]))
  return {
    agent: profile.name,
    state: asked ? "approval" : busy ? "working" : box ? "idle" : "unknown",
    reply: latest
      .filter(({ kind }) => kind === "reply")
      .map(textOf)
      .join("\n\n"),
    turn: body.slice(0, (blocks[prompt]?.first ?? -1) + 1).join("\n"),
    question: asked && (asked[1] ?? asked[0]).trim(),
  }
}

/** Reads a coding agent's name, state and latest reply from its screen. Include the scrollback for a long reply. */
export const read = (screen: Readable, options?: ReadOptions): Reading => {
  const { agent, state, reply } = inspect(linesOf(screen), options?.profiles)
  return { agent, state, reply }
}
