import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs"
import type { SocketConstructorOpts } from "node:net"
import { constants as os } from "node:os"
import { ReadStream } from "node:tty"
import type { Size } from "../domain/basics.ts"
import type { CannotSpawn } from "../domain/errors.ts"
import type { ExitStatus } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import { bequeath } from "../process/bequest.ts"
import { libc } from "../process/libc.ts"
import { openMasters } from "../process/masked.ts"
import { sendSignal } from "../process/signal.ts"
import type { Terminal, TerminalHooks } from "./host.ts"
import { makeInputQueue } from "./input-queue.ts"
import { readLineMode } from "./line-mode.ts"
import * as native from "./native.ts"
import { cannotSpawn } from "./preflight.ts"
import { hasUnreadInput } from "./unread.ts"

/** The most that is read after the exit: more than the kernel buffers, so only a background writer reaches it. */
const drainLimit = 256 * 1024

/** All PTYs read into this one buffer. */
const readBuffer = Buffer.allocUnsafe(64 * 1024)

interface PtyHooks extends Omit<TerminalHooks, "onOutput"> {
  /** `data` is valid only during the call. Returning false pauses reading until `resume`. */
  readonly onData: (data: Uint8Array) => boolean
}

/** A terminal's descriptor. After the scope closes every method does nothing. */
interface Pty extends Pick<
  Terminal,
  "pid" | "withheld" | "write" | "pendingInput" | "resize" | "lineMode" | "hasUnreadInput"
> {
  /** Signals the program's process group, and says whether anyone took the signal. */
  signal(signal: string): boolean
  resume(): void
  /** Passes what the kernel holds to `onData`, paused or not, for as long as `wanted`. */
  drain(wanted?: () => boolean): void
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

const open = (launch: Launch, tag: string, size: Size, hooks: PtyHooks): Pty & { close(): void } => {
  let exited = false
  let abandoned = false
  const onExit = (code: number, signal: number) => {
    exited = true
    if (!abandoned) hooks.onExit(exitStatus(code, signal))
  }
  const { child, withheld } = bequeath(launch, tag, (prepared) => native.fork(prepared, size, onExit))
  const { fd, pid, pty: slavePath } = child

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

  // Just after the fork there is no group yet.
  const signal = (name: string) => !exited && (sendSignal(-pid, name) || sendSignal(pid, name))

  return {
    pid,
    withheld,
    write: input.push,
    pendingInput: input.pending,
    resize: (to) => void (isOpen() && native.resize(fd, to)),
    signal,
    resume: () => void (isOpen() && stream.resume()),
    drain: (wanted = () => true) => {
      for (let total = 0, length = 1; isOpen() && wanted() && length > 0 && total < drainLimit; total += length) {
        length = transferred(() => readSync(fd, readBuffer))
        if (length > 0) hooks.onData(readBuffer.subarray(0, length))
      }
    },
    lineMode: Effect.suspend(() => {
      const mode = isOpen() ? libc()?.lineMode(slave) : undefined
      return mode ? Effect.succeed(mode) : readLineMode(slavePath)
    }),
    hasUnreadInput: Effect.suspend(() => {
      const bytes = isOpen() ? libc()?.unreadBytes(slave) : 0
      return bytes === undefined ? hasUnreadInput(slavePath) : Effect.succeed(bytes > 0)
    }),
    close: () => {
      // A program is still there only if its sweep has failed.
      signal("SIGKILL")
      input.close()
      unmask()
      stream.destroy()
      closeSync(slave)
    },
  }
}

/** Starts a program on a new terminal, which closes with the scope. Ending its tree is the caller's job. */
export const openPty = (
  launch: Launch,
  tag: string,
  size: Size,
  hooks: PtyHooks,
): Effect.Effect<Pty, CannotSpawn, Scope> =>
  Effect.acquireRelease(
    Effect.try({
      try: () => open(launch, tag, size, hooks),
      catch: (error) =>
        cannotSpawn(launch.command, [
          "no-resources",
          `the system has no terminal, descriptor or process to spare (${(error as Error).message})`,
        ]),
    }),
    (pty) => Effect.sync(pty.close),
  )
