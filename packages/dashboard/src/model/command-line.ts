import type { Program } from "@ptyard/core"
import { shellWord } from "@ptyard/core/internal/text"
import { basename } from "node:path"

const word = /(?:[\p{L}\p{N}_@%+=:,./-]|'[^']*'|"[^"$`\\]*")+/gu
const assignment = /^\w+=/
/** Words that only a shell knows. */
const builtins = /^(?:\.|cd|eval|exec|exit|export|read|set|time|trap|ulimit|umask|wait)$/
/** Commands that only prepare for the one that matters, as in `cd web && npm start`. */
const preamble = /^(?:\s*(?:cd|export|source|\.) [^&;]*(?:&&|;))+/

const wordsOf = (line: string) => (line.match(word) ?? []).map((each) => each.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"))

/**
 * What to run for a typed line. Plain words, quoted or not, run without a shell, so that a missing program is an
 * error in the form. Anything else goes to `sh -c` untouched, and is named after its program rather than `sh`.
 */
export const programOf = (line: string): Pick<Program, "command" | "args"> & { readonly label?: string } => {
  if (line.trim() === "") return {}
  const [command = "", ...args] = wordsOf(line)
  const plain = line.replace(word, "").trim() === "" && !assignment.test(command) && !builtins.test(command)
  if (plain) return { command, args }
  const program = wordsOf(line.replace(preamble, "")).find((each) => !assignment.test(each))
  return { command: "sh", args: ["-c", line], label: basename(program ?? "").slice(0, 32) || "sh" }
}

/** A session's command as a person would type it. */
export const commandLineOf = (command: string, args: ReadonlyArray<string>): string => {
  const [option, script] = args
  if (/(?:^|\/)(?:ba|da|z)?sh$/.test(command) && option === "-c" && script !== undefined && args.length === 2)
    return script
  return [basename(command), ...args].map(shellWord).join(" ")
}
