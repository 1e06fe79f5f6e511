// How a shell gets the scripts that make it print marks: at its start, or typed into it later.
import * as Context from "effect/Context"
import { readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import type { Launch } from "../domain/program.ts"
import { findProgram } from "../process/executable.ts"
import { realPathOrSelf } from "../process/folders.ts"
import { ownFile } from "../runtime/own-files.ts"

/** Whether shells are started with marks. The daemon follows the user's settings. */
export const ShellIntegration = Context.Reference<() => boolean>("@ptyard/core/ShellIntegration", {
  defaultValue: () => () => true,
})

/**
 * The version that the scripts give in their answer to `lineKey`. A shell outlives an upgrade, and so may have an older
 * version.
 */
export const scriptVersion = 2

/** The folder of the scripts; undefined once ptyard has been uninstalled under a running daemon. */
const scriptFolder = () => {
  try {
    return dirname(ownFile("#shell/marks.sh"))
  } catch {
    return undefined
  }
}

type ShellStarter = (launch: Launch, token: string, folder: string) => Pick<Launch, "args" | "env"> | undefined

const savedVariable = (launch: Launch, name: string) =>
  launch.env[name] === undefined ? {} : { [`PTYARD_SHELL_${name}`]: launch.env[name] }

const isLoginFlag = (arg: string) => /^(?:-i*l[il]*|--login)$/.test(arg)

/** Escapes a path for ENV, whose value a shell expands. */
const asEnvFile = (path: string) => path.replace(/[$`\\]/g, "\\$&")

const isApplesBash = (launch: Launch) =>
  process.platform === "darwin" && realPathOrSelf(findProgram(launch) ?? launch.command) === realPathOrSelf("/bin/bash")

const startBash: ShellStarter = (launch, token, folder) => {
  const at = launch.args.findIndex((arg) => arg === "--rcfile" || arg === "--init-file")
  const [file, args] = at < 0 ? [undefined, launch.args] : [launch.args[at + 1], launch.args.toSpliced(at, 2)]
  if (!args.every((arg) => /^(?:-[il]+|--login|--norc|--noprofile)$/.test(arg))) return undefined
  // Apple's bash does not read ENV. POSIX mode that the user has asked for cannot be told from ours.
  if (isApplesBash(launch) || "POSIXLY_CORRECT" in launch.env || /posix/.test(launch.env.SHELLOPTS ?? ""))
    return undefined
  const script = join(folder, "start.bash")
  const isLogin = args.some(isLoginFlag)
  const readsNothing = args.includes(isLogin ? "--noprofile" : "--norc")
  const start = readsNothing ? "none" : isLogin ? "login" : file === undefined ? "rc" : `file:${file}`
  const env = { PTYARD_SHELL_TOKEN: token, PTYARD_SHELL_START: start }
  // With --rcfile, bash still reads the system-wide file, whose path only bash knows.
  if (!isLogin && !readsNothing) return { args: ["--rcfile", script, ...args], env }
  return { args: ["--posix", ...args], env: { ...env, ...savedVariable(launch, "ENV"), ENV: asEnvFile(script) } }
}

const startZsh: ShellStarter = (launch, token, folder) => {
  const args = launch.args.filter((arg) => arg !== "-f" && arg !== "--no-rcs")
  if (!args.every((arg) => /^(?:-[dil]+|--login|--interactive)$/.test(arg))) return undefined
  const start = args.length < launch.args.length ? "none" : "rc"
  const env = { PTYARD_SHELL_TOKEN: token, PTYARD_SHELL_START: start, ZDOTDIR: join(folder, "zsh") }
  return { args, env: { ...env, ...savedVariable(launch, "ZDOTDIR") } }
}

const startFish: ShellStarter = ({ args }, token, folder) => {
  const isKnown = (arg: string, at: number) =>
    /^(?:-[ilNP]+|-C|--(?:login|interactive|no-config|private|init-command(?:=.*)?))$/s.test(arg) ||
    ["-C", "--init-command"].includes(args[at - 1] ?? "")
  if (!args.every(isKnown)) return undefined
  const script = `'${join(folder, "marks.fish").replace(/['\\]/g, "\\$&")}'`
  return { args: [...args, "-C", `set -g _ptyard_token ${token}; source ${script}`], env: {} }
}

const starters = new Map([
  ["bash", startBash],
  ["zsh", startZsh],
  ["fish", startFish],
])

/** What to spawn so that a shell prints marks. Undefined for another program, or a shell with other arguments. */
export const withMarks = (launch: Launch, issueToken: () => string): Launch | undefined => {
  const start = launch.env.PTYARD_SHELL_INTEGRATION === "0" ? undefined : starters.get(basename(launch.command))
  const folder = start && scriptFolder()
  const added = folder === undefined ? undefined : start?.(launch, issueToken(), folder)
  return added && { ...launch, args: added.args, env: { ...launch.env, ...added.env } }
}

/**
 * Starters that make a shell read path.sh without giving it marks. Without a token, the scripts of bash and zsh print
 * no marks.
 */
const pathStarters = new Map<string, ShellStarter>([
  ["bash", startBash],
  ["zsh", startZsh],
  ...["sh", "dash", "ash"].map((name): [string, ShellStarter] => [
    name,
    ({ args, env }, _, folder) => ({
      args,
      env: { ENV: asEnvFile(join(folder, "path.sh")), PTYARD_SHELL_THEN: env.ENV ?? "" },
    }),
  ]),
])

/**
 * What to spawn so that a login shell puts its caller's PATH back after its profile, which on many systems starts PATH
 * afresh. `marked` is what `withMarks` has made of the launch.
 */
export const keepingPath = (launch: Launch, marked: Launch | undefined): Launch => {
  const { command, args, env } = launch
  const isLogin = args.some(isLoginFlag) && args.every((arg) => /^(?:-[il]+|--login)$/.test(arg))
  const start = isLogin ? pathStarters.get(basename(command)) : undefined
  const folder = start && scriptFolder()
  const added = folder === undefined ? undefined : (marked ?? start?.(launch, "", folder))
  if (!added || env.PATH === undefined) return marked ?? launch
  return { ...launch, args: added.args, env: { ...env, ...added.env, PTYARD_SHELL_PATH: env.PATH } }
}

/**
 * A line to type into a shell to give it marks, valid in sh, bash, zsh and fish. It prints a `hello` mark, and
 * evaluates the answer, which the terminal does not echo. It also sets line mode, because the terminal may have been
 * left raw, and the answer ends in Ctrl-D. Without `cat` it prints no mark, since that Ctrl-D would end the shell.
 */
export const invitation = (token: string): string =>
  ` eval "$(stty -echo icanon icrnl isig opost; cat /dev/null && printf '\\033]777;ptyard;hello;${token};%s\\007' "$0" >/dev/tty && cat; stty echo)"\n`

/**
 * The script to type in answer to a `hello` mark. `name` is the shell's `$0`, which is empty for fish. Ctrl-D ends the
 * script.
 */
export const answerToHello = (token: string, name: string): string => {
  const folder = scriptFolder()
  if (folder === undefined) return "\x04"
  const read = (kind: string) => readFileSync(join(folder, `marks.${kind}`), "utf8").replace(/^ *(?:#.*\n)?/gm, "")
  if (name === "") return `set -g _ptyard_token ${token}\n${read("fish")}\x04`
  const hooks = ["bash", "zsh"].filter((kind) => basename(name).replace(/^-/, "") === kind).map(read)
  return `_ptyard_token=${token}\n${hooks.join("")}${read("sh")}\x04`
}
