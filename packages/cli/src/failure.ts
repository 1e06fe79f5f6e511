import { CannotSpawn, ExecFailed, InvalidRequest, SessionNotFound, Unreachable, WaitFailed } from "@ptyard/core"
import { printable } from "@ptyard/core/internal/text"
import * as Cause from "effect/Cause"
import * as CliError from "effect/cli/CliError"
import * as Exit from "effect/Exit"
import { Finished } from "./finished.ts"
import { warn } from "./output.ts"

const exitCodeFor = (error: unknown): number => {
  if (error instanceof Finished) return error.exitCode
  if (error instanceof InvalidRequest || CliError.isCliError(error)) return 2
  if (error instanceof SessionNotFound) return 3
  if (error instanceof Unreachable) return 4
  if (error instanceof WaitFailed) return { timeout: 124, exited: 5, failed: 1 }[error.reason]
  if (error instanceof ExecFailed) return error.reason === "timeout" ? 124 : error.reason === "exited" ? 5 : 125
  if (error instanceof CannotSpawn) return error.reason === "not-found" ? 127 : 126
  return 1
}

/** Says what went wrong, and gives the exit code for it. */
export const reportError = (error: unknown): number => {
  const message = error instanceof Error ? error.message : String(error)
  // The presenter has shown a usage error already.
  if (message && !(error instanceof CliError.ShowHelp)) message.split("\n").forEach(warn)
  const showsScreen = error instanceof WaitFailed || (error instanceof ExecFailed && error.reason === "busy")
  if (showsScreen && error.screen !== "") {
    process.stderr.write(`--- the screen ---\n${error.screen.split("\n").map(printable).join("\n")}\n`)
  }
  return exitCodeFor(error)
}

export const reportExit = (exit: Exit.Exit<unknown, unknown>): number => {
  if (Exit.isSuccess(exit)) return 0
  if (Cause.hasInterruptsOnly(exit.cause)) return 130
  if (process.env.PTYARD_DEBUG) process.stderr.write(`${Cause.pretty(exit.cause)}\n`)
  return reportError(Cause.squash(exit.cause))
}
