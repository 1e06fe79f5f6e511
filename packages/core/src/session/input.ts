import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import { InputQueueFull, InvalidRequest, SessionExited } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { KeysRequest, SendRequest, WriteRequest } from "../domain/requests.ts"
import type { InputError } from "../domain/sessions.ts"
import { encodeKey, encodePaste, keyNames } from "../terminal/input/keys.ts"
import { didYouMean } from "../text/nearest.ts"
import { makeMark, type Mark, remember } from "../wait/echo/index.ts"
import type { Actor } from "./actor/actor.ts"

/** How much input may wait for a program that is not reading. */
const inputQueueBytes = 4 * 1024 * 1024

/** Programs take an Enter that they read within about 120 ms of text for part of a paste. */
const keyGapMs = 160

/** How long a key is kept back from a program that does not read what came before it. */
const readPatience = "10 seconds"

const untilRead = Schedule.min([Schedule.exponential(5), Schedule.spaced(100)])

export const exitedError = ({ id, name, status, exitCode }: Info): SessionExited => {
  const what = status === "pending" ? "has not started yet" : `has exited with code ${exitCode}`
  return new SessionExited({ id, message: `session "${name}" ${what}` })
}

/** Everything that types into a session. It decides what to type and when; the actor does the typing. */
export const makeInput = (actor: Actor) => {
  const { view } = actor
  // A `send` with Enter is two writes, and another's must not come between them.
  const turn = Semaphore.makeUnsafe(1)
  let marks: ReadonlyArray<Mark> = []
  let markedRun = 0
  const currentMarks = () => (markedRun === view.info.run ? marks : [])
  /** The last thing typed was text that no Enter has followed. */
  let unsubmitted = false

  const terminal = Effect.suspend(() => {
    const current = actor.terminal()
    return current ? Effect.succeed(current) : Effect.fail(exitedError(view.info))
  })

  const type = (text: Uint8Array | string, limit = inputQueueBytes) =>
    Effect.suspend((): Effect.Effect<void, InputError> => {
      const { id, name } = view.info
      const data = typeof text === "string" ? Buffer.from(text) : text
      if (!actor.terminal()) return Effect.fail(exitedError(view.info))
      if (actor.pendingInput() + data.length <= limit) return actor.type(data)
      const why = data.length > limit ? "that is too much input at once" : "the program is not reading its input"
      const message = `cannot type into "${name}": ${why} (at most 4 MiB may wait)`
      return Effect.fail(new InputQueueFull({ id, message }))
    })

  const hasRoom = () => actor.pendingInput() <= inputQueueBytes
  const room = Effect.asVoid(view.until(() => view.removed || hasRoom()))

  const encodeKeys = (keys: ReadonlyArray<string>): Effect.Effect<Array<string>, InvalidRequest> =>
    Effect.suspend(() => {
      const modes = view.screen.modes()
      const unknown = keys.find((key) => encodeKey(key, modes) === undefined)
      if (unknown === undefined) return Effect.succeed(keys.map((key) => encodeKey(key, modes) ?? ""))
      return Effect.fail(new InvalidRequest({ message: `unknown key "${unknown}"${didYouMean(unknown, keyNames)}` }))
    })

  /** Types `text`, and makes this the point that waits start from. `later` is what the same call goes on to type. */
  const typeMarked = (text: string, later = "") =>
    Effect.gen(function* () {
      const { lineMode } = yield* terminal
      const mode = /[^\r\n]/.test(text + later) ? yield* lineMode : { echo: true, canonical: true }
      // What the program has printed already is not its answer to this.
      yield* actor.ask<void>((reply) => ({ _tag: "Poll", reply }))
      const { screen, buffer, info } = view
      const picture = { cols: info.cols, lines: screen.lines(), cursor: screen.cursor() }
      const { bracketedPaste, alternateScreen } = screen.modes()
      const editor = bracketedPaste && !alternateScreen && picture.cursor.visible
      const mark = makeMark(buffer.end, picture, text + later, { ...mode, editor })
      const earlier = currentMarks()
      // Before the write, so that a wait knows of the input before it sees the echo.
      marks = remember(earlier, mark)
      markedRun = info.run
      yield* Effect.tapError(type(text), () => Effect.sync(() => (marks = earlier)))
      if (text !== "") unsubmitted = !/[\r\n]$/.test(text)
    })

  /** A program that takes whole lines reads nothing before the Enter, and cannot tell when the rest was typed. */
  const isBehind = Effect.gen(function* () {
    const { hasUnreadInput, lineMode } = yield* terminal
    return (actor.pendingInput() > 0 || (yield* hasUnreadInput)) && !(yield* lineMode).canonical
  })

  /** Waits until the program has read all input and a moment has passed, so that the next key stands alone. */
  const pause = Effect.gen(function* () {
    const before = view.buffer.end
    do {
      yield* Effect.repeat(isBehind, { while: (behind) => behind, schedule: untilRead })
      // Its echo shows that it has not only read the text but handled it.
      yield* Effect.timeoutOption(
        view.until(() => view.buffer.end > before),
        keyGapMs / 4,
      )
      yield* Effect.sleep(keyGapMs)
      // A program that has only now left line mode finds the text waiting.
    } while (yield* isBehind)
  }).pipe(Effect.timeoutOption(readPatience))

  const enterKey = () => encodeKey("Enter", view.screen.modes()) ?? "\r"

  return {
    /** The `send` and `keys` of this run that are remembered, oldest first. */
    marks: currentMarks,

    /** The current run's terminal, or the error for a session that has none. */
    terminal,

    /** Keys from an attached terminal; between two runs they go nowhere. After false, await `room` before more. */
    press: (data: Uint8Array): boolean => (actor.press(data), hasRoom()),
    room,
    encodeKeys,

    // With `wait`, the input is queued at once, which keeps the order, and it is the reply that waits.
    write: ({ data, wait }: WriteRequest) =>
      wait ? Effect.andThen(type(data, 2 * inputQueueBytes), room) : type(data),

    send: ({ text, enter, paste }: SendRequest): Effect.Effect<void, InputError> =>
      turn.withPermit(
        Effect.gen(function* () {
          const { run } = view.info
          yield* typeMarked(paste ? encodePaste(text, view.screen.modes()) : text, enter ? "\r" : "")
          if (!enter) return
          if (text !== "" || unsubmitted) yield* Effect.ignore(pause)
          // A program that took one key and ended has had its answer.
          if (actor.terminal() && view.info.run === run) yield* type(enterKey())
          unsubmitted = false
        }),
      ),

    keys: ({ keys }: Pick<KeysRequest, "keys">): Effect.Effect<void, InputError> =>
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
