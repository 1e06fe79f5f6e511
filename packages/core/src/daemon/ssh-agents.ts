// A symbolic link for each session, which is its `SSH_AUTH_SOCK`.
import { existsSync, lstatSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { maxAddressBytes, runFolder } from "../home/paths.ts"
import type { SshAgentLinks } from "../session/references.ts"

export const makeSshAgents = (home: string, log: (message: string) => void) => {
  const folder = join(runFolder(home), "ssh")
  const pathOf = (id: string) => join(folder, id)
  /** For the sessions that have known several agents: the earlier ones, oldest first. */
  const earlier = new Map<string, Array<string>>()

  /** Logs a failure instead of throwing it, since a session can do without its link. */
  const attempt = <A>(action: () => A) => {
    try {
      return action()
    } catch (error) {
      log(`cannot keep the link to an ssh agent: ${(error as Error).message}`)
      return undefined
    }
  }

  const targetOf = (path: string) => (lstatSync(path, { throwIfNoEntry: false }) ? readlinkSync(path) : undefined)

  /** A caller inside a session has that session's link, which may be deleted before this one, so the link is resolved. */
  const real = (socket: string) => (dirname(socket) === folder && targetOf(socket)) || socket

  const point = (id: string, socket: string) => {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const next = `${pathOf(id)}.new`
    rmSync(next, { force: true })
    symlinkSync(socket, next)
    renameSync(next, pathOf(id))
  }

  const links: SshAgentLinks = {
    link: (id, socket) =>
      attempt(() => {
        if (!socket.startsWith("/") || Buffer.byteLength(pathOf(id)) > maxAddressBytes) return socket
        // A restart keeps the newest agent.
        if (!existsSync(pathOf(id))) point(id, real(socket))
        return pathOf(id)
      }) ?? socket,
    follow: (id, socket) =>
      attempt(() => {
        const [before, next] = [targetOf(pathOf(id)), real(socket)]
        if (before === undefined || before === next || !next.startsWith("/") || !existsSync(next)) return
        earlier.set(id, [...(earlier.get(id) ?? []).filter((each) => each !== before), before].filter(existsSync))
        point(id, next)
      }),
    forget: (id, isInUse) => {
      earlier.delete(id)
      if (!isInUse) attempt(() => rmSync(pathOf(id), { force: true }))
    },
  }

  return {
    ...links,
    /** Points a link back to the agent before, where the login of the newest agent has ended. */
    repair: (): void =>
      earlier.forEach((sockets, id) => {
        const last = existsSync(pathOf(id)) ? undefined : sockets.pop()
        if (last !== undefined) attempt(() => point(id, last))
        if (sockets.length === 0) earlier.delete(id)
      }),
    /** Deletes the dead links that belong to no session. */
    prune: (ids: ReadonlyArray<string>): void =>
      attempt(() => {
        for (const id of existsSync(folder) ? readdirSync(folder) : [])
          if (!ids.includes(id) && !existsSync(pathOf(id))) rmSync(pathOf(id), { force: true })
      }),
  }
}
