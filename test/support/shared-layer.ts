import { Effect, ManagedRuntime } from "effect"
import { afterAll } from "vitest"
import { removeAll } from "./layers.ts"

/**
 * Like `runOn`, but the tests of one `describe` share the layer, and so its daemon. Unless they run `concurrently`,
 * each finds it without sessions.
 */
export const shareLayer = (layer, { concurrently = false } = {}) => {
  const runtime = ManagedRuntime.make(layer)
  afterAll(() => runtime.dispose())
  const cleanUp = concurrently ? Effect.void : Effect.orDie(removeAll)
  return (body) => runtime.runPromise(Effect.ensuring(Effect.scoped(Effect.gen(body)), cleanUp))
}
