// The lock that allows only one daemon for each home. A lock is a listening socket, so the kernel releases it however its holder dies.
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { linkSync, readdirSync, renameSync, statSync } from "node:fs"
import { createServer, type Socket } from "node:net"
import { join } from "node:path"
import { dial, makeRunFolder, removeSocket, runFolder, socketPath, withAddress } from "../home/paths.ts"

export interface Lock {
  /** Makes the daemon's socket again if it was deleted. False if the lock itself was. */
  renew(): boolean
  release(): void
}

/** `bigint` keeps the result away from Node 20's module loader, for the reason that `removeSocket` gives. */
const inode = (path: string) => statSync(path, { throwIfNoEntry: false, bigint: true })?.ino

/**
 * Takes the lock and publishes the socket, or gives `undefined` if another process holds or wants it. Each
 * contender shows its own socket before it looks for others, so of any two at least one sees the other.
 */
export const tryLock = async (home: string, onClient: (socket: Socket) => void): Promise<Lock | undefined> => {
  makeRunFolder(home)
  const folder = runFolder(home)
  const suffix = randomBytes(6).toString("hex")
  const [draft, own] = [join(folder, `new-${suffix}`), join(folder, `lock-${suffix}`)]
  const server = createServer(onClient)
  // The socket has another name until it listens, or a rival would delete it as a dead daemon's.
  await withAddress(draft, (address) => once(server.listen({ path: address, backlog: 1024 }), "listening"))
  renameSync(draft, own)
  const ownInode = inode(own)
  const isPublished = () => inode(socketPath(home)) === ownInode
  const release = () => {
    if (isPublished()) removeSocket(socketPath(home))
    removeSocket(own)
    server.close()
  }

  for (const name of readdirSync(folder)) {
    const path = join(folder, name)
    if (!name.startsWith("lock-") || path === own) continue
    const rival = await dial(path)
    rival?.destroy()
    if (rival) {
      release()
      return undefined
    }
    removeSocket(path)
  }
  const renew = () => {
    if (inode(own) !== ownInode) return false
    if (isPublished()) return true
    linkSync(own, draft)
    renameSync(draft, socketPath(home))
    return true
  }
  renew()
  return { renew, release }
}
