import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"

/** Typing does not wait for a reply to each key, but only this many writes, of up to 64 KiB, are under way at once. */
const writesInFlight = 32
const writeBytes = 64 * 1024

/** Hands what a person types to `write`, in order. `settled` waits until all of it has been written. */
export const makeTypist = Effect.fnUntraced(function* (write: (data: Uint8Array) => Effect.Effect<void>) {
  const writes = yield* FiberSet.make()
  const fork = yield* FiberSet.runtime(writes)()
  const typed: Array<Uint8Array> = []
  let inFlight = 0
  const pump = () => {
    while (typed.length > 0 && inFlight < writesInFlight) {
      let bytes = 0
      const count = typed.findIndex((piece, index) => (bytes += piece.length) > writeBytes && index > 0)
      const data = Buffer.concat(typed.splice(0, count < 0 ? typed.length : count))
      inFlight++
      fork(Effect.map(write(data), () => (inFlight--, pump())))
    }
  }
  const type = (data: Uint8Array): void => {
    for (let at = 0; at < data.length; at += writeBytes) typed.push(data.subarray(at, at + writeBytes))
    pump()
  }
  return { type, settled: FiberSet.awaitEmpty(writes) }
})
