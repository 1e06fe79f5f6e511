import { existsSync } from "node:fs"
import type { Socket } from "node:net"
import { checkRunFolder, dial, runFolder } from "./home.ts"
import {
  type KeeperCalls,
  type KeeperMessage,
  keeperPath,
  type KeeperRequest,
  readLines,
  writeLine,
} from "./keeper-protocol.ts"

type Request<Type extends keyof KeeperCalls> = Parameters<KeeperCalls[Type]>[0]
type Answer<Type extends keyof KeeperCalls> = ReturnType<KeeperCalls[Type]>

export interface KeeperLink {
  /** Rejects with the keeper's own words, or once it has gone. */
  ask<Type extends keyof KeeperCalls>(type: Type, request: Request<Type>, over?: Socket): Promise<Answer<Type>>
  /** The same, but `use` gets the answer before any later message is handled. */
  askThen<Type extends keyof KeeperCalls, A>(
    type: Type,
    request: Request<Type>,
    use: (answer: Answer<Type>) => A,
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
  const pending = new Map<number, { readonly use: (result: never) => void; readonly fail: (error: Error) => void }>()
  let asked = 0
  const gone = () => new Error("the keeper has gone")

  readLines<KeeperMessage>(socket, (message) => {
    if (message.type !== "answer") return onEvent(message)
    const caller = pending.get(message.n)
    pending.delete(message.n)
    try {
      if (message.error !== undefined) throw new Error(message.error)
      caller?.use(message.result as never)
    } catch (error) {
      caller?.fail(error as Error)
    }
  })
  const closed = new Promise<void>((resolve) => socket.on("close", () => resolve()))
  void closed.then(() => pending.forEach(({ fail }) => fail(gone())))

  const call = <A>(type: keyof KeeperCalls, request: object, use: (answer: never) => A, over = socket) =>
    new Promise<A>((resolve, fail) => {
      if (socket.destroyed) return fail(gone())
      pending.set(++asked, { use: (result) => resolve(use(result)), fail })
      writeLine(over, { ...request, type, n: asked } as KeeperRequest)
    })

  return {
    ask: (type, request, over) => call(type, request, (answer) => answer, over),
    askThen: call,
    tell: (type, request) => writeLine(socket, { ...request, type } as KeeperRequest),
    block: () => (socket as Socket & { _handle?: { setBlocking(on: boolean): void } })._handle?.setBlocking(true),
    closed,
    close: () => void socket.destroySoon(),
  }
}
