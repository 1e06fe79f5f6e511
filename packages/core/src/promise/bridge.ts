// Turns effects into promises and streams into async iterators, with errors that point at the caller's line.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Stream from "effect/Stream"
import * as Struct from "effect/Struct"
import { ExecFailed, Unreachable, WaitFailed } from "../domain/errors.ts"
import { framed } from "./framed.ts"

/** Aborting ends the call, which then rejects with the signal's reason. */
export interface Abortable {
  readonly signal?: AbortSignal | undefined
}

/** The frames of the stack from the caller of `method` outwards. They are formatted only if they are needed. */
const callerOf = (method: (...args: never) => unknown) => {
  const site: { stack?: string } = {}
  Error.captureStackTrace(site, method)
  return () => site.stack?.replace(/^.*/, "") ?? ""
}

/**
 * Gives an error the caller's stack frames, and adds its screen to its message. A test runner shows an error's message
 * and stack, and none of its other fields.
 */
const withCallerStack = (frames: string, error: unknown) => {
  if (!(error instanceof Error && "_tag" in error)) return error
  if (error instanceof WaitFailed || error instanceof ExecFailed)
    Object.assign(error, { message: `${error.message}\n${framed(error.screen)}` })
  return Object.assign(error, { stack: `${error.name}: ${error.message}${frames}` })
}

const signalIn = (args: ReadonlyArray<unknown>): AbortSignal | undefined =>
  args.map((arg) => Object(arg).signal).findLast((signal) => signal instanceof AbortSignal)

const failsAt = (signal: AbortSignal | undefined) =>
  Effect.callback<never, unknown>((resume, done) => {
    const fail = () => resume(Effect.fail(signal?.reason))
    if (signal?.aborted) fail()
    signal?.addEventListener("abort", fail, { signal: done })
  })

/** A function that returns a promise. An `AbortSignal` among its options interrupts the effect. */
export const promised = <Args extends ReadonlyArray<unknown>, A>(
  make: (...args: Args) => Effect.Effect<A, unknown>,
) => {
  const method = async (...args: Args): Promise<A> => {
    const [frames, signal] = [callerOf(method), signalIn(args)]
    signal?.throwIfAborted()
    const exit = await Effect.runPromiseExit(make(...args), { signal })
    if (Exit.isSuccess(exit)) return exit.value
    if (!Cause.hasInterruptsOnly(exit.cause)) throw withCallerStack(frames(), Cause.squash(exit.cause))
    signal?.throwIfAborted()
    throw withCallerStack(frames(), new Unreachable({ message: "it was closed during the call" }))
  }
  return method
}

/** Like `promised`, but turns a stream into an async iterable. Leaving the loop ends the stream. */
export const iterated = <Args extends Array<unknown>, A>(make: (...args: Args) => Stream.Stream<A, unknown>) => {
  const method = (...args: Args): AsyncIterable<A> => {
    const [frames, signal] = [callerOf(method), signalIn(args)]
    const stream = Stream.mapError(make(...args), (error) => withCallerStack(frames(), error))
    return Stream.toAsyncIterable(signal ? Stream.interruptWhen(stream, failsAt(signal)) : stream)
  }
  return method
}

/** The options without their `AbortSignal`. */
export const withoutSignal = <A extends Abortable>(options: A): Omit<A, "signal"> => Struct.omit(options, ["signal"])
