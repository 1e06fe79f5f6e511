import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type { Socket } from "node:net"
import type { Duplex } from "node:stream"
import { version } from "../domain/version.ts"
import { ClientGreeting, type DaemonGreeting, protocol, readGreeting, writeGreeting } from "../rpc/greeting.ts"
import { socketPath } from "../rpc/home.ts"
import { defaultPath } from "../settings/path.ts"

/** A client with this much unread is asking without listening, and is cut off. Streams alone never get near it. */
const maxUnreadBytes = 256 * 1024 * 1024

/** Where connections go after the greeting, by what they want. */
export type Clients = Readonly<Record<"rpc" | "terminal", Queue.Queue<Duplex>>>

/** Greets each connection, and passes it on. */
export const makeListener = (home: string, clients: Clients, stop: () => void, isStopping: () => boolean) => {
  const open = new Set<Socket>()
  let describeKeeper: (() => DaemonGreeting["keeper"]) | undefined

  const greet = (socket: Socket) => {
    const keeper = describeKeeper?.()
    writeGreeting(socket, {
      ptyard: version,
      protocol,
      pid: process.pid,
      socket: socketPath(home),
      stopping: isStopping(),
      settings: defaultPath(),
      ...(keeper && { keeper }),
    })
    Effect.runFork(
      Effect.map(readGreeting(socket, ClientGreeting), (greeting) => {
        if (greeting?.wants === "stop") {
          // That connection stays open, with a sign of life each second. Its end says that the daemon has gone.
          socket.write("\n")
          setInterval(() => socket.write("\n"), 1000)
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
      if (describeKeeper) greet(socket)
    },
    /** Nobody is greeted before this, when the daemon can say all about itself. */
    open: (keeper: () => DaemonGreeting["keeper"]) => {
      describeKeeper = keeper
      open.forEach(greet)
    },
    dropSlowClients: () => open.forEach((socket) => socket.writableLength > maxUnreadBytes && socket.destroy()),
  }
}
