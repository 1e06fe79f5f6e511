import { basename } from "node:path"

const shells = new Set([
  "sh",
  "ash",
  "bash",
  "csh",
  "dash",
  "elvish",
  "fish",
  "ksh",
  "mksh",
  "nu",
  "tcsh",
  "xonsh",
  "zsh",
])

/** Whether a command is a shell, by its whole file name: `ssh` and `deploy.sh` are not. */
export const isShell = (command: string): boolean => shells.has(basename(command).replace(/^-/, ""))

/** Whether a command line is a shell that reads its commands from the terminal. */
export const isInteractiveShell = ([command = "", ...args]: ReadonlyArray<string>): boolean =>
  isShell(command) &&
  (args.includes("-i") || args.every((arg) => arg.startsWith("-"))) &&
  !args.some((arg) => /^-[a-z]*c/.test(arg))
