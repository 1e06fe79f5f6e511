import type { Modes, Size } from "@ptyard/core"
import { defaultSize, listen, terminalSize } from "@ptyard/core/internal/terminal"
import * as Effect from "effect/Effect"
import { Buffer } from "node:buffer"
import { execFile } from "node:child_process"
import { mirror, restoreSequence, setupSequence } from "./modes.ts"
import { type Frame, paint } from "./painter.ts"

const { stdin, stdout } = process

export const hasTerminal = (): boolean => stdin.isTTY && stdout.isTTY && process.env.TERM !== "dumb"

/** A terminal that was never given a size reports 0 by 0. */
export const windowSize = (): Size => terminalSize() ?? defaultSize

/** Terminal.app ignores OSC 52, and iTerm2 does by default. So on a Mac that the user sits at, `pbcopy` gets the text too. */
const copyToPasteboard = (text: string) => {
  if (process.platform !== "darwin" || process.env.SSH_CONNECTION) return
  // pbcopy takes the text's encoding from the locale.
  const { stdin: input } = execFile("pbcopy", { env: { ...process.env, LC_ALL: "en_US.UTF-8" } }, () => {})
  input?.on("error", () => {}).end(text)
}

interface TtyHooks {
  readonly onData: (data: Uint8Array) => void
  readonly onResize: () => void
  /** The terminal is gone, or a signal asks the process to end. */
  readonly onHangUp: () => void
}

interface Tty {
  /** Shows a frame, and has keys sent as a program with `modes` expects them. */
  readonly show: (frame: Frame, modes: Modes | undefined) => void
  /** Makes the next frame paint every row. */
  readonly invalidate: () => void
  readonly copy: (text: string) => void
  /** Writes bytes that change nothing on the screen, such as a notification. */
  readonly write: (bytes: string) => void
  /**
   * Hands the terminal to another reader, such as an attach. That reader gets the main screen, with what the user had
   * there scrolled into history, and reads `unread` first.
   */
  readonly lend: (unread: Uint8Array) => void
  /** Takes the terminal back after `lend`, and clears what the other reader left on the main screen. */
  readonly reclaim: () => void
}

/** Takes the process's terminal until the scope closes, or until the process exits without closing it. */
export const openTty = Effect.fnUntraced(function* ({ onData, onResize, onHangUp }: TtyHooks) {
  const wasRaw = stdin.isRaw
  let held = false
  let shown: Frame | undefined
  let mirrored: Modes | undefined

  const acquire = (first = "") => {
    held = true
    stdin.setRawMode(true).on("data", onData).resume()
    stdout.write(first + setupSequence)
  }

  const release = (last = "") => {
    held = false
    stdout.write(mirror(mirrored, undefined) + restoreSequence + last)
    shown = undefined
    mirrored = undefined
    stdin.off("data", onData).pause()
  }

  const tty: Tty = {
    show(frame, modes) {
      const bytes = mirror(mirrored, modes) + paint(shown, frame)
      if (bytes !== "") stdout.write(bytes)
      shown = frame
      mirrored = modes
    },
    invalidate() {
      shown = undefined
    },
    copy(text) {
      stdout.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`)
      copyToPasteboard(text)
    },
    write(bytes) {
      if (bytes !== "") stdout.write(bytes)
    },
    // The terminal stays in raw mode during the hand-over: a key typed then must be neither echoed nor turned into a
    // signal.
    lend(unread) {
      release(`${"\n".repeat(windowSize().rows)}\x1b[H`)
      stdin.unshift(unread)
    },
    reclaim: () => acquire("\x1b[H\x1b[J"),
  }

  const restore = () => {
    if (held) release()
    stdin.setRawMode(wasRaw)
  }
  // While the process was stopped, the shell had the terminal. Node skips a change to the mode that it set last.
  const resume = () => {
    stdin.setRawMode(false).setRawMode(true)
    if (held) stdout.write(setupSequence)
    onResize()
  }
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"]) yield* listen(process, signal, onHangUp)
  yield* listen(stdin, "end", onHangUp)
  yield* listen(stdin, "error", onHangUp)
  yield* listen(stdout, "error", onHangUp)
  yield* listen(stdout, "resize", onResize)
  yield* listen(process, "exit", restore)
  // A write to a terminal that has gone fails a tick later, and must still find its listener.
  yield* Effect.acquireRelease(
    Effect.sync(() => acquire()),
    () => Effect.andThen(Effect.sync(restore), Effect.sleep(1)),
  )
  // This listener is added last, so that it is removed before the terminal is restored.
  yield* listen(process, "SIGCONT", resume)
  return tty
})
