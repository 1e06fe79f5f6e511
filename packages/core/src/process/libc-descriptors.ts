// The system calls that keep a descriptor from a child, and that pass one to another process.
import { closeSync, openSync, readSync, writeSync } from "node:fs"
import { constants } from "node:os"
import { type Ability, verify } from "./libc-ability.ts"

export const keeperLoss = "there is no keeper, so sessions end with their daemon"

const [getFd, setFd, cloexec] = [1, 2, 1]

export const closeOnExec: Ability<(fd: number) => void> = {
  does: "keeping descriptors from children",
  loss: keeperLoss,
  load: ({ func, checked }) => {
    const fcntl = func("int fcntl(int fd, int command, ...)")
    const set = (fd: number) => {
      fcntl(fd, setFd, "int", cloexec)
    }

    const fds = [openSync("/dev/null", "r")]
    try {
      // A duplicate starts without the flag.
      const copy = checked("dup", func("int dup(int fd)")(fds[0]))
      fds.push(copy)
      const before = fcntl(copy, getFd)
      set(copy)
      verify("fcntl", before === 0 && fcntl(copy, getFd) === cloexec)
    } finally {
      for (const fd of fds) closeSync(fd)
    }
    return set
  },
}

export interface Passing {
  /** Sends descriptors over a Unix socket, as one message. Throws if the socket has no room. */
  sendDescriptors(socket: number, fds: ReadonlyArray<number>): void
  /**
   * Receives one message, which must have arrived. Returns fewer descriptors than were sent if this process has no room
   * for them.
   */
  receiveDescriptors(socket: number): Array<number>
}

/** The most descriptors in one message. */
export const maxDescriptors = 64

/** macOS and Linux differ in the width of the lengths in `msghdr` and `cmsghdr`, and in SOL_SOCKET and MSG_DONTWAIT. */
const { lengthType, levelAt, dataAt, solSocket, dontWait } =
  process.platform === "darwin"
    ? { lengthType: "uint32_t", levelAt: 4, dataAt: 12, solSocket: 0xffff, dontWait: 0x80 }
    : { lengthType: "size_t", levelAt: 8, dataAt: 16, solSocket: 1, dontWait: 0x40 }

const [scmRights, afUnix, sockStream] = [1, 1, 1]

/** How XNU refuses a message whose descriptors do not fit. Linux delivers the descriptors that fit. */
const noRoom = [constants.errno.EMSGSIZE, constants.errno.EMFILE]

const messageOf = (control: Buffer) => {
  const parts = { base: Buffer.alloc(1), length: 1 }
  return { name: null, nameLength: 0, parts, partCount: 1, control, controlLength: control.length, flags: 0 }
}

export const passing: Ability<Passing> = {
  does: "passing descriptors to another process",
  loss: keeperLoss,
  load: ({ koffi, func, checked }) => {
    const msghdr = koffi.struct({
      name: "void *",
      nameLength: "uint32_t",
      parts: koffi.pointer(koffi.struct({ base: "void *", length: "size_t" })),
      partCount: lengthType,
      control: "void *",
      controlLength: lengthType,
      flags: "int",
    })
    const bind = (name: string) => func(name, "long", ["int", koffi.pointer(msghdr), "int"])
    const [sendmsg, recvmsg] = [bind("sendmsg"), bind("recvmsg")]
    /** A refusal drops the descriptors, but may leave the message's byte, which is not to be taken for the next message. */
    let refusals = 0

    const receiveDescriptors = (socket: number): Array<number> => {
      const control = Buffer.alloc(dataAt + 4 * maxDescriptors)
      const result = recvmsg(socket, messageOf(control), dontWait)
      if (result < 0 && noRoom.includes(koffi.errno())) {
        refusals++
        return []
      }
      checked("recvmsg", result)
      const length = Math.max(0, control.readUInt32LE() - dataAt) / 4
      if (length === 0 && refusals > 0) {
        refusals--
        return receiveDescriptors(socket)
      }
      return Array.from({ length }, (_, index) => control.readInt32LE(dataAt + 4 * index))
    }

    const sendDescriptors = (socket: number, fds: ReadonlyArray<number>) => {
      const control = Buffer.alloc(dataAt + 4 * fds.length)
      control.writeUInt32LE(control.length)
      for (const [index, value] of [solSocket, scmRights, ...fds].entries())
        control.writeInt32LE(value, levelAt + 4 * index)
      checked("sendmsg", sendmsg(socket, messageOf(control), dontWait))
    }

    const pair = new Int32Array(2)
    const socketpair = func("int socketpair(int domain, int type, int protocol, void *fds)")
    checked("socketpair", socketpair(afUnix, sockStream, 0, pair))
    const [from = -1, to = -1] = pair
    const open = [from, to]
    try {
      sendDescriptors(from, [from, to])
      open.push(...receiveDescriptors(to))
      const [, , fromCopy, toCopy] = open
      // The copies of the socket's two ends must be connected, as the originals are.
      const isPair = fromCopy !== undefined && toCopy !== undefined
      verify("recvmsg", isPair && writeSync(fromCopy, "ab") === readSync(toCopy, Buffer.alloc(8)))
    } finally {
      for (const fd of open) closeSync(fd)
    }
    return { sendDescriptors, receiveDescriptors }
  },
}
