// What a REPL's prompts look like, as text.
import type { EvalRequest } from "../../domain/requests.ts"
import { escapeRegex } from "../../text/literal-pattern.ts"
import { PatternError, regex, withinBudget } from "../../wait/pattern.ts"

/** `main` is where a statement begins, and `more` asks for its next line. */
export type PromptKind = "main" | "more"

/** The lines with which Python, IPython and sqlite3; Node, gdb and shells; and psql and mysql ask for more. */
const commonContinuations = / *\.\.\.[:>]?| *[|>]|\w* *[-('"*$][#>]/

/** Only this many characters before the cursor are matched against a prompt. */
const maxPromptLength = 256

const sourceOf = (pattern: string | RegExp) => {
  if (pattern === "") throw new PatternError("the prompt is empty")
  return regex(typeof pattern === "string" ? new RegExp(escapeRegex(pattern)) : pattern)
}

/** It throws a `PatternError` for a pattern that is broken, and so do its functions for one that is too slow. */
export const makePrompts = ({
  prompt,
  continuation = commonContinuations,
}: Pick<EvalRequest, "prompt" | "continuation">) => {
  const [main, more] = [sourceOf(prompt), sourceOf(continuation)]
  const variant = ({ source, flags }: RegExp, before: string, after: string) =>
    new RegExp(`${before}(?:${source})${after}`, flags.replace(/[gm]/g, ""))
  // People leave out the blank that ends a prompt, and some REPLs indent the next line.
  const [atEnd, atStart] = [variant(main, "", " ?$"), variant(main, "^", "")]
  const [onlyMain, onlyMore] = [variant(main, "^", " ?$"), variant(more, "^", " *$")]
  const untrusted = [prompt, continuation].filter((each) => each instanceof RegExp && each !== commonContinuations)
  const guarded = <A>(job: () => A) => (untrusted.length > 0 ? withinBudget(untrusted as Array<RegExp>, job) : job())
  const tailOf = (text: string) => text.slice(-maxPromptLength)
  const opens = (line: string) => atStart.test(line.slice(0, maxPromptLength))

  return {
    /** Tells the prompts of different calls apart. */
    key: String(main),

    /** The prompt that the text before the cursor ends in. Output without a last line end runs into the main prompt. */
    kindOf: (line: string): PromptKind | undefined =>
      guarded(() => {
        const tail = tailOf(line)
        if (onlyMore.test(tail) && !onlyMain.test(tail)) return "more"
        return atEnd.test(tail) ? "main" : undefined
      }),

    /** Whether one of these lines begins with the main prompt, as when late output has been printed behind that. */
    opensAny: (lines: ReadonlyArray<string>): boolean => lines.length > 0 && guarded(() => lines.some(opens)),

    /** The text before the last main prompt. The blank of a probe may follow that prompt. */
    textBefore: (text: string): string =>
      guarded(() => {
        const lines = text.split("\n")
        const last = lines.at(-1) ?? ""
        const found = atEnd.exec(tailOf(last).replace(/ +$/, " ")) ?? atEnd.exec(tailOf(last))
        if (found) return text.slice(0, text.length - tailOf(last).length + found.index)
        const buried = lines.findLastIndex(opens)
        return buried < 0 ? text : lines.slice(0, buried).join("\n") + "\n"
      }),
  }
}

export type Prompts = ReturnType<typeof makePrompts>
