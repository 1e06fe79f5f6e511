// Which of a `ChildProcess` command's options a terminal can honour, and the session that they come to.
import type * as ChildProcess from "effect/process/ChildProcess"
import * as Redacted from "effect/Redacted"
import * as Stream from "effect/Stream"
import { withoutPagers } from "../client/run.ts"
import type { CreateRequest } from "../domain/requests.ts"

const streamOf = <A>(option: A | { readonly stream?: A | undefined } | undefined): A | "pipe" =>
  typeof option === "object" && option !== null && "stream" in option
    ? (option.stream ?? "pipe")
    : ((option ?? "pipe") as A)

export const stdinOf = ({ stdin }: ChildProcess.CommandOptions) => ({
  source: streamOf<ChildProcess.CommandInput>(stdin),
  endOnDone:
    typeof stdin !== "object" || Stream.isStream(stdin) || (stdin as ChildProcess.StdinConfig).endOnDone !== false,
})

export const stdoutOf = ({ stdout }: ChildProcess.CommandOptions) => streamOf<ChildProcess.CommandOutput>(stdout)

/** Why a command cannot run on a terminal as it asks to, if it cannot. */
export const refusalOf = ({ args, options }: ChildProcess.StandardCommand): string | undefined => {
  const [{ source }, stdout] = [stdinOf(options), stdoutOf(options)]
  if (Object.keys(options.additionalFds ?? {}).length > 0) return "a terminal has no additional descriptors"
  if (typeof source === "number" || typeof stdout === "number")
    return "a session has its terminal, and takes no descriptor"
  if (source === "inherit") return "a session cannot share this process's stdin; people attach to it instead"
  if (args.some(Redacted.isRedacted)) return "a session's arguments are listed, so pass a Redacted value in env instead"
  const stderr = options.stderr === undefined ? stdout : streamOf<ChildProcess.CommandOutput>(options.stderr)
  return stderr === stdout ? undefined : "a terminal merges stderr into stdout, so they cannot go to different places"
}

export const requestOf = ({ command, args, options }: ChildProcess.StandardCommand): CreateRequest => {
  const { cwd, env, extendEnv, shell } = options
  const given = Object.entries(env && !extendEnv ? env : { ...process.env, ...env })
  const baseEnv = Object.fromEntries(
    given.flatMap(([name, value]) =>
      value === undefined ? [] : [[name, Redacted.isRedacted(value) ? Redacted.value(value) : value]],
    ),
  )
  const words = args.map(String)
  const program = shell
    ? { command: shell === true ? "/bin/sh" : shell, args: ["-c", [command, ...words].join(" ")] }
    : { command, args: words }
  // A variable that the command names wins over those that a session sets itself, such as TERM.
  const named = Object.fromEntries(Object.entries(baseEnv).filter(([name]) => env && name in env))
  return { ...program, cwd, baseEnv, env: { ...withoutPagers, ...named }, hold: true }
}
