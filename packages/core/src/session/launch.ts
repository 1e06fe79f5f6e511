import { existsSync } from "node:fs"
import type { Launch } from "../domain/program.ts"
import type { Program } from "../domain/requests.ts"
import { version } from "../domain/version.ts"
import { fromCaller } from "../process/caller.ts"
import { isShell } from "../process/shell.ts"

/** The variable that tells a program which session it is in. */
const sessionVariable = "PTYARD_SESSION"

/**
 * Variables that describe the caller's terminal, and would mislead a program about the session's terminal. Variables
 * that only configure a terminal are passed on.
 */
const callersTerminal = new Set(
  [
    "COLUMNS LINES TERMCAP COLORFGBG WINDOWID GPG_TTY SSH_TTY TERM_SESSION_ID TERM_FEATURES TERMINAL_EMULATOR",
    "TMUX TMUX_PANE STY WINDOW ZELLIJ ZELLIJ_PANE_ID ZELLIJ_SESSION_NAME INSIDE_EMACS VIM_TERMINAL",
    "KITTY_WINDOW_ID KITTY_PID KITTY_LISTEN_ON KITTY_PUBLIC_KEY KITTY_INSTALLATION_DIR KITTY_SHELL_INTEGRATION",
    "GHOSTTY_RESOURCES_DIR GHOSTTY_BIN_DIR GHOSTTY_SHELL_FEATURES WEZTERM_PANE WEZTERM_UNIX_SOCKET WEZTERM_EXECUTABLE",
    "ITERM_SESSION_ID ITERM_PROFILE LC_TERMINAL LC_TERMINAL_VERSION ALACRITTY_WINDOW_ID ALACRITTY_SOCKET ALACRITTY_LOG",
    "VTE_VERSION GNOME_TERMINAL_SCREEN GNOME_TERMINAL_SERVICE TILIX_ID TERMINATOR_UUID XTERM_VERSION",
    "KONSOLE_VERSION KONSOLE_DBUS_SERVICE KONSOLE_DBUS_SESSION KONSOLE_DBUS_WINDOW WT_SESSION WT_PROFILE_ID",
    "VSCODE_INJECTION VSCODE_SHELL_INTEGRATION",
  ].flatMap((names) => names.split(" ")),
)

const ownTerminal = {
  TERM: "xterm-256color",
  COLORTERM: "truecolor",
  TERM_PROGRAM: "ptyard",
  TERM_PROGRAM_VERSION: version,
}

const preferredShell = (shell: string | undefined) =>
  shell || [process.platform === "darwin" ? "/bin/zsh" : "/bin/bash"].find(existsSync) || "/bin/sh"

/** Applies the defaults to what a session is asked to run. `sshAgentFor` gives the path to use for the caller's ssh agent. */
export const resolveLaunch = (id: string, program: Program, sshAgentFor: (socket: string) => string): Launch => {
  const { baseEnv, cwd, inherit, args = [] } = fromCaller(program)
  const env: Record<string, string> = {
    ...Object.fromEntries(Object.entries(baseEnv).filter(([name]) => !callersTerminal.has(name))),
    ...(baseEnv.SSH_AUTH_SOCK && { SSH_AUTH_SOCK: sshAgentFor(baseEnv.SSH_AUTH_SOCK) }),
    ...ownTerminal,
    PWD: cwd,
    ...program.env,
    [sessionVariable]: id,
  }
  const command = program.command ?? preferredShell(env.SHELL)
  return {
    command,
    args: args.length === 0 && isShell(command) ? ["-l"] : args,
    cwd,
    env,
    ownEnv: program.env ?? {},
    inherit,
  }
}
