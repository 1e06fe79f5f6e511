/** How the prompts of shells, REPLs and input boxes end: `$ `, `>>> `, `❯ `, `(Pdb) `, `In [1]: `, `➜ src `. */
const ending = String.raw`(?:[$#%>❯›»λ]|^\(\w+\)|^In \[\d+\]:|^ *\.\.\.:?|^➜ .{0,200})`

const promptAlone = new RegExp(`${ending} +$`, "u")
const promptThenText = new RegExp(
  `^(?:\\S{0,200}[$#%>❯›»λ]|.{0,200}(?:[\\]~][$#%>]| [$❯»λ])|\\(\\w+\\)|In \\[\\d+\\]:|➜) `,
  "u",
)

/** Whether this start of a line looks like a prompt for a command, with nothing typed yet. */
export const isCommandPrompt = (text: string): boolean => promptAlone.test(text.slice(-256))

/** Whether a line looks like such a prompt, and whatever was typed at it. */
export const isCommandLine = (text: string): boolean => promptThenText.test(text)
