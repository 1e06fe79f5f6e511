import { Effect, ManagedRuntime } from "effect"
import { afterAll } from "vitest"

/** Like `runOn`, but the tests of one `describe` share the layer, and so its daemon. */
export const shareLayer = (layer) => {
  const runtime = ManagedRuntime.make(layer)
  afterAll(() => runtime.dispose())
  return (body) => runtime.runPromise(Effect.scoped(Effect.gen(body)))
}
