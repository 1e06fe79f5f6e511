// Keeps two supervisors on one machine from choosing the same port while neither's server listens yet. A claim is held
// by the kernel, so it ends with its process.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import { once } from "node:events"
import { closeSync, constants, openSync } from "node:fs"
import { createServer } from "node:net"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { isAutoPort } from "./ports.ts"

type Release = () => void

/** Versions of Node pad a shorter abstract address in different ways, so the name fills the whole of it. */
const addressBytes = 108

/** On Linux, a claim is an abstract socket. Like a port, that belongs to the network namespace, and to all its users. */
const claimBySocket = async (name: string): Promise<Release> => {
  const server = createServer((socket) => socket.destroy()).unref()
  await once(server.listen({ path: `\0${name}`.padEnd(addressBytes, "."), exclusive: true }), "listening")
  return () => server.close()
}

/** O_EXLOCK of macOS and the BSDs. */
const exclusiveLock = 0x20

const claimByLock = async (name: string): Promise<Release> => {
  const { O_CREAT, O_NONBLOCK, O_NOFOLLOW } = constants
  // Not TMPDIR, which a stack in the foreground has and the daemon has not.
  const fd = openSync(`/tmp/${name}`, O_CREAT | O_NONBLOCK | O_NOFOLLOW | exclusiveLock, 0o600)
  return () => closeSync(fd)
}

/** Claims a port. Undefined if another supervisor has it. Where claims cannot be made, every port is granted. */
export const ClaimPort = Context.Reference<(port: number) => Effect.Effect<Release | undefined>>(
  "@ptyard/core/ClaimPort",
  {
    defaultValue: () => (port) =>
      Effect.promise(() =>
        (process.platform === "linux" ? claimBySocket : claimByLock)(`ptyard-port-${port}`).catch(
          ({ code }: NodeJS.ErrnoException) => (code === "EADDRINUSE" || code === "EAGAIN" ? undefined : () => {}),
        ),
      ),
  },
)

/** The port of a process that runs, or that will without being asked to. */
const portInUse = ({ port, status, state }: Info) =>
  port && isAutoPort(port) && (status === "running" || !["stopped", "completed", "failed"].includes(state ?? "stopped"))
    ? port
    : undefined

/**
 * Gives a function that claims a port, and says whether this supervisor has it now. The claims follow the sessions:
 * they are made again for a daemon's inherited processes, and given up when a process is over.
 */
export const makePortClaims = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const claimPort = yield* ClaimPort
  const held = new Map<number, Release>()
  const turn = Semaphore.makeUnsafe(1)
  yield* Effect.addFinalizer(() => Effect.sync(() => held.forEach((release) => release())))

  const claim = Effect.fnUntraced(
    function* (port: number) {
      const release = held.get(port) ?? (yield* claimPort(port))
      if (release) held.set(port, release)
      return release !== undefined
    },
    Effect.uninterruptible,
    turn.withPermit,
  )

  /** The port that each session uses, by its id. */
  const used = new Map<string, number>()
  const follow = (id: string, port: number | undefined) => {
    const before = used.get(id)
    if (port === before) return Effect.void
    if (port === undefined) used.delete(id)
    else used.set(id, port)
    if (before !== undefined && ![...used.values()].includes(before)) {
      held.get(before)?.()
      held.delete(before)
    }
    return port === undefined ? Effect.void : claim(port)
  }
  const see = (info: Info) => follow(info.id, portInUse(info))
  const following = Stream.runForEach(sessions.events({ listed: true }), ({ type, properties }) => {
    if (type === "pty.listed") return Effect.forEach(properties.sessions, see)
    if (type === "pty.deleted") return follow(properties.id, undefined)
    return type === "pty.updated" ? see(properties.info) : Effect.void
  })
  yield* Effect.forkScoped(Effect.ignore(following), { startImmediately: true })
  return claim
})
