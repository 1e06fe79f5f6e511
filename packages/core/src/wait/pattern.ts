import { createContext, Script } from "node:vm"
import { maxMatchLength } from "../terminal/lines/line.ts"
import { escapeRegex } from "../text/literal-pattern.ts"

/** A pattern that is broken, or too slow. */
export class PatternError extends Error {}

/** What a pattern matched. */
export interface PatternMatch {
  readonly text: string
  readonly groups: ReadonlyArray<string | null>
  readonly named: Readonly<Record<string, string | null>>
}

export const toPatternMatch = (match: RegExpExecArray): PatternMatch => ({
  text: match[0],
  groups: match.slice(1).map((group) => group ?? null),
  named: Object.fromEntries(Object.entries(match.groups ?? {}).map(([name, group]) => [name, group ?? null])),
})

const checkLength = (source: string, what: string) => {
  if (source === "") throw new PatternError(`the ${what} is empty`)
  if (source.length > maxMatchLength) throw new PatternError(`the ${what} is longer than ${maxMatchLength} characters`)
}

/** A pattern for literal text. A terminal shows a tab as blanks, and has no carriage returns. */
export const literal = (text: string): RegExp => {
  checkLength(text, "text to wait for")
  const escaped = escapeRegex(text).replace(/\r\n?/g, "\n")
  return new RegExp(
    escaped.replace(/[ \t]+/g, (blanks) => (blanks.includes("\t") ? ` {1,${8 * blanks.length}}` : blanks)),
    "g",
  )
}

/** A caller may write a line's end as a terminal sends it, `\r\n`, but a drawn line ends in `\n`. */
const withoutReturns = (source: string) =>
  source.replace(/(\\r\\n(?![?*{]))|\\./gs, (escape, lineEnd) => (lineEnd ? "\\n" : escape))

/** A caller's pattern, with `^` and `$` at the ends of lines. */
export const regex = (pattern: string | RegExp): RegExp => {
  const { source, flags } = typeof pattern === "string" ? { source: pattern, flags: "" } : pattern
  checkLength(source, "pattern")
  // Without the `u` flag, `\p{L}` would quietly mean "p{L}".
  const unicode = typeof pattern === "string" && /\\[pPu]\{|[\u{10000}-\u{10ffff}]/u.test(source) ? "u" : ""
  try {
    return new RegExp(withoutReturns(source), `${flags.replace(/[gmy]/g, "")}${unicode}gm`)
  } catch (error) {
    const cause = error instanceof Error ? error.message.split(": ").at(-1) : String(error)
    throw new PatternError(`/${source}/ is not a regular expression: ${cause}`)
  }
}

/** Why `regex` refuses a pattern, if it does. */
export const patternProblem = (source: string): string | undefined => {
  try {
    regex(source)
    return undefined
  } catch (error) {
    if (error instanceof PatternError) return error.message
    throw error
  }
}

/** How long patterns may work on one piece of output, during which the process does nothing else. */
const budgetMs = 200

/** Without repeats, and with one group at most, a pattern's time is in proportion to the text. */
const isPlain = ({ source }: RegExp) => source.length <= 200 && !/[*+?{]|\(.*\(/s.test(source)

let sandbox: { readonly context: { job?: (() => unknown) | undefined }; readonly script: Script } | undefined

/**
 * Runs a job that uses a caller's patterns, and aborts the job when the budget is spent. The timer counts wall time, so
 * on a busy machine a job that got little CPU time is run again. The job must therefore have no side effects.
 */
export const withinBudget = <A>(patterns: ReadonlyArray<RegExp>, job: () => A): A => {
  // The timer starts a thread, which costs more than running a plain pattern does.
  if (patterns.length > 0 && patterns.every(isPlain)) return job()
  const { context, script } = (sandbox ??= { context: createContext(), script: new Script("job()") })
  context.job = job
  try {
    for (const started = process.cpuUsage(); ;) {
      try {
        return script.runInContext(context, { timeout: budgetMs })
      } catch (error) {
        if (error instanceof PatternError) throw error
        // The error comes from the sandbox's realm, so `instanceof` does not know it.
        const timedOut = Object(error).code === "ERR_SCRIPT_EXECUTION_TIMEOUT"
        if (timedOut && process.cpuUsage(started).user < budgetMs * 750) continue
        const names = patterns.map(({ source }) => `/${source}/`).join(" or ")
        throw new PatternError(
          timedOut
            ? `the pattern ${names} ran for over ${budgetMs}ms on one piece of output; make it backtrack less`
            : `the pattern ${names} cannot be run: ${Object(error).message}`,
        )
      }
    }
  } finally {
    context.job = undefined
  }
}
