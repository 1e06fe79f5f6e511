import * as Effect from "effect/Effect"

/** Runs each call of a service's method in a span, which names the session or the stack that the call is about. */
export const traced = <Args extends ReadonlyArray<unknown>, A, E, R>(
  name: string,
  method: (...args: Args) => Effect.Effect<A, E, R>,
): ((...args: Args) => Effect.Effect<A, E, R>) =>
  Effect.fn(name, { captureStackTrace: false })(function* (...args: Args) {
    const { id, name, stack } = Object(args[0])
    const target = id ?? name ?? stack?.name ?? stack
    if (typeof target === "string") yield* Effect.annotateCurrentSpan({ target })
    return yield* method(...args)
  })
