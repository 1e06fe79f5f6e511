import { Sessions } from "@ptyard/core"
import { Effect, ManagedRuntime } from "effect"
import { afterAll } from "vitest"

const removeAll = Sessions.use((sessions) =>
  Effect.flatMap(sessions.list(), (all) =>
    Effect.forEach(all, ({ id }) => sessions.remove({ id, signal: "SIGKILL" }), { concurrency: "unbounded" }),
  ),
)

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
