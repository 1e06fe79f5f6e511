import { type Line, maxMatchLength, type Range } from "../terminal/lines/line.ts"
import type { EchoSpan } from "./echo/index.ts"
import { type Hit, hitOf } from "./pattern.ts"

/** A line, and which parts of it are echo. */
export interface Marked {
  readonly line: Line
  readonly echo: ReadonlyArray<EchoSpan>
}

/** Part of a line that a pattern may see. */
interface Piece extends Range {
  readonly line: Line
}

/** Pieces that follow each other without a break, so that a match can run through them. */
export type Passage = ReadonlyArray<Piece>

/** A match, and the offset past the last byte that it needed. */
export interface Located extends Hit {
  readonly offset: number
  /** The unfinished line whose end it touches: more of that line could change it. */
  readonly open: Line | undefined
}

const matches = (pattern: RegExp, text: string) => {
  pattern.lastIndex = 0
  return Boolean(pattern.exec(text)?.[0].trim())
}

const piecesOf = (pattern: RegExp, { line, echo }: Marked, since: number): Array<Piece> => {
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

const searchPassage = (pattern: RegExp, passage: Passage, since: number): Located | undefined => {
  const [first] = passage
  const last = passage.at(-1)
  if (!first || !last) return
  // One character before the passage keeps `^` and `\b` true.
  const lead = first.line.text.slice(Math.max(0, first.from - 1), first.from)
  const text = lead + passage.map(({ line, from, to }) => line.text.slice(from, to)).join("")

  let [at, start] = [0, lead.length]
  pattern.lastIndex = start
  for (let match; (match = pattern.exec(text));) {
    const end = match.index + match[0].length
    let offset = since
    for (let index = at, base = start, piece; (piece = passage[index]) && base < end; index++) {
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
      const open = end === text.length && last.line.end === undefined && last.to === last.line.text.length
      return { ...hitOf(match), offset, open: open ? last.line : undefined }
    }
    pattern.lastIndex = match.index + ((text.codePointAt(match.index) ?? 0) > 0xffff ? 2 : 1)
  }
}

const tailOf = (passage: Passage): Passage => {
  let length = 0
  const start = passage.findLastIndex(({ from, to }) => (length += to - from) > maxMatchLength)
  return passage.slice(Math.max(0, start))
}

/**
 * Looks for a pattern in lines, counting only what was printed after `since`. `tail` is what the call before left:
 * the text that a match could have begun in.
 */
export const search = (
  pattern: RegExp,
  tail: Passage,
  lines: ReadonlyArray<Marked>,
  since: number,
): { readonly found: Located | undefined; readonly tail: Passage } => {
  // An unfinished line is reported again from its start, so its earlier piece is dropped.
  let passage = tail.at(-1)?.line.id === lines[0]?.line.id ? tail.slice(0, -1) : [...tail]
  for (const marked of lines) {
    for (const piece of piecesOf(pattern, marked, since)) {
      const last = passage.at(-1)
      const follows =
        last?.line.end !== undefined &&
        last.to === last.line.text.length &&
        piece.from === 0 &&
        piece.line.above === last.line.id
      if (last && !follows) {
        const found = searchPassage(pattern, passage, since)
        if (found) return { found: { ...found, open: undefined }, tail: [] }
        passage = []
      }
      passage.push(piece)
    }
  }
  return { found: searchPassage(pattern, passage, since), tail: tailOf(passage) }
}
