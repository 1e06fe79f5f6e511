// The system calls by which two processes share memory.
import { randomBytes } from "node:crypto"
import { closeSync, constants, ftruncateSync } from "node:fs"
import { type Ability, type C, verify } from "./libc-ability.ts"
import { keeperLoss } from "./libc-descriptors.ts"

export interface Memory {
  /** Makes zeroed memory that is on no disk, and returns its descriptor. On Linux, that is also a file. */
  makeMemory(bytes: number): number
  /** Maps memory for as long as the buffer is in use. The descriptor may be closed. */
  map(fd: number, bytes: number): Buffer
  /** On Linux: frees the memory of whole pages of a buffer from `map`. Their content is lost. */
  discard(pages: Buffer): void
  /**
   * On Linux: sends bytes of a file from `offset[0]` on. The kernel advances `offset[0]` past the bytes that it has
   * sent.
   */
  readonly sendFile: ((to: number, file: number, offset: BigInt64Array, bytes: number) => number) | undefined
}

const [memfdCloexec, readAndWrite, mapShared, madvRemove] = [1, 3, 1, 9]

/** Gives a function that opens empty memory without a name. macOS has no `memfd_create`. */
const bindOpen = ({ func, checked }: C): (() => number) => {
  try {
    const memfdCreate = func("int memfd_create(const char *name, unsigned int flags)")
    return () => checked("memfd_create", memfdCreate("ptyard-spool", memfdCloexec))
  } catch {
    const shmOpen = func("int shm_open(const char *name, int flags, ...)")
    const shmUnlink = func("int shm_unlink(const char *name)")
    return () => {
      // XNU takes a name of at most 31 bytes.
      const name = `/ptyard-${randomBytes(8).toString("hex")}`
      const flags = constants.O_RDWR | constants.O_CREAT | constants.O_EXCL
      const fd = checked("shm_open", shmOpen(name, flags, "int", 0o600))
      shmUnlink(name)
      return fd
    }
  }
}

export const memory: Ability<Memory> = {
  does: "sharing memory",
  loss: keeperLoss,
  load: (c) => {
    const { koffi, func, checked } = c
    const open = bindOpen(c)
    const mmap = func("void *mmap(void *at, size_t length, int protection, int flags, int fd, long offset)")
    const munmap = func("int munmap(void *at, size_t length)")
    // macOS has calls with these two names, which do other things.
    const isLinux = process.platform === "linux"
    const madvise = isLinux ? func("int madvise(void *at, size_t length, int advice)") : undefined
    const sendfile = isLinux ? func("long sendfile(int to, int from, void *offset, size_t bytes)") : undefined
    const unmapper = new FinalizationRegistry<readonly [unknown, number]>(([at, bytes]) => munmap(at, bytes))

    const calls: Memory = {
      makeMemory: (bytes) => {
        const fd = open()
        ftruncateSync(fd, bytes)
        return fd
      },
      map: (fd, bytes) => {
        const at = mmap(null, bytes, readAndWrite, mapShared, fd, 0)
        checked("mmap", Number(BigInt.asIntN(64, koffi.address(at))))
        const view = koffi.view(at, bytes)
        unmapper.register(view, [at, bytes])
        return Buffer.from(view)
      },
      discard: (pages) => {
        madvise?.(pages, pages.length, madvRemove)
      },
      sendFile: sendfile && ((...args) => checked("sendfile", sendfile(...args))),
    }

    const fd = calls.makeMemory(1)
    try {
      calls.map(fd, 1)[0] = 42
      verify("mmap", calls.map(fd, 1)[0] === 42)
    } finally {
      closeSync(fd)
    }
    return calls
  },
}
