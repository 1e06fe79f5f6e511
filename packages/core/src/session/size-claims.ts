// The sizes that viewers and the lock's holder want. Each holds for as long as its claimant stays, however that ends.
import * as Effect from "effect/Effect"
import type { Size } from "../domain/basics.ts"
import { type Info, isOver } from "../domain/info.ts"
import type { Actor } from "./actor/actor.ts"
import type { Fit } from "./actor/messages.ts"

/** A pane that is being dragged ends one claim and makes the next, and the program need not see the size in between. */
const lingerMs = 100

/** The latest terminal has its way, and if there is none the latest pane or borrower. */
export const makeSizeClaims = (actor: Actor) => {
  const { view } = actor
  /** The latest is last. */
  const claims = new Set<{ size: Size; readonly fit: Fit }>()

  /** Input that is sent afterwards finds the program resized. */
  const resize = (size: Size, fit: Fit = "own") => void (isOver(view.info) || actor.send({ _tag: "Resize", size, fit }))

  /** For each key, which must not leave the actor's quick path when the size is right already. */
  const insist = (size: Size) => void ((size.cols === view.info.cols && size.rows === view.info.rows) || resize(size))

  const findWinner = () => {
    const all = [...claims]
    return all.findLast(({ fit }) => fit === "own") ?? all.at(-1)
  }

  const settle = (wasPane: boolean) => {
    const winner = findWinner()
    if (winner) resize(winner.size, winner.fit)
    else if (wasPane) actor.send({ _tag: "ReturnSize" })
  }

  const claim = Effect.fnUntraced(function* (size: Size, fit: Fit) {
    const own = { size, fit }
    const isPane = fit !== "own"
    const putLast = () => (claims.delete(own), claims.add(own))
    const release = Effect.suspend(() => {
      claims.delete(own)
      const settling = Effect.sync(() => settle(isPane))
      return isPane ? Effect.forkDetach(Effect.delay(settling, lingerMs)) : settling
    })
    yield* Effect.acquireRelease(
      Effect.sync(() => (putLast(), settle(isPane))),
      () => release,
    )
    return {
      typed: () => (putLast(), insist(own.size)),
      resized: (next: Size) => (putLast(), resize((own.size = next))),
    }
  })

  let borrowed: { size: Size; readonly fit: Fit } | undefined

  /** For the lock's holder, until `giveBack`. It takes effect even while a terminal is attached. */
  const borrow = (size: Size) =>
    Effect.suspend(() => {
      if (borrowed) claims.delete(borrowed)
      claims.add((borrowed = { size, fit: "temporary" }))
      return actor.ask<Info>((reply) => ({ _tag: "BorrowSize", size, reply }))
    })

  const giveBack = (): void => {
    if (!borrowed) return
    claims.delete(borrowed)
    borrowed = undefined
    const winner = findWinner()
    if (winner && winner.fit !== "own" && !isOver(view.info)) resize(winner.size, winner.fit)
    else actor.send({ _tag: "ReturnSize" })
  }

  return { claim, resize, insist, borrow, giveBack }
}

export type SizeClaims = ReturnType<typeof makeSizeClaims>
