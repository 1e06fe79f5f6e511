// The daemon's end of its keeper.
import * as Result from "effect/Result"
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { closeSync, openSync } from "node:fs"
import { connect, type Socket } from "node:net"
import { Readable } from "node:stream"
import { text } from "node:stream/consumers"
import { setTimeout as sleep } from "node:timers/promises"
import { daemonLogPath, withAddress } from "../../home/paths.ts"
import type { Sharing } from "../../process/libc.ts"
import { spawners } from "../../process/limit-tag.ts"
import { lastingPath } from "../../process/platform.ts"
import { ownFile } from "../../runtime/own-files.ts"
import { dialKeeper, keeperEndMs, type KeeperLink, KeeperSilent } from "../client.ts"
import { descriptorOf, type Exit, keeperPath, type KeptRun } from "../protocol.ts"
import { withGuardedForks } from "./guarded-forks.ts"

/** A small heap, and one helper thread. What a fork costs grows with both. */
const keeperFlags = ["--max-semi-space-size=1", "--v8-pool-size=1"]

export interface Keeper {
  readonly link: KeeperLink
  readonly pid: number
  readonly era: string
  /** Whether the keeper has served a daemon before. */
  readonly isInherited: boolean
  readonly held: ReadonlyArray<KeptRun>
  /** Takes the descriptors that came before an answer. If there is no room for all, it takes none, and throws. */
  receive(count: number): Array<number>
}

interface KeeperEvents {
  onExit(id: string, exit: Exit): void
  onLeave(): void
}

const keeperProgram = () => ownFile("#keeper")

/** Whether this build has the keeper's program. A bundle of core may leave it out. */
export const hasKeeperProgram = (): boolean => Result.isSuccess(Result.try(keeperProgram))

const startKeeper = async (home: string) => {
  const errors = openSync(daemonLogPath(home), "a", 0o600)
  const { NODE_OPTIONS: _daemonsOwn, ...env } = process.env
  // No need for `spawnMasked`: the masters that a daemon has from its keeper close on exec.
  const child = spawn(process.execPath, [...keeperFlags, keeperProgram(), home], {
    env,
    detached: true,
    stdio: ["ignore", "ignore", errors, "pipe"],
  })
  closeSync(errors)
  await once(child, "spawn")
  if (child.stdio[3] instanceof Readable) await text(child.stdio[3])
}

/** The connection for descriptors stays paused, since a read by Node would discard the descriptors. */
const openDescriptorChannel = async (home: string, link: KeeperLink) => {
  const socket: Socket = withAddress(keeperPath(home), (address) => connect(address).pause())
  void link.closed.then(() => socket.destroy())
  await once(socket, "connect")
  await link.ask("descriptors", {}, socket.on("error", link.close))
  return socket
}

/** Becomes the daemon of the home's keeper, which is started if there is none. The caller holds the home's lock. */
export const joinKeeper = async (
  home: string,
  calls: Sharing,
  events: KeeperEvents,
  knownEra?: string,
): Promise<Keeper> => {
  const argv = [lastingPath(process.execPath), ...process.execArgv, process.argv[1] ?? "", home]
  const command = { argv, env: process.env }
  const era = knownEra ?? randomUUID()
  const early = new Map<string, KeptRun>()
  const dial = () =>
    dialKeeper(home, (message) => {
      if (message.type === "leave") return events.onLeave()
      if (message.type !== "exit") return
      const run = early.get(message.id)
      if (run) run.exit ??= message
      events.onExit(message.id, message)
    })

  // The last daemon's connection closes a moment after its lock does, and a keeper that is ending takes its time.
  for (const deadline = performance.now() + keeperEndMs; ; await sleep(10)) {
    const link = (await dial()) ?? (await startKeeper(home).then(dial))
    if (!link) throw new Error("the keeper did not start")
    try {
      const { pid, held, ...answer } = await link.askThen("hello", { pid: process.pid, command, era }, (hello) => {
        for (const run of hello.held) early.set(run.id, run)
        return hello
      })
      spawners.add(pid)
      const channel = await openDescriptorChannel(home, link)
      const receive = (count: number) => {
        const fds = calls.receiveDescriptors(descriptorOf(channel))
        if (fds.length === count) return fds
        for (const fd of fds) closeSync(fd)
        throw new Error("too many open files")
      }
      return {
        link: withGuardedForks(link, receive),
        pid,
        era: answer.era,
        isInherited: answer.era !== era,
        held,
        receive,
      }
    } catch (error) {
      link.close()
      if (error instanceof KeeperSilent || performance.now() > deadline) throw error
    }
  }
}
