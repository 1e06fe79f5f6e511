import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import { InputQueueFull, InvalidRequest, type SessionExited } from "../domain/errors.ts"
import type { KeysRequest, SendRequest, WriteRequest } from "../domain/requests.ts"
import type { Pty } from "../pty/pty.ts"
import { encodeKey, encodePaste, keyNames } from "../terminal/input/keys.ts"
import { didYouMean } from "../text/nearest.ts"
import { makeMark, type Mark, remember } from "../wait/echo/mark.ts"
import type { SessionState } from "./state.ts"

/** How much input may wait for a program that is not reading. */
const inputQueueBytes = 4 * 1024 * 1024

/** Programs take an Enter that they read within about 120 ms of text for part of a paste. */
const keyGapMs = 160

/** How long a key is kept back from a program that does not read what came before it. */
const readPatience = "10 seconds"

const untilRead = Schedule.min([Schedule.exponential(5), Schedule.spaced(100)])

type TypingError = SessionExited | InputQueueFull

/** Everything that types into a session. */
export const makeInput = (state: SessionState, onTyped: (data: Uint8Array) => void) => {
  // A `send` with Enter is two writes, and another's must not come between them.
  const turn = Semaphore.makeUnsafe(1)
  let marks: ReadonlyArray<Mark> = []
  let markedRun = 0
  const currentMarks = () => (markedRun === state.info.run ? marks : [])
  /** The last thing typed was text that no Enter has followed. */
  let unsubmitted = false

  const put = (pty: Pty, data: Uint8Array) => {
    state.onInput()
    pty.write(data)
    onTyped(data)
  }

  const type = (text: Uint8Array | string, limit = inputQueueBytes): Effect.Effect<void, TypingError> =>
    Effect.flatMap(state.running, (pty) => {
      const data = typeof text === "string" ? Buffer.from(text) : text
      if (pty.pendingInput() + data.length > limit) {
        const why = data.length > limit ? "that is too much input at once" : "the program is not reading its input"
        const message = `cannot type into "${state.info.name}": ${why} (at most 4 MiB may wait)`
        return Effect.fail(new InputQueueFull({ id: state.info.id, message }))
      }
      put(pty, data)
      return Effect.void
    })

  const drained = (below: number) => state.until(() => (state.pty?.pendingInput() ?? 0) <= below)

  const encodeKeys = (keys: ReadonlyArray<string>): Effect.Effect<Array<string>, InvalidRequest> =>
    Effect.suspend(() => {
      const modes = state.screen.modes()
      const unknown = keys.find((key) => encodeKey(key, modes) === undefined)
      if (unknown === undefined) return Effect.succeed(keys.map((key) => encodeKey(key, modes) ?? ""))
      return Effect.fail(new InvalidRequest({ message: `unknown key "${unknown}"${didYouMean(unknown, keyNames)}` }))
    })

  /** Types `text`, and makes this the point that waits start from. `later` is what the same call goes on to type. */
  const typeMarked = Effect.fnUntraced(function* (text: string, later = "") {
    const pty = yield* state.running
    const mode = /[^\r\n]/.test(text + later) ? yield* pty.lineMode : { echo: true, canonical: true }
    const { screen, ring, info } = state
    const picture = { cols: info.cols, lines: screen.lines(), cursor: screen.cursor() }
    const { bracketedPaste, alternateScreen } = screen.modes()
    const editor = bracketedPaste && !alternateScreen && picture.cursor.visible
    const mark = makeMark(ring.end, picture, text + later, { ...mode, editor })
    const earlier = currentMarks()
    // Before the write, which wakes those who wait.
    marks = remember(earlier, mark)
    markedRun = info.run
    yield* Effect.tapError(type(text), () => Effect.sync(() => (marks = earlier)))
    if (text !== "") unsubmitted = !/[\r\n]$/.test(text)
  })

  /** A program that takes whole lines reads nothing before the Enter, and cannot tell when the rest was typed. */
  const isBehind = (pty: Pty) =>
    Effect.gen(function* () {
      const unread = pty.pendingInput() > 0 || (yield* pty.hasUnreadInput)
      return unread && !(yield* pty.lineMode).canonical
    })

  /** Waits until the program has read all input and a moment has passed, so that the next key stands alone. */
  const pause = Effect.gen(function* () {
    const pty = yield* state.running
    const before = state.ring.end
    do {
      yield* Effect.repeat(isBehind(pty), { while: (behind) => behind, schedule: untilRead })
      // Its echo shows that it has not only read the text but handled it.
      yield* Effect.timeoutOption(
        state.until(() => state.ring.end > before),
        keyGapMs / 4,
      )
      yield* Effect.sleep(keyGapMs)
      // A program that has only now left line mode finds the text waiting.
    } while (yield* isBehind(pty))
  }).pipe(Effect.timeoutOption(readPatience))

  const enterKey = () => encodeKey("Enter", state.screen.modes()) ?? "\r"

  return {
    /** The `send` and `keys` of this run that are remembered, oldest first. */
    marks: currentMarks,

    /** Keys from an attached terminal; between two runs they go nowhere. After false, await `room` before more. */
    press: (data: Uint8Array): boolean => {
      if (state.pty) put(state.pty, data)
      return (state.pty?.pendingInput() ?? 0) <= inputQueueBytes
    },
    room: drained(inputQueueBytes),

    write: ({ data, wait }: WriteRequest) =>
      wait
        ? // It is queued at once, which keeps the order, and it is the reply that waits.
          Effect.andThen(type(data, 2 * inputQueueBytes), Effect.asVoid(drained(inputQueueBytes)))
        : type(data),

    send: ({ text, enter, paste }: SendRequest): Effect.Effect<void, TypingError> =>
      turn.withPermit(
        Effect.gen(function* () {
          const { run } = state.info
          yield* typeMarked(paste ? encodePaste(text, state.screen.modes()) : text, enter ? "\r" : "")
          if (!enter) return
          if (text !== "" || unsubmitted) yield* Effect.ignore(pause)
          // A program that took one key and ended has had its answer.
          if (state.pty && state.info.run === run) yield* type(enterKey())
          unsubmitted = false
        }),
      ),

    keys: ({ keys }: Pick<KeysRequest, "keys">): Effect.Effect<void, TypingError | InvalidRequest> =>
      turn.withPermit(
        Effect.gen(function* () {
          const codes = yield* encodeKeys(keys)
          const enter = enterKey()
          // Read together with its neighbour, Enter would be part of a paste, and Escape would be Alt.
          const starts = codes.flatMap((code, at) =>
            at === 0 || (code === enter && codes[at - 1] !== enter) || codes[at - 1] === "\x1b" ? [at] : [],
          )
          const groups = starts.map((start, index) => codes.slice(start, starts[index + 1]).join(""))
          if (codes[0] === enter && unsubmitted) yield* pause
          yield* typeMarked(groups.shift() ?? "", groups.join(""))
          for (const group of groups) yield* Effect.andThen(pause, type(group))
          unsubmitted = codes.at(-1) !== enter
        }),
      ),
  }
}

export type Input = ReturnType<typeof makeInput>
