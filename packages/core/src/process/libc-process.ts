// The system calls about processes.
import { constants } from "node:os"
import { type Ability, type C, verify } from "./libc-ability.ts"
import { type Bounds, limitsOf } from "./limits.ts"
import type { SignalMasks } from "./row.ts"

export interface LimitCalls {
  /** Gets and sets this process's limit on the resource with this number. `setLimit` returns whether it succeeded. */
  limit(resource: number): Bounds | undefined
  setLimit(resource: number, to: Bounds): boolean
}

const unlimited = 2n ** 64n - 1n
const fromRlim = (value = unlimited) => (value === unlimited ? Infinity : Number(value))
const toRlim = (value: number) => (value === Infinity ? unlimited : BigInt(value))

/** The limit that the trial changes for a moment. Node has no use for message queues. */
const rlimitMsgqueue = 12

export const limits: Ability<LimitCalls> = {
  does: "setting limits",
  loss: "a stop misses servers that detach themselves and change their title, such as redis and nginx",
  only: "linux",
  load: ({ func }) => {
    const getrlimit = func("int getrlimit(int resource, void *bounds)")
    const setrlimit = func("int setrlimit(int resource, void *bounds)")
    const pair = new BigUint64Array(2)
    const calls: LimitCalls = {
      limit: (resource) =>
        getrlimit(resource, pair) === 0 ? { soft: fromRlim(pair[0]), hard: fromRlim(pair[1]) } : undefined,
      setLimit: (resource, { soft, hard }) => setrlimit(resource, BigUint64Array.of(toRlim(soft), toRlim(hard))) === 0,
    }

    const own = calls.limit(rlimitMsgqueue) ?? { soft: NaN, hard: NaN }
    const shown = limitsOf("self").msgqueue
    verify("getrlimit", own.soft === shown?.soft && own.hard === shown.hard)
    const soft = Math.min(own.hard, 4321)
    calls.setLimit(rlimitMsgqueue, { ...own, soft })
    const changed = limitsOf("self").msgqueue
    calls.setLimit(rlimitMsgqueue, own)
    verify("setrlimit", changed?.soft === soft)
    return calls
  },
}

export interface ProcessCalls {
  /** A process's kernel session. Undefined once the process has gone. */
  sessionOf(pid: number): number | undefined
  /** Waits for a child that has ended. */
  reap(pid: number): void
}

const noHang = 1

export const processes: Ability<ProcessCalls> = {
  does: "finding a process's kernel session",
  loss: "a stop through ps can miss a job whose terminal has closed",
  load: ({ func }) => {
    const getsid = func("int getsid(int pid)")
    const waitpid = func("int waitpid(int pid, void *status, int options)")
    verify("getsid", getsid(process.pid) >= 0 && getsid(process.pid) === getsid(0))
    return {
      sessionOf: (pid) => {
        const session: number = getsid(pid)
        return session < 0 ? undefined : session
      },
      reap: (pid) => {
        waitpid(pid, null, noHang)
      },
    }
  },
}

/** From XNU's <sys/sysctl.h>: CTL_KERN with KERN_ARGMAX, with KERN_PROC and KERN_PROC_PID, and with KERN_PROCARGS2. */
const sysctlNames = { argmax: [1, 8], process: [1, 14, 1], commandLine: [1, 49] }

/** Gives a function that reads a `sysctl` into a buffer, and returns the part that was filled. */
const bindSysctl = ({ func }: C) => {
  const sysctl = func("int sysctl(void *name, unsigned int length, void *old, void *size, void *next, size_t nextSize)")
  return (name: ReadonlyArray<number>, into: Buffer) => {
    const size = BigUint64Array.of(BigInt(into.length))
    const isRead = sysctl(Int32Array.from(name), name.length, into, size, null, 0) === 0
    return into.subarray(0, isRead ? Number(size[0]) : 0)
  }
}

/** The fields of XNU's `struct extern_proc`, with which the answer about a process begins. */
const externProc = { pidAt: 40, ignoredAt: 232, caughtAt: 236 }

export const signalMasks: Ability<(pid: number) => SignalMasks | undefined> = {
  does: "reading which signals a process handles",
  loss: "a stop guesses that from the process's name",
  only: "darwin",
  load: (c) => {
    const sysctl = bindSysctl(c)
    const scratch = Buffer.alloc(1024)
    const masksOf = (pid: number) => {
      const answer = sysctl([...sysctlNames.process, pid], scratch)
      if (answer.length === 0 || answer.readInt32LE(externProc.pidAt) !== pid) return undefined
      return { ignored: answer.readInt32LE(externProc.ignoredAt), caught: answer.readInt32LE(externProc.caughtAt) }
    }

    // Node handles SIGPIPE from its start, and no process can handle SIGKILL.
    const { ignored = 0, caught = 0 } = masksOf(process.pid) ?? {}
    const isHandled = (signal: number) => ((ignored | caught) & (1 << (signal - 1))) !== 0
    verify("sysctl", isHandled(constants.signals.SIGPIPE) && !isHandled(constants.signals.SIGKILL))
    return masksOf
  },
}

/** What a process was started with, as its memory has it now. */
export interface CommandLine {
  readonly program: string
  readonly argv: ReadonlyArray<string>
  /** As `NAME=value`. Empty for Apple's own programs. */
  readonly variables: ReadonlyArray<string>
}

/**
 * KERN_PROCARGS2 gives the argument count, the program's path, padding, and then strings that end in NUL. A title is
 * padded with NULs too, at which `ps -E` stops before it has reached the environment.
 */
const parseCommandLine = (answer: Buffer): CommandLine | undefined => {
  const [program = "", ...padded] = answer.toString("utf8", 4).split("\0")
  const first = padded.findIndex(Boolean)
  if (first < 0) return undefined
  const end = first + answer.readInt32LE()
  return { program, argv: padded.slice(first, end), variables: padded.slice(end).filter(Boolean) }
}

/** The function gives undefined for a process that is another user's, or is exiting. */
export const commandLines: Ability<(pid: number) => CommandLine | undefined> = {
  does: "reading a process's arguments and environment",
  loss: "a stop misses detached programs that set a title, such as npm",
  only: "darwin",
  load: (c) => {
    const sysctl = bindSysctl(c)
    // XNU refuses a larger buffer than this, and fills a smaller one with the wrong part.
    const scratch = Buffer.allocUnsafeSlow(sysctl(sysctlNames.argmax, Buffer.alloc(4)).readInt32LE())
    const commandLineOf = (pid: number) => parseCommandLine(sysctl([...sysctlNames.commandLine, pid], scratch))

    // A title that is longer than the arguments were is cut.
    const [title] = commandLineOf(process.pid)?.argv ?? []
    verify("sysctl", title !== undefined && process.title.startsWith(title))
    return commandLineOf
  },
}
