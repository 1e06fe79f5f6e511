// What `exec` types for a command.
import { submitKey } from "../../shell/keys.ts"
import { encodePaste } from "../../terminal/input/keys.ts"
import type { Dialect } from "../../terminal/status/shell-mark.ts"

const maxCommandBytes = 256 * 1024

/** Ctrl-U wipes whatever stands unseen in a line. On a raw terminal it is only text, which becomes the value of `_`. */
export const wipeLine = "_=\x15"

/** Why a command cannot be typed, or undefined if it can be. */
export const refusalOf = (command: string): string | undefined => {
  if (command.trim() === "") return "the command is empty"
  if (Buffer.byteLength(command) > maxCommandBytes) return "the command is longer than 256 KiB; put it in a file"
  const code = /[\x00-\x08\x0b-\x1f\x7f]/.exec(command)?.[0].charCodeAt(0)
  if (code === undefined) return undefined
  const octal = code.toString(8).padStart(3, "0")
  return `the command holds a control character, which the shell would take for a key; write it as printf '\\${octal}'`
}

/** Removes what a file or a here-document adds to a command: a byte order mark, CRs before LFs, and a last line end. */
export const normalizeCommand = (command: string): string =>
  command
    .replace(/^\ufeff/, "")
    .replaceAll("\r\n", "\n")
    .replace(/\n$/, "")

/** Whether a command has nothing but comments and blank lines. */
export const isOnlyComments = (command: string): boolean =>
  command.split("\n").every((line) => /^[ \t]*(?:#|$)/.test(line))

/**
 * Whether a command must wait for the answer to `lineKey`, which proves that the line editor is reading; until then the
 * terminal would cut a long line short.
 */
export const needsLineKey = (command: string): boolean => command.length > 250

/** Up to 200 characters, or up to a tab: under 1,024 bytes when quoted, past which macOS drops a line's input. */
const piece = /[^\t]{1,200}\t?|\t/gu

/** A line inside single quotes, continued on further lines if it is long. An editor would complete at a tab. */
const quotedLine = (line: string) =>
  (line.match(piece) ?? [])
    .map((each) => each.replaceAll("'", "'\\''").replaceAll("\t", `'"$_ptyard_tab"'`))
    .join("'\\\n'")

/** Encodes a command that cannot be pasted into fish as it is. marks.fish decodes the line before it runs it. */
const forFish = (command: string) =>
  /\t|^\s|^#ptyard:/.test(command) || command.length > 500
    ? `#ptyard:${encodeURIComponent(command.toWellFormed()).replaceAll("'", "%27")}`
    : command

/**
 * The keys that run a command in a plain `sh`. A line feed ends a line on a raw terminal too. marks.sh puts the text in
 * braces, which must hold a command.
 */
const forSh = (command: string) => {
  const lines = (isOnlyComments(command) ? `: ${command}` : command).split("\n")
  return `${wipeLine} _ptyard='${lines.map(quotedLine).join("\n")}'; eval "$_ptyard_run"\n`
}

const paste = (text: string) => encodePaste(text, { bracketedPaste: true })

/**
 * bash takes each line of a paste for a command of its own, and goes on to the next after Ctrl-C, so braces join the
 * lines. A command that may replace the hooks is followed by the function that puts them back.
 */
const forBash = (command: string) => {
  const rehook = /PROMPT_COMMAND|(?:source|\.) +\S*(?:bashrc|profile)\b/.test(command)
  if (isOnlyComments(command)) return paste(command.replaceAll("\n", " "))
  if (!rehook && !command.includes("\n")) return paste(command)
  return paste(`{ ${command}\n}${rehook ? "; { _ptyard_hook && :; } &>/dev/null" : ""}`)
}

/** The keys that run a command. Older marks must understand them too, for the one line that replaces those marks. */
export const keysFor = (command: string, dialect: Dialect): string => {
  if (dialect === "sh") return forSh(command)
  if (dialect === "bash") return forBash(command) + submitKey
  // marks.zsh takes the paste that follows an empty one for itself.
  return (dialect === "fish" ? paste(forFish(command)) : paste("") + paste(command)) + submitKey
}
