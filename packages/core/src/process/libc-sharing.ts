// The system calls by which two processes share descriptors and memory. libc.ts loads and checks them.
import { randomUUID } from "node:crypto"
import { closeSync, ftruncateSync, openSync, readSync, unlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

type Koffi = typeof import("koffi")

export interface Sharing {
  /** Sends descriptors over a Unix socket, as one message. Throws if the socket has no room. */
  sendDescriptors(socket: number, fds: ReadonlyArray<number>): void
  /**
   * Receives one message, which must have arrived. Returns fewer descriptors than were sent if this process has no room
   * for them.
   */
  receiveDescriptors(socket: number): Array<number>
  closeOnExec(fd: number): void
  /** Opens an anonymous file of zeros, and returns its descriptor. */
  makeMemory(bytes: number): number
  /** Maps a file for as long as the buffer is in use. The descriptor may be closed. */
  map(fd: number, bytes: number): Buffer
  /** On Linux: frees the memory of whole pages of a buffer from `map`. Their content is lost. */
  discard(pages: Buffer): void
  /**
   * On Linux: sends bytes of a file from `offset[0]` on. The kernel advances `offset[0]` past the bytes that it has
   * sent.
   */
  readonly sendFile: ((to: number, file: number, offset: BigInt64Array, bytes: number) => number) | undefined
  socketPair(): readonly [number, number]
}

/** The most descriptors in one message. */
export const maxDescriptors = 64

const isMac = process.platform === "darwin"

/** macOS and Linux differ in the width of the lengths in `msghdr` and `cmsghdr`, and in SOL_SOCKET and MSG_DONTWAIT. */
const { lengthType, levelAt, dataAt, solSocket, dontWait } = isMac
  ? { lengthType: "uint32_t", levelAt: 4, dataAt: 12, solSocket: 0xffff, dontWait: 0x80 }
  : { lengthType: "size_t", levelAt: 8, dataAt: 16, solSocket: 1, dontWait: 0x40 }

const [scmRights, setFd, cloexec, readAndWrite, mapShared, madvRemove, afUnix, sockStream] = [1, 2, 1, 3, 1, 9, 1, 1]

export const bindSharing = (koffi: Koffi, library: ReturnType<Koffi["load"]>): Sharing => {
  const iovec = koffi.struct({ base: "void *", length: "size_t" })
  const msghdr = koffi.struct({
    name: "void *",
    nameLength: "uint32_t",
    parts: koffi.pointer(iovec),
    partCount: lengthType,
    control: "void *",
    controlLength: lengthType,
    flags: "int",
  })
  const [sendmsg, recvmsg] = ["sendmsg", "recvmsg"].map((name) =>
    library.func(name, "long", ["int", koffi.pointer(msghdr), "int"]),
  )
  const fcntl = library.func("int fcntl(int fd, int command, ...)")
  const mmap = library.func("void *mmap(void *at, size_t length, int protection, int flags, int fd, long offset)")
  const munmap = library.func("int munmap(void *at, size_t length)")
  const madvise = library.func("int madvise(void *at, size_t length, int advice)")
  const socketpair = library.func("int socketpair(int domain, int type, int protocol, void *fds)")
  const memfd = isMac ? undefined : library.func("int memfd_create(const char *name, unsigned int flags)")
  const sendfile = isMac ? undefined : library.func("long sendfile(int to, int from, void *offset, size_t bytes)")
  const unmapper = new FinalizationRegistry<readonly [unknown, number]>(([at, bytes]) => munmap(at, bytes))

  const checked = (name: string, result: number) => {
    if (result < 0) throw new Error(`${name} failed with errno ${koffi.errno()}`)
    return result
  }

  const messageOf = (control: Buffer) => {
    const parts = { base: Buffer.alloc(1), length: 1 }
    return { name: null, nameLength: 0, parts, partCount: 1, control, controlLength: control.length, flags: 0 }
  }

  const closeOnExec = (fd: number) => {
    fcntl(fd, setFd, "int", cloexec)
  }

  const unnamedFile = () => {
    const path = join(tmpdir(), `ptyard-${randomUUID()}`)
    const fd = openSync(path, "wx+", 0o600)
    unlinkSync(path)
    return fd
  }

  return {
    closeOnExec,
    sendDescriptors: (socket, fds) => {
      const control = Buffer.alloc(dataAt + 4 * fds.length)
      control.writeUInt32LE(control.length)
      for (const [index, value] of [solSocket, scmRights, ...fds].entries())
        control.writeInt32LE(value, levelAt + 4 * index)
      checked("sendmsg", sendmsg?.(socket, messageOf(control), dontWait))
    },
    receiveDescriptors: (socket) => {
      const control = Buffer.alloc(dataAt + 4 * maxDescriptors)
      checked("recvmsg", recvmsg?.(socket, messageOf(control), dontWait))
      const length = Math.max(0, control.readUInt32LE() - dataAt) / 4
      const fds = Array.from({ length }, (_, index) => control.readInt32LE(dataAt + 4 * index))
      fds.forEach(closeOnExec)
      return fds
    },
    makeMemory: (bytes) => {
      const fd = memfd ? checked("memfd_create", memfd("ptyard-spool", cloexec)) : unnamedFile()
      ftruncateSync(fd, bytes)
      return fd
    },
    map: (fd, bytes) => {
      const at = mmap(null, bytes, readAndWrite, mapShared, fd, 0)
      checked("mmap", Number(BigInt.asIntN(64, koffi.address(at))))
      const memory = koffi.view(at, bytes)
      unmapper.register(memory, [at, bytes])
      return Buffer.from(memory)
    },
    discard: (pages) => {
      if (!isMac) madvise(pages, pages.length, madvRemove)
    },
    sendFile: sendfile && ((...args) => checked("sendfile", sendfile(...args))),
    socketPair: () => {
      const fds = new Int32Array(2)
      checked("socketpair", socketpair(afUnix, sockStream, 0, fds))
      return [fds[0] ?? -1, fds[1] ?? -1]
    },
  }
}

/**
 * A self-test: a byte that is stored through a mapping must be readable through a descriptor that was passed over a
 * socket.
 */
export const sharingWorks = (calls: Sharing): boolean => {
  const [from, to] = calls.socketPair()
  const memory = calls.makeMemory(1)
  const open = [from, to, memory]
  try {
    calls.map(memory, 1)[0] = 42
    calls.sendDescriptors(from, [memory])
    const received = calls.receiveDescriptors(to)
    open.push(...received)
    const byte = Buffer.alloc(1)
    return received.length === 1 && received.every((fd) => readSync(fd, byte, 0, 1, 0) === 1 && byte[0] === 42)
  } finally {
    for (const fd of open) closeSync(fd)
  }
}
