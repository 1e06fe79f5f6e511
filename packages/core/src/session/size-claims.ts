// Tells the actor which sizes viewers want. Each claim lasts as long as its claimant stays, however
// that ends. The rule that picks a size is in actor/size.ts.
import * as Effect from "effect/Effect"
import type { Size } from "../domain/basics.ts"
import type { Actor } from "./actor/actor.ts"
import { type Fit, isTypingNeutral, type SizeEvent } from "./actor/size.ts"

/** A pane that is being dragged ends one claim and makes the next, and the program need not see the size in between. */
const lingerMs = 100

export const makeSizeClaims = (actor: Actor) => {
  /** Tells the actor of an event. Input that is sent afterwards finds the program resized. */
  const send = (event: SizeEvent) => actor.send({ _tag: "Size", event })

  const terminalResized = (size: Size, id?: symbol): void => send({ _tag: "TerminalResized", size, id })

  /** Called for each key. A needless message would take the key off the actor's quick path. */
  const terminalTyped = (size: Size, id?: symbol): void => {
    if (!isTypingNeutral(actor.sizing(), actor.view.info, size, id)) send({ _tag: "TerminalTyped", size, id })
  }

  /** Claims a size until the scope closes. */
  const claim = Effect.fnUntraced(function* (firstSize: Size, fit: Fit) {
    const id = Symbol("claim")
    let size = firstSize
    const tell = (event: SizeEvent) => Effect.sync(() => send(event))
    const release =
      fit === "own"
        ? tell({ _tag: "TerminalLeft", id })
        : Effect.andThen(
            tell({ _tag: "PaneLeft", id }),
            Effect.asVoid(Effect.forkDetach(Effect.delay(tell({ _tag: "PaneLingerEnded" }), lingerMs))),
          )
    yield* Effect.acquireRelease(tell({ _tag: "Claimed", claim: { id, size, fit } }), () => release)
    return {
      typed: (): void => terminalTyped(size, id),
      resized: (next: Size): void => {
        size = next
        terminalResized(size, id)
      },
    }
  })

  return {
    claim,
    /** `resized` and `typed` are for a terminal that has made no claim. */
    resized: (size: Size): void => terminalResized(size),
    typed: (size: Size): void => terminalTyped(size),
  }
}
