// A viewer's terminal, used by the daemon itself while the client sleeps. That spares each key's echo two wakings of
// another process. It needs /proc, to see at each key that the terminal is still the client's.
import { closeSync, constants, fstatSync, openSync, readSync, writeSync } from "node:fs"
import type { SocketConstructorOpts } from "node:net"
import { ReadStream } from "node:tty"
import { parseStat } from "../process/proc.ts"
import { type LentTerminal, loanBeatMs, type LoanMessage } from "../rpc/terminal-frames.ts"
import { makeDetachScanner, parseDetachKey } from "../terminal/input/detach-key.ts"

/** More than an echo or a redrawn line goes through the client, which can wait for a slow terminal. */
const maxDirectBytes = 1024

/** A client may want to keep this from its terminal. */
const eraseHistory = Buffer.from("3J")

const scratch = Buffer.allocUnsafe(4096)
const nothing = Buffer.alloc(0)

interface Lender {
  /** As `TerminalLink.type`. After false, `resume` is to be called. */
  type(data: Uint8Array): boolean
  tell(message: LoanMessage): void
}

export interface BorrowedTerminal {
  /** Writes what it can of some output, and gives the rest, which the client is to write. */
  show(data: Uint8Array): Uint8Array
  /** Tells the client of all that was written, as it must be before it writes anything itself. */
  flush(): void
  resume(): void
  /** Lets go of it: silently, and at the request of the client. */
  release(): void
  recall(): void
}

/** Gives the terminal and the client's state. It throws after `su`, and for a client in another container. */
const open = ({ path, device, inode, pid }: LentTerminal) => {
  const fds = [openSync(`/proc/${pid}/stat`, "r")]
  try {
    if (!/^\/dev\/(?:pts\/|tty)\d+$/.test(path)) throw new Error("not a terminal")
    fds.push(openSync(path, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK))
    const [stat = -1, fd = -1] = fds
    const { rdev, ino } = fstatSync(fd)
    if (rdev !== device || ino !== inode) throw new Error("another terminal")
    // With no room to read into, libuv only says that there is input. Whose it is can then be decided before it is taken.
    const options: SocketConstructorOpts = { onread: { buffer: nothing, callback: () => true } }
    return {
      stat,
      fd,
      watcher: new ReadStream(fd, options) as ReadStream & { _handle: { fd: number; onread(): void } },
    }
  } catch (error) {
    for (const fd of fds) closeSync(fd)
    throw error
  }
}

/** Undefined if it cannot be had, which the client is told. */
export const borrowTerminal = (lent: LentTerminal, { type, tell }: Lender): BorrowedTerminal | undefined => {
  const key = parseDetachKey(lent.detachKey)
  let opened: ReturnType<typeof open>
  try {
    if (!key) throw new Error("an unknown key")
    opened = open(lent)
  } catch {
    return void tell({ _tag: "Returned", why: "refused", after: nothing })
  }
  const { stat, fd, watcher } = opened
  const scanner = makeDetachScanner(
    key,
    lent.otherKeys.flatMap((name) => parseDetachKey(name) ?? []),
  )
  let untold: Array<Buffer> = []
  let isReleased = false

  const tellShown = () => {
    tell({ _tag: "Shown", data: Buffer.concat(untold) })
    untold = []
  }
  const flush = () => void (untold.length > 0 && tellShown())
  const beat = setInterval(tellShown, loanBeatMs)

  const release = () => {
    if (isReleased) return
    isReleased = true
    clearInterval(beat)
    flush()
    // libuv opens a terminal anew for itself, where it can.
    const ours = watcher._handle.fd === fd ? [stat] : [stat, fd]
    watcher.destroy()
    for (const each of ours) closeSync(each)
  }

  const giveBack = (why: "refused" | "away" | "detached", after: Uint8Array = nothing) => {
    release()
    tell({ _tag: "Returned", why, after })
  }

  /** Once the client is stopped or gone, its shell has the terminal. */
  const isClients = () => {
    const { state, field } = parseStat(scratch.toString("latin1", 0, readSync(stat, scratch, 0, scratch.length, 0)))
    return /[RSD]/.test(state) && field(7) === lent.device && field(5) === field(8)
  }

  /** How many bytes moved, which is none if the terminal is busy, or is no longer ours to use. */
  const transfer = (io: () => number) => {
    try {
      const length = isClients() ? io() : 0
      if (length === 0) giveBack("away")
      return length
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") giveBack("refused")
      return 0
    }
  }

  watcher._handle.onread = () => {
    const length = transfer(() => readSync(fd, scratch))
    if (length === 0) return
    const { before, after, detached } = scanner.push(Buffer.from(scratch.subarray(0, length)))
    const hasRoom = type(before)
    if (detached) giveBack("detached", after)
    else if (!hasRoom) watcher.pause()
  }
  watcher.resume()

  return {
    flush,
    release,
    recall: () => void (isReleased || giveBack("away")),
    resume: () => void (isReleased || watcher.resume()),
    show: (output) => {
      const data = Buffer.from(output.buffer, output.byteOffset, output.length)
      if (isReleased || data.length > maxDirectBytes || data.includes(eraseHistory)) return data
      const length = transfer(() => writeSync(fd, data))
      if (length > 0) untold.push(Buffer.from(data.subarray(0, length)))
      // The client follows the terminal's modes. It hears of plain text later, so that it does not wake during an echo.
      if (data.includes(0x1b)) flush()
      return data.subarray(length)
    },
  }
}
