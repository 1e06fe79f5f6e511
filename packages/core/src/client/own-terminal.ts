// The terminal that this process runs in.
import * as Effect from "effect/Effect"
import { maxDimension, type Size } from "../domain/basics.ts"
import { spawnMasked } from "../process/masked.ts"

/** This process's terminal size within a session's limits, if it has one. */
export const terminalSize = (): Size | undefined => {
  const { columns, rows } = process.stdout
  return columns >= 2 && rows >= 1
    ? { cols: Math.min(columns, maxDimension), rows: Math.min(rows, maxDimension) }
    : undefined
}

/** Listens to an event while the scope is open. */
export const listen = (emitter: NodeJS.EventEmitter, event: string, listener: (data: Buffer) => void) =>
  Effect.acquireRelease(
    Effect.sync(() => emitter.on(event, listener)),
    () => Effect.sync(() => emitter.off(event, listener)),
  )

/** Puts the terminal on stdin in raw mode, for output too. */
const enterRawMode = (done: () => void) => {
  process.stdin.setRawMode(true)
  // Node's raw mode still turns LF into CR LF, which would move the cursor under programs that use a bare LF.
  spawnMasked("/bin/sh", ["-c", "stty -opost <&3"], { stdio: ["ignore", "ignore", "ignore", 0] })
    .on("close", done)
    .on("error", done)
}

/**
 * Enters raw mode again after a shell has had the terminal. Node does nothing if it believes that raw mode is set, so
 * raw mode is left first.
 */
export const renewRawMode = (): void => {
  process.stdin.setRawMode(false)
  enterRawMode(() => {})
}

/** Holds the terminal on stdin in raw mode. */
export const rawMode = Effect.acquireRelease(
  Effect.callback<boolean>((resume) => {
    const wasRaw = process.stdin.isRaw
    enterRawMode(() => resume(Effect.succeed(wasRaw)))
  }),
  (wasRaw) =>
    Effect.sync(() => {
      // Leaving raw mode puts back every setting that the terminal had when it was entered.
      process.stdin.pause().setRawMode(false).setRawMode(wasRaw)
    }),
)
