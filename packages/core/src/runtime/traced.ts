import * as Effect from "effect/Effect"

const annotate = (key: string, value: unknown) =>
  typeof value === "string" || typeof value === "number" ? Effect.annotateCurrentSpan(key, value) : Effect.void

/**
 * Runs each call of a service's method in a span. The span has the session or the stack that the call is about, and the
 * command and exit code where the request or the result has them. It has no arguments and no input, which may be secret.
 */
export const traced = <Args extends ReadonlyArray<unknown>, A, E, R>(
  name: string,
  method: (...args: Args) => Effect.Effect<A, E, R>,
): ((...args: Args) => Effect.Effect<A, E, R>) =>
  Effect.fn(name, { captureStackTrace: false })(function* (...args: Args) {
    const { id, name, stack, command } = Object(args[0])
    yield* annotate("target", id ?? name ?? stack?.name ?? stack)
    yield* annotate("command", command)
    const result = yield* method(...args)
    yield* annotate("command", Object(result).command)
    yield* annotate("exitCode", Object(result).exitCode)
    return result
  })
