// The system calls that start a program on a terminal without a fork, and wait for it without a thread.
import { constants } from "node:fs"
import type { Ability, C } from "./libc-ability.ts"

/** A program to start. `path` is not looked up, and `env` holds `NAME=value`. */
interface Spawn {
  readonly path: string
  readonly argv: ReadonlyArray<string>
  readonly env: ReadonlyArray<string>
  readonly cwd: string
  /** The path of the terminal's slave. */
  readonly terminal: string
}

export interface Spawning {
  /** Gives a new terminal the modes that node-pty's fork gives it. */
  setUpTerminal(fd: number): boolean
  /** Starts a program as the leader of a new kernel session. Gives its pid, or undefined if it could not be started. */
  spawn(program: Spawn): number | undefined
  /** The pid of some child that has ended and has not been waited for, if there is one. */
  endedChild(): number | undefined
  /** Waits for a child if it has ended, and says how it did. `signal` is 0 if it exited by itself. */
  takeExit(pid: number): { readonly code: number; readonly signal: number } | undefined
}

/** POSIX_SPAWN_SETSIGDEF, POSIX_SPAWN_SETSIGMASK and POSIX_SPAWN_SETSID. */
const spawnFlags = 0x04 | 0x08 | 0x80

/** In `struct termios`: IUTF8, IMAXBEL, IXANY and BRKINT; HUPCL; and the places of VEOL and VEOL2. */
const termios = { inputFlags: 0x4000 | 0x2000 | 0x800 | 0x2, controlAt: 8, hangUp: 0x400, lineEndsAt: [28, 33] }

const [anyChild, noHang, exited, noWait] = [0, 1, 4, 0x1000000]
const pidInSiginfoAt = 16

/** Room for any of the C library's structures here. */
const newStruct = () => Buffer.alloc(512)

const bind = (c: C): Spawning => {
  const func = (signature: string) => c.func(`int ${signature}`)
  const posixSpawn = func(
    "posix_spawn(void *pid, const char *path, void *actions, void *attributes, const char **argv, const char **env)",
  )
  const init = func("posix_spawn_file_actions_init(void *actions)")
  const destroy = func("posix_spawn_file_actions_destroy(void *actions)")
  const addOpen = func("posix_spawn_file_actions_addopen(void *actions, int fd, const char *path, int flags, int mode)")
  const addDup = func("posix_spawn_file_actions_adddup2(void *actions, int from, int to)")
  const addChdir = func("posix_spawn_file_actions_addchdir_np(void *actions, const char *path)")
  const addCloseFrom = func("posix_spawn_file_actions_addclosefrom_np(void *actions, int from)")
  const tcgetattr = func("tcgetattr(int fd, void *termios)")
  const tcsetattr = func("tcsetattr(int fd, int when, void *termios)")
  const waitid = func("waitid(int kind, int id, void *info, int options)")
  const waitpid = func("waitpid(int pid, void *status, int options)")

  // Every signal gets its default action, and none is blocked.
  const attributes = newStruct()
  func("posix_spawnattr_init(void *attributes)")(attributes)
  func("posix_spawnattr_setflags(void *attributes, short flags)")(attributes, spawnFlags)
  func("posix_spawnattr_setsigdefault(void *attributes, void *signals)")(attributes, newStruct().fill(0xff))
  func("posix_spawnattr_setsigmask(void *attributes, void *signals)")(attributes, newStruct())
  const scratch = newStruct()

  return {
    setUpTerminal: (fd) => {
      if (tcgetattr(fd, scratch) !== 0) return false
      scratch.writeUInt32LE(scratch.readUInt32LE() | termios.inputFlags)
      scratch.writeUInt32LE(scratch.readUInt32LE(termios.controlAt) | termios.hangUp, termios.controlAt)
      for (const at of termios.lineEndsAt) scratch[at] = 0xff
      return tcsetattr(fd, 0, scratch) === 0
    },
    spawn: ({ path, argv, env, cwd, terminal }) => {
      const actions = newStruct()
      init(actions)
      try {
        // The first terminal that a session's leader opens becomes its controlling terminal.
        const errno =
          addOpen(actions, 0, terminal, constants.O_RDWR, 0) ||
          addDup(actions, 0, 1) ||
          addDup(actions, 0, 2) ||
          addChdir(actions, cwd) ||
          addCloseFrom(actions, 3) ||
          posixSpawn(scratch, path, actions, attributes, [...argv, null], [...env, null])
        return errno === 0 ? scratch.readInt32LE() : undefined
      } finally {
        destroy(actions)
      }
    },
    endedChild: () => {
      waitid(anyChild, 0, scratch.fill(0), exited | noHang | noWait)
      return scratch.readInt32LE(pidInSiginfoAt) || undefined
    },
    takeExit: (pid) => {
      if (waitpid(pid, scratch, noHang) !== pid) return undefined
      const status = scratch.readInt32LE()
      return { code: (status >> 8) & 0xff, signal: status & 0x7f }
    },
  }
}

/**
 * Binding fails before glibc 2.34. macOS has other flags and structures, and node-pty's fork already uses `posix_spawn`
 * there. Each start is its own trial: a program that these calls cannot start goes to node-pty.
 */
export const spawning: Ability<Spawning> = {
  does: "starting programs without a fork, which needs glibc 2.34",
  loss: "each start is slower than the last when there are hundreds of sessions",
  only: "linux",
  load: bind,
}
