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

/** The options of shells that take a value which is not a script. */
const optionWithValue = /^(?:--rcfile|--init-file|--init-command|-C|[-+][oO])$/

/** Whether a command line is a shell that reads its commands from the terminal. */
export const isInteractiveShell = ([command = "", ...all]: ReadonlyArray<string>): boolean => {
  if (basename(command) === "busybox") return isInteractiveShell(all)
  const args = all.filter((_, at) => !optionWithValue.test(all[at - 1] ?? ""))
  return (
    isShell(command) &&
    (args.includes("-i") || args.every((arg) => /^[-+]/.test(arg))) &&
    !args.some((arg) => /^-[a-z]*c|^--command/.test(arg))
  )
}

/** Programs that pass the terminal on to a shell elsewhere: on another host, in a container, or as another user. */
const relays =
  /^(?:(?:auto)?ssh|sshpass|mosh(?:-client)?|et|telnet|tsh|docker(?:-compose)?|podman|nerdctl|kubectl|oc|nomad|lxc|incus|machinectl|vagrant|limactl|multipass|adb|sudo|su|doas|runuser|login|script)$/

export const isRelay = ([command = ""]: ReadonlyArray<string>): boolean => relays.test(basename(command))

/** Interpreters are line editors only without a script. */
const interpreters = /^(?:python[\d.]*|pypy[\d.]*|node|lua[\d.]*)$/i
const lineEditors = /^(?:psql|mysql|mariadb|sqlite3|redis-cli|gdb|lldb|bc)$/

/** Whether a command line is known to take an Enter as an Enter, however soon it follows the text. */
export const isLineEditor = (argv: ReadonlyArray<string>): boolean => {
  const [command = "", ...args] = argv
  const isRepl = interpreters.test(basename(command)) && args.every((arg) => /^-[iquBEISs]+$/.test(arg))
  return isRepl || isInteractiveShell(argv) || lineEditors.test(basename(command))
}

const filters = /^(?:cat|tee|sed|[gmn]?awk|e?grep|cut|tr|sort|uniq|head|jq|logger|ts)$/

/** Whether a program is one of the system's own that read a pipe, and that handle no signal. */
export const isFilter = (name: string): boolean => filters.test(name)
