// Finds in a run's output that it is broken, and that it has recovered.
import { isAscii } from "node:buffer"
import { isDeepStrictEqual } from "node:util"
import type { OutputChunk } from "../domain/output.ts"
import { makeLineReader, maxLineLength } from "../terminal/lines/line-reader.ts"
import { printable } from "../text/printable.ts"
import { literal, PatternError, regex, withinBudget } from "../wait/pattern.ts"
import type { OpenProblems, Problem, Running } from "./model.ts"
import { type ProcessSpec, watcherNames } from "./spec.ts"
import { type Rule, timeStamp, watchers } from "./watchers.ts"

/** How much output is kept for finding the cause of a problem. */
const keptBytes = 128 * 1024

/** Whole lines of output, a character for each byte: one pattern searches that three times as fast as a buffer. */
interface Piece {
  readonly offset: number
  readonly bytes: string
}

/** A caller's pattern, for one line at a time or for many. */
const linePattern = (source: string): RegExp => {
  const pattern = regex(source)
  return new RegExp(pattern, pattern.flags.replace("g", ""))
}

const leadingTimeStamp = new RegExp(`^${timeStamp.source}\\s`)

/** What concurrently, turbo, pnpm, bun and compose put before the lines of each of their programs. */
const runnerLabel =
  /^(?:\[(?!vite\]|nodemon\])[\w@/.:*-]{1,60}\]|[\w@/.-]{1,60}[: ](?:dev|start|watch|serve|test|build)[\w:-]*(?::| +\|)|[\w.-]{1,60} +\|) /

/** A line as its program printed it, and which of a runner's programs that was. */
const unlabelled = (line: string) => {
  const label = runnerLabel.exec(line)?.[0] ?? ""
  return { label, text: line.slice(label.length).trim().replace(leadingTimeStamp, "").trim() }
}

const linesOf = (bytes: string) => makeLineReader().push(Buffer.from(bytes, "latin1"))

const colours = /\x1b\[[\d;:]*m/g

/** What moves the cursor or erases, or may: any control but a tab and a line's end. */
const control = /[\x00-\x08\x0b-\x1f\x7f-\x9f](?<!\r(?=\r*\n))/

/** The text of whole lines that only print and colour. Undefined for any others, which have to be drawn. */
const plainText = (data: Buffer, bytes: string) => {
  const decoded = isAscii(data) ? bytes : data.toString()
  const text = decoded.includes("\x1b") ? decoded.replace(colours, "") : decoded
  return control.test(text) ? undefined : text
}

/** Whether a pattern may match a line by itself, and yet not in a text of many lines. */
const seesLineEnds = ({ source }: RegExp) => /\(\?<?!/.test(source)

const asEvidence = (text: string) => printable(text.trim().replace(/\s+/g, " ").slice(0, 300))

/** What some output has changed. */
interface Findings {
  /** A rule has matched a line which says that the problem is over, or that the program is being restarted. */
  recovered: boolean
  /** The offset past the last line by which a watcher said that it starts the whole program afresh. */
  relaunchedAt?: number
}

/** The key of a problem whose rule is not known, as 0.2.0 saved it. Any recovery ends it. */
const unknownRule = "unknown"

/** Follows the output of one run, from where an earlier daemon left off. Undefined if the process has no rules. */
export const makeProblemFinder = ({ problems = {} }: Pick<ProcessSpec, "problems">, resumed?: Running) => {
  if (problems === false) return undefined
  const builtIn = watcherNames.flatMap((name) => (problems.without?.includes(name) ? [] : watchers[name]))
  const hints = builtIn.flatMap((rule) => rule.hints ?? []).map((hint) => literal(hint).source)
  const restOfHintedLine = new RegExp(`(?:${hints.join("|") || "(?!)"})[^\\n]*\\n`, "g")
  let own = (problems.rules ?? []).map(({ on, off }): Rule => ({
    on: linePattern(on),
    off: off === undefined ? undefined : linePattern(off),
    down: true,
  }))

  let known: OpenProblems = resumed?.openProblems ?? {
    offset: 0,
    byRule: resumed?.problem ? [[unknownRule, resumed.problem]] : [],
  }
  const startOffset = known.offset
  const open = new Map(known.byRule)
  /** By rule and label: the offset up to which the output has been accounted for. */
  const accounted = new Map<string, number>()
  /** The last whole lines, and the one that is not finished. */
  const recent: Array<Piece> = []
  let unfinished = ""

  const linesBetween = (label: string, from: number, to: number) => {
    const parts = recent.map(({ offset, bytes }) => bytes.slice(Math.max(0, from - offset), Math.max(0, to - offset)))
    return linesOf(parts.join(""))
      .map(unlabelled)
      .flatMap((line) => (line.label === label ? line.text : []))
  }

  const applyRule = (key: string, rule: Rule, label: string, text: string, end: number, found: Findings) => {
    const relaunches = rule.relaunch?.test(text)
    if (rule.on.test(text)) {
      const earlier = rule.causes || rule.after ? linesBetween(label, accounted.get(key) ?? 0, end) : []
      const find = (pattern: RegExp) => earlier.find((line) => pattern.test(line))
      if (rule.after && !find(rule.after)) {
        accounted.set(key, end)
        return
      }
      const cause = rule.causes?.map(find).find(Boolean)
      // A summary that follows the line with the cause does not replace it.
      if (cause || !rule.causes || !open.has(key))
        open.set(key, { evidence: asEvidence(label + (cause ?? text)), down: rule.down })
    } else if (relaunches || rule.off?.test(text)) {
      open.delete(key)
      found.recovered = true
      if (relaunches && label === "") found.relaunchedAt = end
    } else return
    accounted.set(key, end)
  }

  const readBuiltIn = ({ offset, bytes }: Piece, found: Findings) => {
    for (const match of bytes.matchAll(restOfHintedLine)) {
      const end = match.index + match[0].length
      for (const line of linesOf(bytes.slice(bytes.lastIndexOf("\n", match.index) + 1, end))) {
        const { label, text } = unlabelled(line)
        builtIn.forEach((rule, index) => applyRule(`${index} ${label}`, rule, label, text, offset + end, found))
      }
    }
  }

  /** Draws the lines for the user's rules, as `logs` does. */
  const reader = makeLineReader()

  /** `middle` has the bytes of the whole lines that follow the first line feed in `data`. */
  const readOwn = (data: Buffer, middle: string, found: Findings) => {
    const patterns = own.flatMap(({ on, off }) => (off ? [on, off] : on))
    const matchesAny = (text: string) => patterns.some((pattern) => pattern.test(text))
    try {
      // Drawing is slow, so the middle is left out if it is plain, and has no match at all.
      const [second, last] = [data.indexOf("\n") + 1, data.lastIndexOf("\n") + 1]
      const text = patterns.some(seesLineEnds) ? undefined : plainText(data.subarray(second, last), middle)
      const first = reader.push(data.subarray(0, second))
      const mayMatch = text === undefined || withinBudget(patterns, () => [...first, text].some(matchesAny))
      const lines = mayMatch ? first.concat(reader.push(data.subarray(second))) : reader.push(data.subarray(last))
      if (lines.length === 0) return
      const verdicts = withinBudget(patterns, () =>
        own.map(({ on, off }) => {
          const line = lines.findLast((each) => on.test(each) || off?.test(each))
          return line === undefined ? undefined : { line, isOn: on.test(line) }
        }),
      )
      for (const [index, verdict] of verdicts.entries()) {
        if (verdict?.isOn)
          open.set(`own ${index}`, { evidence: asEvidence(verdict.line) || "an empty line", down: true })
        else if (verdict) {
          open.delete(`own ${index}`)
          found.recovered = true
        }
      }
    } catch (error) {
      if (!(error instanceof PatternError)) throw error
      own = []
      open.set("own", { evidence: `its problems cannot be followed: ${error.message}`, down: true })
    }
  }

  /** The line that a chunk finishes is a piece by itself, so that the others need not be copied. */
  const wholeLines = (offset: number, data: Buffer): Array<Piece> => {
    const bytes = data.toString("latin1")
    const [second, last] = [bytes.indexOf("\n") + 1, bytes.lastIndexOf("\n") + 1]
    const first = { offset: offset - unfinished.length, bytes: unfinished + bytes.slice(0, second) }
    unfinished = ((last === 0 ? unfinished : "") + bytes.slice(last)).slice(-maxLineLength)
    return last === 0 ? [] : [first, { offset: offset + second, bytes: bytes.slice(second, last) }]
  }

  return {
    /** The most serious open problem (`down` comes first), and among equals the oldest. */
    problem: (): Problem | undefined => [...open.values()].find(({ down }) => down) ?? [...open.values()][0],

    /** All open problems. Gives the same object for as long as they do not change. */
    openProblems: (): OpenProblems => known,

    read: (chunks: ReadonlyArray<OutputChunk>): Findings => {
      const found: Findings = { recovered: false }
      for (const { offset, data } of chunks) {
        const skipped = Math.max(0, startOffset - offset)
        const unread = Buffer.from(data.buffer, data.byteOffset, data.length).subarray(skipped)
        const pieces = wholeLines(offset + skipped, unread)
        for (const piece of pieces) {
          recent.push(piece)
          while ((recent[1]?.offset ?? Infinity) < piece.offset - keptBytes) recent.shift()
          readBuiltIn(piece, found)
        }
        if (own.length > 0) readOwn(unread, pieces[1]?.bytes ?? "", found)
      }
      if (found.recovered) open.delete(unknownRule)
      const last = recent.at(-1)
      if (!isDeepStrictEqual([...open], known.byRule))
        known = { offset: last ? last.offset + last.bytes.length : known.offset, byRule: [...open] }
      return found
    },
  }
}
