// What `exec` types for a command.
import { submitKey } from "../../shell/keys.ts"
import { encodePaste } from "../../terminal/input/keys.ts"
import type { Dialect } from "../../terminal/status/shell-mark.ts"

const maxCommandBytes = 256 * 1024

/** Ctrl-U, which wipes whatever stands unseen in a line. */
export const wipeLine = "\x15"

/** Why a command cannot be typed, if it cannot. */
export const refusalOf = (command: string): string | undefined => {
  if (command.trim() === "") return "the command is empty"
  if (Buffer.byteLength(command) > maxCommandBytes) return "the command is longer than 256 KiB; put it in a file"
  const code = /[\x00-\x08\x0b-\x1f\x7f]/.exec(command)?.[0].charCodeAt(0)
  if (code === undefined) return undefined
  const octal = code.toString(8).padStart(3, "0")
  return `the command holds a control character, which the shell would take for a key; write it as printf '\\${octal}'`
}

/** A command as a file or a here-document gives it: with a byte order mark, CRLF, or a last line end. */
export const tidy = (command: string): string =>
  command
    .replace(/^\ufeff/, "")
    .replaceAll("\r\n", "\n")
    .replace(/\n$/, "")

/** Whether bash or zsh might expand history in a command. */
export const mayExpandHistory = (command: string): boolean => /!|^\^/m.test(command)

/** Up to 200 characters, or up to a tab: under 1,024 bytes when quoted, past which macOS drops a line's input. */
const piece = /[^\t]{1,200}\t?|\t/gu

/** A line inside single quotes, continued on further lines if it is long. An editor would complete at a tab. */
const quotedLine = (line: string) =>
  (line.match(piece) ?? [])
    .map((each) => each.replaceAll("'", "'\\''").replaceAll("\t", `'"$_ptyard_tab"'`))
    .join("'\\\r'")

/** marks.fish decodes this before it runs the line. */
const forFish = (command: string) =>
  command.includes("\t") || command.length > 500 || command.startsWith("#ptyard:")
    ? `#ptyard:${encodeURIComponent(command.toWellFormed()).replaceAll("'", "%27")}`
    : command

export const keysFor = (command: string, dialect: Dialect): string =>
  dialect === "sh"
    ? `${wipeLine}_ptyard='${command.split("\n").map(quotedLine).join("\r")}'; eval "$_ptyard_run"\r`
    : encodePaste(dialect === "fish" ? forFish(command) : command, { bracketedPaste: true }) + submitKey
