// The doctor's checks that start real sessions, in this process.
import { Session } from "@ptyard/core"
import { freeTerminals, isDying } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import { basename } from "node:path"
import { findingsOf } from "./finding.ts"
import { enoughSessions } from "./system.ts"

const timeout = "10 seconds"

/**
 * How long a shell without shell marks is watched for an early exit. A longer time catches slower profiles, and delays
 * every report.
 */
const earlyExit = "500 millis"

export const terminals = Effect.flatMap(Effect.promise(freeTerminals), ({ free, sysctl }) => {
  const { ok, warning, failed } = findingsOf("terminals")
  const works = `a program ran on one${Number.isNaN(free) ? "" : `; ${free} are free`}`
  return Session.spawn({ command: "/bin/sh", args: ["-c", "test -t 0 && echo on a terminal"], cwd: "/" }).pipe(
    Effect.tap((session) => session.waitFor({ text: "on a terminal", timeout })),
    Effect.flatMap((session) => session.stop()),
    Effect.scoped,
    Effect.match({
      onSuccess: () => (free < enoughSessions ? warning(works, `Raise the sysctl ${sysctl}.`) : ok(works)),
      onFailure: ({ message }) =>
        failed(
          message,
          free < 2
            ? `All of the machine's terminals are in use: close some, or raise the sysctl ${sysctl}.`
            : "No session can start until this is mended. Use Node, and in a container, mount /dev/pts.",
        ),
    }),
  )
})

const shellsWithMarks = ["bash", "zsh", "fish"]

/** Starts a shell as a session would, with the user's own files, and waits for its marks. It types nothing. */
const shell = (command: string, isUserShell: boolean, wantsMarks: boolean) => {
  const { ok, warning, failed } = findingsOf(`shell ${basename(command)}`)
  const trial = Effect.gen(function* () {
    const session = yield* Session.spawn({ command, cwd: "/" })
    if (!wantsMarks || !shellsWithMarks.includes(basename(command))) {
      yield* Effect.timeoutOption(session.awaitExit, earlyExit)
      // On a busy machine, the report of an exit comes well after the exit.
      const { pid } = yield* session.info
      if (pid !== null && !isDying(pid)) return [ok("starts, without marks")]
      const exit = yield* session.awaitExit
      const advice = "Set SHELL to a shell that you can log in with, or see whether one of its start-up files exits."
      return [warning(`ends at once, with exit code ${exit.exitCode ?? "unknown"}`, advice)]
    }
    yield* session.waitFor({ activity: ["idle"], timeout })
    return [ok("starts, and marks its prompt")]
  })
  return Effect.catch(Effect.scoped(trial), (error) => {
    if (error._tag !== "CannotSpawn") {
      const advice = `See what it does in "ptyard start -a -- ${basename(command)}": one of its start-up files may wait, exit, or run another shell.`
      return Effect.succeed([warning(`showed no marked prompt: ${error.message.split("\n", 1).join()}`, advice)])
    }
    return Effect.succeed(isUserShell ? [failed(error.message, "Set SHELL to a shell that is installed.")] : [])
  })
}

/** Checks the user's shell, and every other installed shell that can print shell marks. */
export const shells = (hasIntegration: boolean) => {
  const { SHELL, PTYARD_SHELL_INTEGRATION } = process.env
  const commands = [...(SHELL ? [SHELL] : []), ...shellsWithMarks.filter((name) => name !== basename(SHELL ?? ""))]
  const wantsMarks = hasIntegration && PTYARD_SHELL_INTEGRATION !== "0"
  const each = (command: string) => shell(command, command === SHELL, wantsMarks)
  return Effect.map(Effect.forEach(commands, each, { concurrency: "unbounded" }), (all) => all.flat())
}
