import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import type { Size } from "../domain/basics.ts"
import type { Launch } from "../domain/program.ts"
import { libc } from "../process/libc.ts"
import { usesMusl } from "../process/platform.ts"
import { ownFile, requireAddon } from "../runtime/own-files.ts"

/**
 * node-pty's addon, without its JavaScript wrapper, which loses output at exit and types a dead session's input into
 * the next session. The addon is not public API, hence the exact pin on its version.
 */
interface Addon {
  fork(
    file: string,
    args: ReadonlyArray<string>,
    env: ReadonlyArray<string>,
    cwd: string,
    cols: number,
    rows: number,
    uid: number,
    gid: number,
    utf8: boolean,
    helperPath: string,
    onExit: (code: number, signal: number) => void,
  ): { readonly fd: number; readonly pid: number; readonly pty: string }
  open(cols: number, rows: number): PtyPair
  resize(fd: number, cols: number, rows: number, widthPixels: number, heightPixels: number): void
}

/** The two ends of a terminal, and the path of the slave. */
export interface PtyPair {
  readonly master: number
  readonly slave: number
  readonly pty: string
}

const inPackage = (path: string) => join(dirname(ownFile("node-pty")), "..", path)

/** macOS starts programs through this helper, which takes the terminal and changes folder. */
export const helperPath = (): string => inPackage(`prebuilds/${process.platform}-${process.arch}/spawn-helper`)

const loadAddon = (): Addon | string => {
  try {
    // The ready-made addon does load on musl, and then crashes at the first fork.
    if (usesMusl() && !existsSync(inPackage("build/Release/pty.node")))
      return "node-pty's ready-made addon needs glibc, and this system has musl, as Alpine does; use a system or an image with glibc"
    return requireAddon<{ native: Addon }>("node-pty").native
  } catch (error) {
    return `node-pty's addon does not load: ${(error as Error).message.split("\n", 1).join()}`
  }
}

const loaded = loadAddon()

/** Why this system can have no terminals, or undefined if it can have them. */
export const unsupported: string | undefined = typeof loaded === "string" ? loaded : undefined

const addon = () => {
  if (typeof loaded === "string") throw new Error(loaded)
  return loaded
}

const sameUser = -1

/** The addon leaves its descriptors open across exec, and a child that inherits a master keeps that terminal open. */
const closeOnExec = (...fds: ReadonlyArray<number>) => {
  for (const fd of fds) libc("closeOnExec")?.(fd)
}

export const fork = (
  launch: Launch,
  size: Size,
  onExit: (code: number, signal: number) => void,
  helper = helperPath(),
) => {
  const child = addon().fork(
    launch.command,
    launch.args,
    Object.entries(launch.env).map(([key, value]) => `${key}=${value}`),
    launch.cwd,
    size.cols,
    size.rows,
    sameUser,
    sameUser,
    // IUTF8: without it, a backspace in cooked mode removes one byte of a character.
    true,
    helper,
    onExit,
  )
  closeOnExec(child.fd)
  return child
}

/** Opens a terminal that has no program. */
export const open = (): PtyPair => {
  const pair = addon().open(80, 24)
  closeOnExec(pair.master, pair.slave)
  return pair
}

export const resize = (fd: number, size: Size): void => addon().resize(fd, size.cols, size.rows, 0, 0)
