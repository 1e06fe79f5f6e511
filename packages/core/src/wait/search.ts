import { type Line, maxMatchLength, type Range } from "../terminal/lines/line.ts"
import type { EchoSpan } from "./echo/index.ts"
import { type PatternMatch, toPatternMatch, PatternError } from "./pattern.ts"

/** A line, and which parts of it are echo. */
export interface LineWithEcho {
  readonly line: Line
  readonly echo: ReadonlyArray<EchoSpan>
}

/** Part of a line that a pattern may see. */
interface Piece extends Range {
  readonly line: Line
}

/** Pieces that follow each other without a break, so that a match can run through them. */
interface Passage {
  readonly pieces: ReadonlyArray<Piece>
  /** The text before the pieces. To keep searches short, it is searched only to find where a match begins. */
  readonly before: string
  /** There was more text before `before`, which has been dropped. */
  readonly isCut: boolean
}

/** The text that a later match could have begun in. */
export type Tail = Passage

export const noTail: Tail = { pieces: [], before: "", isCut: false }

/** How much of `before` is always kept, in characters. */
const maxBefore = 1024 * 1024

/** A match, and the offset past the last byte that it needed. */
export interface OutputMatch extends PatternMatch {
  readonly offset: number
  /** The unfinished line whose end the match touches. More of that line could change the match. */
  readonly open: Line | undefined
}

const matches = (pattern: RegExp, text: string) => {
  pattern.lastIndex = 0
  return Boolean(pattern.exec(text)?.[0].trim())
}

const piecesOf = (pattern: RegExp, { line, echo }: LineWithEcho, since: number): Array<Piece> => {
  if (line.repainted) return []
  const pieces: Array<Piece> = []
  let from = line.redrawn ? 0 : line.firstAfter(since)
  for (const span of echo) {
    if (!span.sure && !matches(pattern, `${line.text.slice(span.from, span.to)}\n`)) continue
    if (from < span.from) pieces.push({ line, from, to: span.from })
    from = Math.max(from, span.to)
  }
  if (from < line.text.length) pieces.push({ line, from, to: line.text.length })
  return pieces
}

const textOf = (pieces: ReadonlyArray<Piece>) => pieces.map(({ line, from, to }) => line.text.slice(from, to)).join("")

/** The first match in `lead` and `pieces` that begins at `least` or later and has new output in it. */
const firstMatch = (pattern: RegExp, lead: string, least: number, pieces: ReadonlyArray<Piece>, since: number) => {
  const last = pieces.at(-1)
  const text = lead + textOf(pieces)
  let [at, start] = [0, lead.length]
  pattern.lastIndex = least
  for (let match; (match = pattern.exec(text));) {
    const end = match.index + match[0].length
    let offset = since
    for (let index = at, base = start, piece; (piece = pieces[index]) && base < end; index++) {
      const { line, from, to } = piece
      for (let i = Math.max(match.index, base); i < Math.min(end, base + to - from); i++) {
        // On a redrawn line old text may take part, but blanks alone do not make it new.
        if (!line.redrawn || /\S/.test(text.charAt(i)) || offset > since)
          offset = Math.max(offset, line.offsetAt(from + i - base))
      }
      base += to - from
      if (base <= match.index) [at, start] = [index + 1, base]
    }
    if (offset > since) {
      const open = end === text.length && last?.line.end === undefined && last?.to === last?.line.text.length
      return { found: { ...toPatternMatch(match), offset, open: open ? last?.line : undefined }, index: match.index }
    }
    pattern.lastIndex = match.index + ((text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1)
  }
}

const searchPassage = (pattern: RegExp, { pieces, before, isCut }: Passage, since: number): OutputMatch | undefined => {
  const [first] = pieces
  if (!first) return
  // One character before the passage keeps `^` and `\b` true.
  const lead = first.line.text.slice(Math.max(0, first.from - 1), first.from)
  const near = firstMatch(pattern, lead, lead.length, pieces, since)
  if (!near || !(near.index === lead.length || near.found.text.slice(0, -1).includes("\n"))) return near?.found

  // A match that runs over lines, or from the first character, may have begun earlier.
  const whole = before === "" ? near : (firstMatch(pattern, before, 0, pieces, since) ?? near)
  const margin = before.length >= maxBefore ? maxMatchLength : 1
  if (isCut && whole.index < margin && whole.found.text.length >= maxMatchLength) {
    const why = "reaches back further than a wait keeps output; use exec or logs to read that much"
    throw new PatternError(`the match of /${pattern.source}/ ${why}`)
  }
  return whole.found
}

const tailOf = ({ pieces, before, isCut }: Passage): Tail => {
  let length = 0
  const start = Math.max(
    0,
    pieces.findLastIndex(({ from, to }) => (length += to - from) > maxMatchLength),
  )
  const older = before + textOf(pieces.slice(0, start))
  const isFull = older.length > 2 * maxBefore
  return { pieces: pieces.slice(start), before: isFull ? older.slice(-maxBefore) : older, isCut: isCut || isFull }
}

/**
 * Looks for a pattern in lines, counting only what was printed after `since`. `tail` is what the previous call
 * returned.
 */
export const search = (
  pattern: RegExp,
  tail: Tail,
  lines: ReadonlyArray<LineWithEcho>,
  since: number,
): { readonly found: OutputMatch | undefined; readonly tail: Tail } => {
  let passage = { ...tail, pieces: [...tail.pieces] }
  for (const [at, withEcho] of lines.entries()) {
    // An unfinished line is reported again from its start, so its earlier piece is dropped, once it has been searched.
    if (passage.pieces.at(-1)?.line.id === withEcho.line.id) {
      // A progress bar has hundreds of states, which are not each searched with all the lines above.
      const isRepeated = lines[at - 2]?.line.id === withEcho.line.id
      const shouldSearch = at > 0 && (!isRepeated || matches(pattern, textOf(passage.pieces.slice(-1))))
      const found = shouldSearch ? searchPassage(pattern, passage, since) : undefined
      if (found) return { found: { ...found, open: undefined }, tail: noTail }
      passage.pieces.pop()
    }
    for (const piece of piecesOf(pattern, withEcho, since)) {
      const last = passage.pieces.at(-1)
      const follows =
        last?.line.end !== undefined &&
        last.to === last.line.text.length &&
        piece.from === 0 &&
        piece.line.above === last.line.id
      if (!follows) {
        const found = searchPassage(pattern, passage, since)
        if (found) return { found: { ...found, open: undefined }, tail: noTail }
        passage = { pieces: [], before: "", isCut: piece.line.isCut && piece.from === 0 }
      }
      passage.pieces.push(piece)
    }
  }
  return { found: searchPassage(pattern, passage, since), tail: tailOf(passage) }
}
