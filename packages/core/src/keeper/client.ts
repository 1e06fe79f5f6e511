import { existsSync } from "node:fs"
import type { Socket } from "node:net"
import { defaultGraceMs } from "../domain/grace.ts"
import { checkRunFolder, dial, runFolder } from "../home/paths.ts"
import { afterSilence } from "../runtime/silence.ts"
import {
  type KeeperCalls,
  type KeeperMessage,
  keeperPath,
  type KeeperRequest,
  readLines,
  writeLine,
} from "./protocol.ts"

type Request<Type extends keyof KeeperCalls> = Parameters<KeeperCalls[Type]>[0]
type Answer<Type extends keyof KeeperCalls> = ReturnType<KeeperCalls[Type]>

/** How long a keeper has to answer. Only a suspended keeper does not answer at once. */
const answerMs = 10_000

/** The answer to `replace` comes later: the old daemon has 10 seconds to leave, and the new one 60 to start. */
const replaceMs = 80_000

/** How long a keeper may take to end: a grace period for the runs that are left, and the rest of their sweep. */
export const keeperEndMs = defaultGraceMs + 20_000

/** The keeper has not answered in time. */
export class KeeperSilent extends Error {}

interface Call {
  readonly use: (result: never) => void
  readonly fail: (error: Error) => void
  readonly cancelTimeout: () => void
}

export interface KeeperLink {
  /** Rejects with the keeper's own words, once it has gone, or with `KeeperSilent`. */
  ask<Type extends keyof KeeperCalls>(type: Type, request: Request<Type>, over?: Socket): Promise<Answer<Type>>
  /** As `ask`, but `use` gets the answer before any later message is handled. `onLate` gets an answer that is too late. */
  askThen<Type extends keyof KeeperCalls, A>(
    type: Type,
    request: Request<Type>,
    use: (answer: Answer<Type>) => A,
    onLate?: (answer: Answer<Type>) => void,
  ): Promise<A>
  tell<Type extends keyof KeeperCalls>(type: Type, request: Request<Type>): void
  /** From now on `tell` returns only once the system has the message, so that this process may exit at once. */
  block(): void
  readonly closed: Promise<void>
  close(): void
}

/** Connects to the keeper of a home, if it has one. */
export const dialKeeper = async (
  home: string,
  onEvent: (message: Exclude<KeeperMessage, { type: "answer" }>) => void = () => {},
): Promise<KeeperLink | undefined> => {
  if (!existsSync(runFolder(home))) return undefined
  checkRunFolder(home)
  const socket = await dial(keeperPath(home))
  if (!socket) return undefined
  const pending = new Map<number, Call>()
  /** The calls that have timed out. Until they are answered, any other fails at once. */
  const overdue = new Set<number>()
  let asked = 0
  const gone = () => new Error("the keeper has gone")
  const silent = (millis: number) => new KeeperSilent(`the keeper has not answered for ${millis / 1000} seconds`)

  readLines<KeeperMessage>(socket, (message) => {
    if (message.type !== "answer") return onEvent(message)
    const caller = pending.get(message.n)
    pending.delete(message.n)
    overdue.delete(message.n)
    caller?.cancelTimeout()
    try {
      if (message.error !== undefined) throw new Error(message.error)
      caller?.use(message.result as never)
    } catch (error) {
      caller?.fail(error as Error)
    }
  })
  const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()))
  socket.on("close", () => {
    for (const { fail, cancelTimeout } of pending.values()) {
      cancelTimeout()
      fail(gone())
    }
  })

  const call = <A>(
    type: keyof KeeperCalls,
    request: object,
    use: (answer: never) => A,
    onLate?: (answer: never) => void,
    over = socket,
  ) =>
    new Promise<A>((resolve, fail) => {
      if (socket.destroyed) return fail(gone())
      if (overdue.size > 0) return fail(silent(answerMs))
      const n = ++asked
      const millis = type === "replace" ? replaceMs : answerMs
      let isLate = false
      const cancelTimeout = afterSilence(millis, () => {
        isLate = true
        overdue.add(n)
        fail(silent(millis))
      })
      pending.set(n, { use: (result) => (isLate ? onLate?.(result) : resolve(use(result))), fail, cancelTimeout })
      writeLine(over, { ...request, type, n } as KeeperRequest)
    })

  return {
    ask: (type, request, over) => call(type, request, (answer) => answer, undefined, over),
    askThen: call,
    tell: (type, request) => writeLine(socket, { ...request, type } as KeeperRequest),
    block: () => (socket as Socket & { _handle?: { setBlocking(on: boolean): void } })._handle?.setBlocking(true),
    closed,
    close: () => socket.destroySoon(),
  }
}
