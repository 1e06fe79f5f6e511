import * as Effect from "effect/Effect"
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs"
import type { SocketConstructorOpts } from "node:net"
import { constants as os } from "node:os"
import { ReadStream } from "node:tty"
import type { ExitStatus } from "../domain/info.ts"
import { libc } from "../process/libc.ts"
import { openMasters } from "../process/masked.ts"
import type { Terminal } from "./host.ts"
import { type InputChunk, type InputJournal, makeInputQueue } from "./input-queue.ts"
import { isBeingRead, leaveRawMode, readLineMode, setEcho } from "./line-mode.ts"
import * as native from "./native.ts"
import { drainLimit } from "./spool.ts"
import { hasUnreadInput } from "./unread.ts"

interface PtyHooks {
  /** The buffer that every read goes into. */
  readonly window: Buffer
  /** `length` bytes were read into `window`. Returning false pauses reading until `resume`. */
  readonly onRead: (length: number) => boolean
  readonly onInputProgress: () => void
  readonly journal?: InputJournal | undefined
}

/** A terminal's descriptor. Once it is closed every method does nothing. */
interface Pty extends Pick<
  Terminal,
  | "write"
  | "pendingInput"
  | "typedBy"
  | "whenSafe"
  | "resize"
  | "lineMode"
  | "lineModeNow"
  | "setEcho"
  | "leaveRawMode"
  | "isAwaitingLine"
  | "hasUnreadInput"
> {
  resume(): void
  /** Passes what the kernel holds to `onRead`, paused or not, for as long as `wanted`. */
  drain(wanted?: () => boolean): void
  /** Types Ctrl-Q, which lets output go on after a Ctrl-S. */
  restartOutput(): void
  close(): void
}

export const exitStatus = (code: number, signal: number): ExitStatus =>
  signal === 0
    ? { exitCode: code, signal: null }
    : {
        exitCode: 128 + signal,
        signal: Object.entries(os.signals).find(([, number]) => number === signal)?.[0] ?? `SIG${signal}`,
      }

/** A non-blocking read or write. Whether the terminal is busy (EAGAIN) or hung up (EIO), nothing moved. */
const transferred = (io: () => number) => {
  try {
    return io()
  } catch {
    return 0
  }
}

/** Takes over the master of a terminal, which is closed if this throws. */
export const openPty = (fd: number, slavePath: string, { window, onRead, onInputProgress, journal }: PtyHooks): Pty => {
  let slave: number
  try {
    // While we hold the slave, the master never reports a hang-up, on which libuv would drop unread output.
    slave = openSync(slavePath, constants.O_RDWR | constants.O_NOCTTY)
  } catch (error) {
    closeSync(fd)
    throw error
  }

  // With `onread` the stream buffers nothing itself, so a pause is exact and `drain` keeps the order.
  const options: SocketConstructorOpts = { onread: { buffer: window, callback: onRead } }
  const stream = new ReadStream(fd, options)
  if (!libc("closeOnExec")) openMasters.add(fd)
  // The stream owns the descriptor, and also closes it on a read error. From then on the number may belong to another file.
  const isOpen = () => !stream.destroyed
  let masked = true
  const unmask = () => {
    if (masked) masked = !openMasters.delete(fd)
  }
  stream.on("error", unmask).on("end", unmask).resume()

  const write = (chunk: InputChunk) => (journal ? journal.write(fd, chunk) : writeSync(fd, chunk.data))
  const input = makeInputQueue(
    (chunk) => (isOpen() ? transferred(() => write(chunk)) : chunk.data.length),
    onInputProgress,
    journal,
  )
  const lineModeNow = () => (isOpen() ? libc("terminals")?.lineMode(slave) : undefined)

  return {
    write: input.push,
    pendingInput: input.pending,
    typedBy: input.typedBy,
    whenSafe: input.whenSafe,
    lineModeNow,
    resize: (to) => {
      if (isOpen()) native.resize(fd, to)
    },
    resume: () => {
      if (isOpen()) stream.resume()
    },
    drain: (wanted = () => true) => {
      for (let total = 0, length = 1; isOpen() && wanted() && length > 0 && total < drainLimit; total += length) {
        length = transferred(() => readSync(fd, window))
        if (length > 0) onRead(length)
      }
    },
    restartOutput: () => {
      if (isOpen()) transferred(() => writeSync(fd, "\x11"))
    },
    lineMode: Effect.suspend(() => {
      const mode = lineModeNow()
      return mode ? Effect.succeed(mode) : readLineMode(slavePath)
    }),
    setEcho: (isOn) => Effect.suspend(() => (isOpen() ? setEcho(slavePath, isOn) : Effect.void)),
    leaveRawMode: Effect.suspend(() => (isOpen() ? leaveRawMode(slavePath) : Effect.void)),
    isAwaitingLine: () => isOpen() && isBeingRead(slavePath),
    hasUnreadInput: Effect.suspend(() => {
      const bytes = isOpen() ? libc("terminals")?.unreadBytes(slave) : 0
      return bytes === undefined ? hasUnreadInput(slavePath) : Effect.succeed(bytes > 0)
    }),
    close: () => {
      input.close()
      unmask()
      stream.destroy()
      closeSync(slave)
    },
  }
}
