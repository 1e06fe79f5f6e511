// The system calls that Node lacks. Whoever uses them has a slower way too, for where they cannot be had.
import { closeSync, constants, openSync } from "node:fs"
import { createRequire } from "node:module"

/** How the kernel treats a terminal's input: whether it echoes it, and whether it holds it back until the end of a line. */
export interface LineMode {
  readonly echo: boolean
  readonly canonical: boolean
}

interface Libc {
  /** Undefined if the descriptor is no terminal. */
  lineMode(fd: number): LineMode | undefined
  /** How many bytes a terminal has ready to be read. */
  unreadBytes(fd: number): number
}

/** Where `struct termios` has `c_lflag`, its bit for line mode, and the number of FIONREAD. */
const layouts: Partial<Record<NodeJS.Platform, { flagsAt: number; icanon: number; fionread: number }>> = {
  linux: { flagsAt: 12, icanon: 0x2, fionread: 0x541b },
  darwin: { flagsAt: 24, icanon: 0x100, fionread: 0x4004667f },
}
const echo = 0x8

const bind = (): Libc | undefined => {
  const layout = layouts[process.platform]
  if (!layout || !["x64", "arm64"].includes(process.arch)) return undefined
  const koffi: typeof import("koffi") = createRequire(import.meta.url)("koffi")
  const library = koffi.load(null)
  const tcgetattr = library.func("int tcgetattr(int fd, void *termios)")
  const ioctl = library.func("int ioctl(int fd, unsigned long request, ...)")
  const scratch = Buffer.alloc(256)
  return {
    lineMode: (fd) => {
      if (tcgetattr(fd, scratch) !== 0) return undefined
      const flags = scratch.readUInt32LE(layout.flagsAt)
      return { echo: (flags & echo) !== 0, canonical: (flags & layout.icanon) !== 0 }
    },
    unreadBytes: (fd) => (ioctl(fd, layout.fionread, "void *", scratch) === 0 ? scratch.readInt32LE() : 0),
  }
}

/** A new terminal is known to be in line mode, with echo, and to have no input. */
const passesCheck = (calls: Libc) => {
  const fd = openSync("/dev/ptmx", constants.O_RDWR | constants.O_NOCTTY)
  try {
    const mode = calls.lineMode(fd)
    return mode?.echo === true && mode.canonical && calls.unreadBytes(fd) === 0
  } finally {
    closeSync(fd)
  }
}

const load = () => {
  try {
    const calls = bind()
    return calls && passesCheck(calls) ? calls : undefined
  } catch {
    return undefined
  }
}

let loaded: { readonly calls: Libc | undefined } | undefined

/** Loads them at the first use. Undefined where koffi is not installed, cannot load, or gives a wrong answer. */
export const libc = (): Libc | undefined => (loaded ??= { calls: load() }).calls
