import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs"
import type { SocketConstructorOpts } from "node:net"
import { constants as os } from "node:os"
import { ReadStream } from "node:tty"
import type { Size } from "../domain/basics.ts"
import type { CannotSpawn } from "../domain/errors.ts"
import type { ExitStatus } from "../domain/info.ts"
import { openMasters } from "../process/masked.ts"
import { sendSignal } from "../process/signal.ts"
import { makeInputQueue } from "./input-queue.ts"
import { type LineMode, readLineMode } from "./line-mode.ts"
import * as native from "./native.ts"
import { cannotSpawn } from "./preflight.ts"
import { hasUnreadInput } from "./unread.ts"

/** The most that is read after the exit: more than the kernel buffers, so only a background writer reaches it. */
const drainLimit = 256 * 1024

/** All PTYs read into this one buffer. */
const readBuffer = Buffer.allocUnsafe(64 * 1024)

export interface PtyHooks {
  /** `data` is valid only during the call. Returning false pauses reading until `resume`. */
  readonly onData: (data: Uint8Array) => boolean
  /** The program ended. Its last output may still be unread: see `drain`. */
  readonly onExit: (status: ExitStatus) => void
  /** Input that had to wait has moved on. */
  readonly onInputProgress: () => void
}

/** A program on a terminal. After the scope closes every method does nothing. */
export interface Pty {
  readonly pid: number
  /** Queues input without limit: the caller checks `pendingInput`. */
  write(data: Uint8Array): void
  pendingInput(): number
  resize(size: Size): void
  /** Signals the program's process group. */
  signal(signal: string): void
  resume(): void
  /** Passes all that the kernel still holds to `onData`, paused or not. */
  drain(): void
  readonly lineMode: Effect.Effect<LineMode>
  /** Whether the terminal holds input that the program could read and has not. */
  readonly hasUnreadInput: Effect.Effect<boolean>
}

const exitStatus = (code: number, signal: number): ExitStatus =>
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

const open = (launch: native.Launch, size: Size, hooks: PtyHooks): Pty & { close(): void } => {
  let exited = false
  let abandoned = false
  const {
    fd,
    pid,
    pty: slavePath,
  } = native.fork(launch, size, (code, signal) => {
    exited = true
    if (!abandoned) hooks.onExit(exitStatus(code, signal))
  })

  let slave: number
  try {
    // While we hold the slave, the master never reports a hang-up, on which libuv would drop unread output.
    slave = openSync(slavePath, constants.O_RDWR | constants.O_NOCTTY)
  } catch (error) {
    abandoned = true
    sendSignal(pid, "SIGKILL")
    closeSync(fd)
    throw error
  }

  // With `onread` the stream buffers nothing itself, so a pause is exact and `drain` keeps the order.
  const options: SocketConstructorOpts = {
    onread: { buffer: readBuffer, callback: (length) => hooks.onData(readBuffer.subarray(0, length)) },
  }
  const stream = new ReadStream(fd, options)
  openMasters.add(fd)
  // The stream owns the descriptor, and also closes it on a read error. From then on the number may be another's.
  const isOpen = () => !stream.destroyed
  let masked = true
  const unmask = () => void (masked &&= !openMasters.delete(fd))
  stream.on("error", unmask).on("end", unmask).resume()

  const input = makeInputQueue(
    (data) => (isOpen() ? transferred(() => writeSync(fd, data)) : data.length),
    hooks.onInputProgress,
  )

  return {
    pid,
    write: input.push,
    pendingInput: input.pending,
    resize: (to) => void (isOpen() && native.resize(fd, to)),
    // Just after the fork there is no group yet.
    signal: (signal) => void (exited || sendSignal(-pid, signal) || sendSignal(pid, signal)),
    resume: () => void (isOpen() && stream.resume()),
    drain: () => {
      for (let total = 0, length = 1; isOpen() && length > 0 && total < drainLimit; total += length) {
        length = transferred(() => readSync(fd, readBuffer))
        if (length > 0) hooks.onData(readBuffer.subarray(0, length))
      }
    },
    lineMode: readLineMode(slavePath),
    hasUnreadInput: Effect.suspend(() => (isOpen() ? hasUnreadInput(slavePath) : Effect.succeed(false))),
    close: () => {
      input.close()
      unmask()
      stream.destroy()
      closeSync(slave)
    },
  }
}

/** Starts a program on a new terminal, which closes with the scope. Ending the program is the caller's job. */
export const openPty = (launch: native.Launch, size: Size, hooks: PtyHooks): Effect.Effect<Pty, CannotSpawn, Scope> =>
  Effect.acquireRelease(
    Effect.try({
      try: () => open(launch, size, hooks),
      catch: (error) =>
        cannotSpawn(launch.command, [
          "no-resources",
          `the system has no terminal, descriptor or process to spare (${(error as Error).message})`,
        ]),
    }),
    (pty) => Effect.sync(pty.close),
  )
