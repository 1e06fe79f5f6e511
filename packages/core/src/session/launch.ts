import { existsSync } from "node:fs"
import { fromCaller, type Launch } from "../domain/program.ts"
import type { Program } from "../domain/requests.ts"
import { isShell } from "../process/shell.ts"
import { tagEnvironment } from "../process/tree.ts"

/** The variable that tells a program which session it is in. */
const sessionVariable = "PTYARD_SESSION"

/** They describe the caller's terminal, and would mislead a program about its own. */
const callersTerminal = ["COLUMNS", "LINES", "TERMCAP", "TMUX", "TMUX_PANE", "STY", "WINDOW", "WINDOWID"]

const preferredShell = (shell: string | undefined) =>
  shell || [process.platform === "darwin" ? "/bin/zsh" : "/bin/bash"].find(existsSync) || "/bin/sh"

/** Applies the defaults to what a session is asked to run. */
export const resolveLaunch = (id: string, program: Program): Launch => {
  const { baseEnv, cwd, args = [] } = fromCaller(program)
  const inherited = Object.fromEntries(Object.entries(baseEnv).filter(([name]) => !callersTerminal.includes(name)))
  const env: Record<string, string> = {
    ...inherited,
    TERM: "xterm-256color",
    PWD: cwd,
    ...program.env,
    [sessionVariable]: id,
    ...tagEnvironment(id),
  }
  const command = program.command ?? preferredShell(env.SHELL)
  return { command, args: args.length === 0 && isShell(command) ? ["-l"] : args, cwd, env }
}
