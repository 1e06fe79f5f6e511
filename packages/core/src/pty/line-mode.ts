// How the kernel treats a terminal's input, as far as Node cannot tell.
import * as Effect from "effect/Effect"
import { closeSync, constants, openSync } from "node:fs"
import { Unreachable } from "../domain/errors.ts"
import type { LineMode } from "../process/libc-terminal.ts"
import { libc } from "../process/libc.ts"
import { outputOf } from "../process/tool.ts"

// By path: a descriptor given to a child as stdin would have its blocking mode changed.
const stty = (slavePath: string, ...settings: ReadonlyArray<string>) =>
  Effect.tryPromise(() => outputOf("stty", [process.platform === "linux" ? "-F" : "-f", slavePath, ...settings]))

/** Asks `stty`, for systems where libc cannot be called. If `stty` fails, gives the mode that a new terminal has. */
export const readLineMode = (slavePath: string): Effect.Effect<LineMode> =>
  Effect.map(
    Effect.orElseSucceed(stty(slavePath, "-a"), () => ""),
    (text) => {
      const settings = text.split(/\s+/)
      return { echo: !settings.includes("-echo"), canonical: !settings.includes("-icanon") }
    },
  )

export const setEcho = (slavePath: string, isOn: boolean): Effect.Effect<void, Unreachable> =>
  Effect.ignore(stty(slavePath, isOn ? "echo" : "-echo")).pipe(
    Effect.andThen(readLineMode(slavePath)),
    Effect.flatMap(({ echo }) =>
      echo === isOn ? Effect.void : Effect.fail(new Unreachable({ message: "stty could not set the terminal's echo" })),
    ),
  )

export const leaveRawMode = (slavePath: string): Effect.Effect<void> =>
  Effect.ignore(stty(slavePath, "echo", "icanon", "icrnl", "iexten", "isig", "opost"))

/**
 * Whether some process is blocked in a read of the terminal. On Linux such a reader holds a lock, so that a read of no
 * bytes that must not block fails, where it would otherwise succeed.
 */
export const isBeingRead = (slavePath: string): boolean | undefined => {
  const calls = process.platform === "linux" ? libc("terminals") : undefined
  if (!calls) return undefined
  try {
    const fd = openSync(slavePath, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK)
    const isFree = calls.readsNothing(fd)
    closeSync(fd)
    return !isFree
  } catch {
    return undefined
  }
}
