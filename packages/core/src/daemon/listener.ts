import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type { Socket } from "node:net"
import type { Duplex } from "node:stream"
import { version } from "../domain/version.ts"
import {
  ClientGreeting,
  type DaemonGreeting,
  protocol,
  readGreeting,
  type StopReport,
  writeGreeting,
} from "../protocol/greeting.ts"
import { defaultPath } from "../settings/path.ts"

/** A client with this much unread is asking without listening, and is cut off. Streams alone stay far below. */
const maxUnreadBytes = 256 * 1024 * 1024

/** Where connections go after the greeting, by what they want. */
export type Clients = Readonly<Record<"rpc" | "own" | "terminal", Queue.Queue<Duplex>>>

export const makeClients: Effect.Effect<Clients> = Effect.all({
  rpc: Queue.unbounded<Duplex>(),
  own: Queue.unbounded<Duplex>(),
  terminal: Queue.unbounded<Duplex>(),
})

/** Greets each connection to the socket at `path`, and passes it on. */
export const makeListener = (path: string, clients: Clients, stop: () => void, isStopping: () => boolean) => {
  const open = new Set<Socket>()
  let describe: (() => Pick<DaemonGreeting, "keeper" | "foreground" | "unwritten">) | undefined
  /** The clients that have asked for the stop, and wait for its end. */
  const stoppers = new Set<Socket>()

  const greet = (socket: Socket) => {
    writeGreeting(socket, {
      ptyard: version,
      protocol,
      pid: process.pid,
      socket: path,
      stopping: isStopping(),
      settings: defaultPath(),
      ...describe?.(),
    })
    Effect.runFork(
      Effect.map(readGreeting(socket, ClientGreeting), (greeting) => {
        if (greeting?.wants === "stop") {
          // The client's connection stays open, with a sign of life each second. Its end says that the daemon has gone.
          socket.write("\n")
          setInterval(() => socket.write("\n"), 1000)
          stoppers.add(socket)
          stop()
        } else if (greeting?.protocol === protocol && !socket.destroyed)
          Queue.offerUnsafe(clients[greeting.wants], socket)
        else socket.destroy()
      }),
    )
  }

  return {
    admit: (socket: Socket) => {
      open.add(socket)
      socket.on("error", () => {}).on("close", () => open.delete(socket))
      if (describe) greet(socket)
    },
    /** Begins to greet clients. They wait until now, when the daemon can describe itself in full. */
    open: (about: NonNullable<typeof describe>) => {
      describe = about
      open.forEach(greet)
    },
    reportStop: (report: StopReport) => stoppers.forEach((socket) => writeGreeting(socket, report)),
    dropAll: () => open.forEach((socket) => socket.destroy()),
    dropSlowClients: () => open.forEach((socket) => socket.writableLength > maxUnreadBytes && socket.destroy()),
  }
}
