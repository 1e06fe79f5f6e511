// The system calls that Node lacks. They cannot be loaded everywhere, so each caller needs a fallback.
import { closeSync, constants, openSync } from "node:fs"
import { constants as os } from "node:os"
import { requireAddon } from "../runtime/own-files.ts"
import { bindSharing, type Sharing, sharingWorks } from "./libc-sharing.ts"
import { bindSpawning, type Spawning } from "./libc-spawn.ts"
import type { SignalMasks } from "./row.ts"

/** How the kernel treats a terminal's input: whether it echoes it, and whether it holds it back until the end of a line. */
export interface LineMode {
  readonly echo: boolean
  readonly canonical: boolean
}

/** A limit on a resource. Unlimited is `Infinity`. */
export interface Bounds {
  readonly soft: number
  readonly hard: number
}

interface Libc extends Sharing {
  /** Undefined if the descriptor is not a terminal. */
  lineMode(fd: number): LineMode | undefined
  /** How many bytes a terminal has ready to be read. */
  unreadBytes(fd: number): number
  /** Whether a read of no bytes succeeds. Node skips such a read. */
  readsNothing(fd: number): boolean
  /** Gets and sets this process's limit on the resource with this number. `setLimit` returns whether it succeeded. */
  limit(resource: number): Bounds | undefined
  setLimit(resource: number, to: Bounds): boolean
  /** Undefined once the process has gone. */
  sessionOf(pid: number): number | undefined
  /** Waits for a child that has ended. */
  reap(pid: number): void
  /** A process's signal masks. Only on macOS: Linux has them in /proc. */
  signalsOf(pid: number): SignalMasks | undefined
  /** Binds the calls that only the keeper needs. Undefined where the system lacks them. */
  spawning(): Spawning | undefined
}

/** Where `struct termios` has `c_lflag`, its bit for line mode, the number of FIONREAD, and RLIM_INFINITY. */
const layouts: Partial<Record<string, { flagsAt: number; icanon: number; fionread: number; unlimited: bigint }>> = {
  linux: { flagsAt: 12, icanon: 0x2, fionread: 0x541b, unlimited: 2n ** 64n - 1n },
  darwin: { flagsAt: 24, icanon: 0x100, fionread: 0x4004667f, unlimited: 2n ** 63n - 1n },
}
const echo = 0x8
const noHang = 1

/** XNU's CTL_KERN, KERN_PROC and KERN_PROC_PID, and the fields of the `struct extern_proc` that begins their answer. */
const kernProc = { name: [1, 14, 1], pidAt: 40, ignoredAt: 232, caughtAt: 236 }

const bind = (): Libc => {
  const layout = ["x64", "arm64"].includes(process.arch) ? layouts[process.platform] : undefined
  if (!layout) throw new Error(`they are not known for ${process.platform} on ${process.arch}`)
  const koffi = requireAddon<typeof import("koffi")>("koffi")
  const library = koffi.load(null)
  const tcgetattr = library.func("int tcgetattr(int fd, void *termios)")
  const ioctl = library.func("int ioctl(int fd, unsigned long request, ...)")
  const read = library.func("long read(int fd, void *buffer, size_t count)")
  const getrlimit = library.func("int getrlimit(int resource, void *bounds)")
  const setrlimit = library.func("int setrlimit(int resource, void *bounds)")
  const getsid = library.func("int getsid(int pid)")
  const waitpid = library.func("int waitpid(int pid, void *status, int options)")
  const sysctl =
    process.platform === "darwin"
      ? library.func("int sysctl(void *name, unsigned int length, void *old, void *size, void *new, size_t newSize)")
      : undefined
  const scratch = Buffer.alloc(1024)
  const boundAt = (offset: number) => {
    const value = scratch.readBigUInt64LE(offset)
    return value >= layout.unlimited ? Infinity : Number(value)
  }
  const toBound = (value: number) => (value === Infinity ? layout.unlimited : BigInt(value))
  return {
    ...bindSharing(koffi, library),
    spawning: () => bindSpawning(library),
    lineMode: (fd) => {
      if (tcgetattr(fd, scratch) !== 0) return undefined
      const flags = scratch.readUInt32LE(layout.flagsAt)
      return { echo: (flags & echo) !== 0, canonical: (flags & layout.icanon) !== 0 }
    },
    unreadBytes: (fd) => (ioctl(fd, layout.fionread, "void *", scratch) === 0 ? scratch.readInt32LE() : 0),
    readsNothing: (fd) => Number(read(fd, scratch, 0)) === 0,
    limit: (resource) => (getrlimit(resource, scratch) === 0 ? { soft: boundAt(0), hard: boundAt(8) } : undefined),
    setLimit: (resource, { soft, hard }) => setrlimit(resource, BigUint64Array.of(toBound(soft), toBound(hard))) === 0,
    sessionOf: (pid) => {
      const session: number = getsid(pid)
      return session < 0 ? undefined : session
    },
    reap: (pid) => {
      waitpid(pid, null, noHang)
    },
    signalsOf: (pid) => {
      const size = BigUint64Array.of(BigInt(scratch.length))
      const isRead = sysctl?.(Int32Array.of(...kernProc.name, pid), 4, scratch.fill(0), size, null, 0) === 0
      if (!isRead || scratch.readInt32LE(kernProc.pidAt) !== pid) return undefined
      return { ignored: scratch.readInt32LE(kernProc.ignoredAt), caught: scratch.readInt32LE(kernProc.caughtAt) }
    },
  }
}

/**
 * A self-test against known answers: a new terminal is in line mode, with echo, and has no input; Node ignores SIGPIPE.
 */
const passesCheck = (calls: Libc) => {
  const fd = openSync("/dev/ptmx", constants.O_RDWR | constants.O_NOCTTY)
  try {
    const mode = calls.lineMode(fd)
    const { soft = NaN, hard = NaN } = calls.limit(0) ?? {}
    const { ignored = -1, caught = 0 } = calls.signalsOf(process.pid) ?? {}
    const handlesSigpipe = ((ignored | caught) & (1 << (os.signals.SIGPIPE - 1))) !== 0
    return (
      mode?.echo === true &&
      mode.canonical &&
      calls.unreadBytes(fd) === 0 &&
      soft <= hard &&
      handlesSigpipe &&
      sharingWorks(calls)
    )
  } finally {
    closeSync(fd)
  }
}

const load = () => {
  try {
    const calls = bind()
    return passesCheck(calls) ? calls : "they gave a wrong answer in their own check"
  } catch (error) {
    return (error as Error).message.split("\n", 1).join()
  }
}

let loaded: Libc | string | undefined

/** The system calls, which are loaded at first use, or the reason why they are unavailable. */
export const loadLibc = (): Libc | string =>
  process.env.PTYARD_SYSTEM_CALLS === "0" ? "PTYARD_SYSTEM_CALLS=0 turns them off" : (loaded ??= load())

/** Undefined where koffi is not installed, cannot load, or gives a wrong answer. */
export const libc = (): Libc | undefined => {
  const calls = loadLibc()
  return typeof calls === "string" ? undefined : calls
}
