// The system calls that ask a terminal about its input.
import { closeSync, constants, openSync, readSync, writeSync } from "node:fs"
import { type Ability, type C, verify } from "./libc-ability.ts"

/** How the kernel treats a terminal's input: whether it echoes it, and whether it holds it back until the end of a line. */
export interface LineMode {
  readonly echo: boolean
  readonly canonical: boolean
}

export interface TerminalCalls {
  /** Undefined if the descriptor is not a terminal. */
  lineMode(fd: number): LineMode | undefined
  /** How many bytes a terminal has ready to be read. */
  unreadBytes(fd: number): number
  /** Whether a read of no bytes succeeds. Node skips such a read. */
  readsNothing(fd: number): boolean
}

/** Where `struct termios` has `c_lflag`, its bit for line mode, and the number of FIONREAD. */
const { flagsAt, icanon, fionread } =
  process.platform === "darwin"
    ? { flagsAt: 24, icanon: 0x100, fionread: 0x4004667f }
    : { flagsAt: 12, icanon: 0x2, fionread: 0x541b }
const [echo, setNow] = [0x8, 0]

/** Calls `use` with both ends of a new terminal. XNU answers no question about a terminal until its slave is open. */
const withTerminal = ({ func, checked }: C, use: (master: number, slave: number) => void) => {
  const flags = constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK
  const master = openSync("/dev/ptmx", flags)
  let slave: number | undefined
  try {
    for (const name of ["grantpt", "unlockpt"]) checked(name, func(`int ${name}(int fd)`)(master))
    slave = openSync(func("const char *ptsname(int fd)")(master), flags)
    use(master, slave)
  } finally {
    // The master goes first: XNU makes the last close of a slave wait for its output to be read.
    closeSync(master)
    if (slave !== undefined) closeSync(slave)
  }
}

export const terminals: Ability<TerminalCalls> = {
  does: "reading a terminal's modes",
  loss: "send is slower, because it runs stty",
  load: (c) => {
    const tcgetattr = c.func("int tcgetattr(int fd, void *termios)")
    const ioctl = c.func("int ioctl(int fd, unsigned long request, ...)")
    const read = c.func("long read(int fd, void *buffer, size_t count)")
    const scratch = Buffer.alloc(256)
    const calls: TerminalCalls = {
      lineMode: (fd) => {
        if (tcgetattr(fd, scratch) !== 0) return undefined
        const flags = scratch.readUInt32LE(flagsAt)
        return { echo: (flags & echo) !== 0, canonical: (flags & icanon) !== 0 }
      },
      unreadBytes: (fd) => (ioctl(fd, fionread, "void *", scratch) === 0 ? scratch.readInt32LE() : 0),
      readsNothing: (fd) => Number(read(fd, scratch, 0)) === 0,
    }

    withTerminal(c, (master, slave) => {
      writeSync(master, "a\nbc\n")
      // Linux takes in input a moment after the write. A read of the first line waits for that.
      readSync(slave, scratch)
      verify("ioctl", calls.unreadBytes(slave) === 3)
      const cooked = calls.lineMode(slave)
      verify("tcgetattr", cooked?.echo === true && cooked.canonical)
      c.func("void cfmakeraw(void *termios)")(scratch)
      c.func("int tcsetattr(int fd, int when, void *termios)")(slave, setNow, scratch)
      const raw = calls.lineMode(slave)
      verify("tcgetattr", raw?.echo === false && !raw.canonical)
    })
    return calls
  },
}
