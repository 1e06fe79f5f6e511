import { Sessions } from "@ptyard/core"
import { describeLoss, makeTypist, type Typist, writesTo } from "@ptyard/core/internal/terminal"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { Buffer } from "node:buffer"
import type { Bytes } from "../tty/input.ts"

/**
 * Types into sessions. What came in one read leaves in one write, at `flush`, so that Alt with a key stays one key.
 * Each session has its own typist: a program that is not reading holds up only its own input.
 */
export const makeTyping = Effect.fnUntraced(function* (onLost: (id: string, message: string) => void) {
  const sessions = yield* Sessions
  const scope = yield* Effect.scope
  const typists = new Map<string, Typist>()
  const typed: Array<{ readonly id: string; readonly run: number; bytes: Bytes }> = []

  const open = Effect.fnUntraced(function* (id: string) {
    const typist = yield* makeTypist(yield* writesTo(sessions, id), {
      onLost: (error) => onLost(id, describeLoss(error)),
    })
    typists.set(id, typist)
    return typist
  }, Scope.provide(scope))

  const flush = Effect.gen(function* () {
    for (const { id, run, bytes } of typed.splice(0)) {
      const typist = typists.get(id) ?? (yield* open(id))
      typist.type(run, Buffer.from(bytes, "latin1"))
    }
  })

  return {
    type: (id: string, run: number, bytes: Bytes): void => {
      const last = typed.at(-1)
      if (last?.id === id && last.run === run) last.bytes += bytes
      else typed.push({ id, run, bytes })
    },
    flush,
    settled: Effect.suspend(() => Effect.forEach(typists.values(), (each) => each.settled)),
    settledIn: (id: string) => Effect.suspend(() => typists.get(id)?.settled ?? Effect.void),
  }
})
