import { chmodSync, mkdirSync, mkdtempSync, rmSync, statSync, symlinkSync, unlinkSync } from "node:fs"
import { connect, type Socket } from "node:net"
import { basename, dirname, join } from "node:path"
import { absolute, xdgFolder } from "../process/caller.ts"

/** `PTYARD_HOME`, or `ptyard` in the XDG state folder. */
export const defaultHome = (chosen = process.env.PTYARD_HOME): string =>
  chosen ? absolute(chosen) : join(xdgFolder("XDG_STATE_HOME"), "ptyard")

export const runFolder = (home: string): string => join(home, "run")
export const socketPath = (home: string): string => join(runFolder(home), "daemon.sock")
export const workspacesFolder = (home: string): string => join(home, "workspaces")

export const daemonLogPath = (home: string): string => join(home, "daemon.log")

/** Throws unless the socket's folder is ours: whoever listens there is sent our environment. */
export const checkRunFolder = (home: string): void => {
  const folder = runFolder(home)
  const { uid, mode } = statSync(folder)
  if (uid !== process.getuid?.()) throw new Error(`${folder} belongs to another user`)
  if (mode & 0o077) chmodSync(folder, 0o700)
}

export const makeRunFolder = (home: string): void => {
  mkdirSync(runFolder(home), { recursive: true, mode: 0o700 })
  checkRunFolder(home)
}

/**
 * Deletes a socket, if it is there. `rmSync` would `lstat` it first, and Node 20's module loader stops following symbolic
 * links for as long as the last file that the process looked at was a socket.
 */
export const removeSocket = (path: string): void => {
  try {
    unlinkSync(path)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error
  }
}

/** A socket's address has room for 103 bytes on macOS, and Node 20 cuts a longer one without a word. */
export const maxAddressBytes = 100

/** Calls `action`, which must bind or connect before it returns, with an address for `path` that is short enough. */
export const withAddress = <A>(path: string, action: (address: string) => A): A => {
  if (Buffer.byteLength(path) <= maxAddressBytes) return action(path)
  const folder = mkdtempSync("/tmp/ptyard-")
  try {
    symlinkSync(dirname(path), join(folder, "run"))
    return action(join(folder, "run", basename(path)))
  } finally {
    rmSync(folder, { recursive: true })
  }
}

/** Connects to a socket; `undefined` if nobody listens there. */
export const dial = (path: string): Promise<Socket | undefined> =>
  new Promise((resolve, reject) => {
    const socket = withAddress(path, connect)
    socket.once("connect", () => resolve(socket))
    // This listener stays on, so that a later error closes the socket without ending the process.
    socket.on("error", (error: NodeJS.ErrnoException) =>
      ["ENOENT", "ECONNREFUSED", "ECONNRESET", "ENOTSOCK"].includes(error.code ?? "")
        ? resolve(undefined)
        : reject(error),
    )
  })
