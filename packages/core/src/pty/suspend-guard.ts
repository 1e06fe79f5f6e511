// On Ctrl-Z a full-screen program gives the terminal back, stops itself, and waits for its shell's `fg`. The first
// process of a terminal has no shell above it, so this file sends it SIGCONT.
import * as Effect from "effect/Effect"
import type { LineMode } from "../process/libc-terminal.ts"
import { sendSignal } from "../process/signal.ts"
import { scanInSlices } from "../process/table.ts"

/** The pauses between checks double from the first to the last, since a program may be slow to read the key. */
const pauseMs = { first: 25, last: 6400 }

/** Ctrl-Z as a byte, in kitty's encoding, and in xterm's. */
const suspendKeys = ["\x1a", "\x1b[122;5", "\x1b[27;5;122~"].map((key) => Buffer.from(key))

export const makeSuspendGuard = (leader: number, lineMode: Effect.Effect<LineMode>) => {
  let timer: NodeJS.Timeout | undefined

  const isWaiting = async () => {
    const rows = (await scanInSlices()).bySession.get(leader)?.filter(({ group }) => group === leader) ?? []
    // A job that a shell has put in the foreground is the shell's to handle.
    if (rows[0]?.foregroundGroup !== leader) return false
    // The kernel drops SIGTSTP for a group without a shell, and the program then waits for SIGCONT without having stopped.
    return rows.some(({ stopped }) => stopped) || (await Effect.runPromise(lineMode)).canonical
  }

  const checkAfter = (pause: number) => {
    const own = setTimeout(async () => {
      const waits = await isWaiting().catch(() => false)
      if (timer !== own) return
      if (waits) sendSignal(-leader, "SIGCONT")
      if (pause < pauseMs.last) checkAfter(2 * pause)
    }, pause)
    timer = own
  }

  /** Ends the checks, for a stop or for a signal that was asked for: either may halt processes on purpose. */
  const cancel = (): void => {
    clearTimeout(timer)
    timer = undefined
  }

  return {
    cancel,
    typed: (data: Uint8Array): void => {
      const bytes = Buffer.from(data.buffer, data.byteOffset, data.length)
      if (!suspendKeys.some((key) => bytes.includes(key))) return
      cancel()
      checkAfter(pauseMs.first)
    },
  }
}
