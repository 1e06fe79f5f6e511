import { Sessions } from "@ptyard/core"
import { makeTypist } from "@ptyard/core/internal"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { Buffer } from "node:buffer"
import type { Bytes } from "../tty/input.ts"

/**
 * Types into sessions. What came in one read leaves in one write, at `flush`, so that Alt with a key stays one key.
 * Each session has its own typist: a program that is not reading holds up only its own input.
 */
export const makeTyping = Effect.gen(function* () {
  const sessions = yield* Sessions
  const scope = yield* Effect.scope
  const typists = new Map<string, Effect.Success<ReturnType<typeof makeTypist>>>()
  const typed = new Map<string, Bytes>()
  // The list shows that a session has ended or cannot be reached, and typing ends with that.
  const open = (id: string) =>
    Scope.provide(
      makeTypist((data) => Effect.ignore(sessions.write({ id, data, wait: true }))),
      scope,
    )
  const flush = Effect.gen(function* () {
    for (const [id, bytes] of typed) {
      const typist = typists.get(id) ?? (yield* open(id))
      typists.set(id, typist)
      typist.type(Buffer.from(bytes, "latin1"))
    }
    typed.clear()
  })
  const settled = Effect.suspend(() => Effect.forEach(typists.values(), (each) => each.settled))
  const settledIn = (id: string) => Effect.suspend(() => typists.get(id)?.settled ?? Effect.void)
  return {
    type: (id: string, bytes: Bytes) => void typed.set(id, (typed.get(id) ?? "") + bytes),
    flush,
    settled,
    settledIn,
  }
})
