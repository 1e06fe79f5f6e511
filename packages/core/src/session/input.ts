import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { InputQueueFull, InvalidRequest, type SessionExited } from "../domain/errors.ts"
import type { KeysRequest, SendRequest, WriteRequest } from "../domain/requests.ts"
import { encodeKey, encodePaste, keyNames } from "../terminal/keys.ts"
import { didYouMean } from "../text/nearest.ts"
import type { SessionState } from "./state.ts"

/** How much input may wait for a program that is not reading. */
export const inputQueueBytes = 4 * 1024 * 1024

/** Programs take an Enter that follows text within about 120 ms for part of a paste. */
const enterDelay = "200 millis"

type TypingError = SessionExited | InputQueueFull

/** Everything that types into a session. */
export const makeInput = (state: SessionState, onTyped: () => void) => {
  // A `send` with Enter is two writes, and another's must not come between them.
  const turn = Semaphore.makeUnsafe(1)
  let mark = 0

  const type = (text: Uint8Array | string, limit = inputQueueBytes): Effect.Effect<void, TypingError> =>
    Effect.flatMap(state.running, (pty) => {
      const data = typeof text === "string" ? Buffer.from(text) : text
      if (pty.pendingInput() + data.length > limit) {
        const why = data.length > limit ? "that is too much input at once" : "the program is not reading its input"
        const message = `cannot type into "${state.info.name}": ${why} (at most 4 MiB may wait)`
        return Effect.fail(new InputQueueFull({ id: state.info.id, message }))
      }
      state.onInput()
      pty.write(data)
      onTyped()
      return Effect.void
    })

  const drained = (below: number) => state.until(() => (state.pty?.pendingInput() ?? 0) <= below)

  const encodeKeys = (keys: ReadonlyArray<string>): Effect.Effect<string, InvalidRequest> =>
    Effect.suspend(() => {
      const modes = state.screen.modes()
      const unknown = keys.find((key) => encodeKey(key, modes) === undefined)
      if (unknown === undefined) return Effect.succeed(keys.map((key) => encodeKey(key, modes)).join(""))
      return Effect.fail(new InvalidRequest({ message: `unknown key "${unknown}"${didYouMean(unknown, keyNames)}` }))
    })

  return {
    /** The offset of the output at the last `send` or `keys`. */
    mark: () => Math.max(mark, state.runStart),

    write: ({ data, wait }: WriteRequest) =>
      wait
        ? // It is queued at once, which keeps the order, and it is the reply that waits.
          Effect.andThen(type(data, 2 * inputQueueBytes), Effect.asVoid(drained(inputQueueBytes)))
        : type(data),

    send: ({ text, enter, paste }: SendRequest): Effect.Effect<void, TypingError> =>
      turn.withPermit(
        Effect.gen(function* () {
          const before = state.ring.end
          yield* type(paste ? encodePaste(text, state.screen.modes()) : text)
          mark = before
          if (!enter) return
          if (text !== "") yield* Effect.sleep(enterDelay)
          yield* type("\r")
        }),
      ),

    keys: ({ keys }: Pick<KeysRequest, "keys">): Effect.Effect<void, TypingError | InvalidRequest> =>
      turn.withPermit(
        Effect.gen(function* () {
          const before = state.ring.end
          yield* type(yield* encodeKeys(keys))
          mark = before
        }),
      ),
  }
}

export type Input = ReturnType<typeof makeInput>
