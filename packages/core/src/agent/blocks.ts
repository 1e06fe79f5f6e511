import type { Line } from "./page.ts"
import type { BlockRule, Profile } from "./profile.ts"

/** One thing in a transcript: a prompt, a message, a tool call. */
export interface Block {
  readonly kind: BlockRule["kind"]
  readonly rule: BlockRule | undefined
  /** The index of the block's first line. */
  readonly first: number
  readonly rows: Array<string>
}

/** How far a rule can look ahead. */
const paragraphRows = 16

/** Like `exec`, but a caller's pattern may have the `g` flag, and then remembers where it was. */
export const find = (pattern: RegExp | undefined, text: string): RegExpExecArray | undefined => {
  if (!pattern) return undefined
  pattern.lastIndex = 0
  return pattern.exec(text) ?? undefined
}

const paragraphAt = (lines: ReadonlyArray<Line>, y: number) => {
  const ahead = lines.slice(y, y + paragraphRows).map(({ text }) => text)
  return ahead.slice(0, ahead.includes("") ? ahead.indexOf("") : undefined).join("\n")
}

/**
 * Splits a transcript into blocks. `mayWait` says that a tool call may be waiting for an approval, and so be drawn in
 * any colour.
 */
export const blocksOf = (
  lines: ReadonlyArray<Line>,
  { blocks: rules, gutter }: Profile,
  mayWait: boolean,
): Array<Block> => {
  const blocks: Array<Block> = []
  /** The width of the line numbers of the code that is being read, by which its wrapped rows are indented too. */
  let numbered = 0
  const withoutGutter = (row: string, { ink }: Line) => {
    const number = ink === "faint" ? find(gutter, row) : undefined
    if (number?.index === 0) numbered = number[0].length
    else if (row === "" || row.search(/\S/) < numbered) numbered = 0
    return row.slice(numbered)
  }

  lines.forEach((line, y) => {
    const { text, ink } = line
    const paragraph = paragraphAt(lines, y)
    const fits = ({ kind, start, inks, atEnd }: BlockRule) =>
      (!inks || inks.includes(ink) || (mayWait && kind === "tool" && ink === "colour")) &&
      find(start, paragraph)?.index === 0 &&
      (!atEnd || lines.every((below, at) => at <= y || below.text === "" || find(start, below.text)))
    const rule = text === "" ? undefined : rules.find(fits)
    const open = blocks.at(-1)
    const indent = open?.rule ? (open.rule.indent ?? 2) : 0
    // An agent that puts no bullet before a block has a rule that fits each of its rows.
    const isMore = !rule || (rule === open?.rule && indent > 0)
    if (open && isMore && (text === "" || text.search(/\S/) >= indent)) {
      open.rows.push(withoutGutter(text.slice(indent), line))
    } else {
      const cut = rule?.kind === "reply" || rule?.kind === "prompt" ? (find(rule.start, paragraph)?.[0].length ?? 0) : 0
      numbered = 0
      blocks.push({ kind: rule?.kind ?? "other", rule, first: y, rows: [text.slice(cut)] })
    }
  })
  return blocks
}

export const blockText = ({ rows }: Block): string => rows.join("\n").replace(/^\n+/, "").trimEnd()

/** Whether a profile can tell where a turn begins. */
export const knowsPrompts = (profile: Profile | undefined): boolean =>
  profile?.blocks.some(({ kind }) => kind === "prompt") ?? false
