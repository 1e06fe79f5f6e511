// What the prompt of a shell, a REPL or an input box looks like. Every pattern for a prompt is built from these three
// parts.

/** Most prompts end in a sign: `$ `, `>>> `, `❯ `. */
const sign = "[$#%>❯›»λ]"
/** Other prompts are known by their form, at the start of a line: `(Pdb) `, `In [1]: `, `➜ src `. */
const named = String.raw`^(?:\(\w+\)|In \[\d+\]:|➜(?: .{0,200})?)`
/** A REPL asks for a statement's next line with dots. */
const continuation = String.raw`^ *\.\.\.:?`

const prompt = `(?:${sign}|${named}|${continuation}) `
const atEnd = new RegExp(`${prompt} *$`, "u")
const anywhere = new RegExp(prompt, "mu")
/**
 * Prose has signs and dots too (`50% done`), so here a sign must end the first word, or be placed as only a prompt
 * places it.
 */
const atStart = new RegExp(String.raw`^\S{0,200}${sign} |^.{0,200}(?:[\]~][$#%>]| [$❯»λ]) |${named} `, "u")

/** Whether this start of a line looks like a prompt, with nothing typed yet. */
export const endsInPrompt = (text: string): boolean => atEnd.test(text.slice(-256))

/** Whether a line looks like a prompt for a command, and whatever was typed at it. */
export const startsWithPrompt = (line: string): boolean => atStart.test(line)

/** Whether `endsInPrompt` could hold for a start of any of these lines. */
export const containsPrompt = (lines: string): boolean => anywhere.test(lines)

/** `> `, `>>> `, `dquote> ` and `sqlite> ` ask for more of a command, or are a REPL's. So are psql's `db=# ` and `db-> `. */
const nonShellPrompt = /^(?:[a-z ]*>+|\S*[=(-][#>]) *$/

/** The same as `endsInPrompt`, for the prompts that a shell is likely to have. */
export const endsInShellPrompt = (text: string): boolean =>
  new RegExp(`(?:${sign} *|^➜ .{0,200} )$`, "u").test(text.slice(-256)) && !nonShellPrompt.test(text)
