import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import { InputQueueFull, InvalidRequest } from "../domain/errors.ts"
import type { KeysRequest, SendRequest, WriteRequest } from "../domain/requests.ts"
import type { InputError, NumberedKeys, WriteKeys } from "../domain/sessions.ts"
import type { LineMode } from "../process/libc-terminal.ts"
import { isLineEditor } from "../process/shell.ts"
import { submitKey } from "../shell/keys.ts"
import { encodeKey, encodePaste, keyNames } from "../terminal/input/keys.ts"
import { didYouMean } from "../text/nearest.ts"
import { makeInputRecord, type InputRecord, rememberInput } from "../wait/echo/index.ts"
import type { Actor } from "./actor/actor.ts"
import { exitedError, restartedError } from "./actor/admission.ts"
import type { Input as InputMessage } from "./actor/messages.ts"

/** How much input may wait for a program that is not reading. */
const inputQueueBytes = 4 * 1024 * 1024

/** Some programs take an Enter that they read within about 120 ms of text for part of a paste. */
const keyGapMs = 160

/** How long a key is kept back from a program that does not read what came before it. */
const readPatience = "10 seconds"

const untilRead = Schedule.min([Schedule.exponential(5), Schedule.spaced(100)])

type TypeOptions = Pick<InputMessage, "origin" | "isLineMode" | "longestLine"> & { readonly run?: number | undefined }

/** Everything that types into a session. It decides what to type and when; the actor does the typing. */
export const makeInput = (actor: Actor) => {
  const { view } = actor
  // A `send` with Enter is two writes, and no other caller's input may come between them.
  const mutex = Semaphore.makeUnsafe(1)
  let sentInputs: ReadonlyArray<InputRecord> = actor.handover.sentInputs
  let sentInputsRun = view.info.run
  const currentSentInputs = () => (sentInputsRun === view.info.run ? sentInputs : [])
  /** The last thing typed was text that no Enter has followed, or is not known. */
  let unsubmitted = actor.wasAdopted

  const terminal = Effect.suspend(() => {
    const current = actor.terminal()
    return current ? Effect.succeed(current) : Effect.fail(exitedError(view.info))
  })

  const queueFull = (length: number, limit: number) => {
    if (actor.pendingInput() + length <= limit) return undefined
    const { id, name } = view.info
    const why = length > limit ? "that is too much input at once" : "the program is not reading its input"
    return new InputQueueFull({ id, message: `cannot type into "${name}": ${why} (at most 4 MiB may wait)` })
  }

  /** Types into a run; by default, into the current run. */
  const type = (text: Uint8Array | string, options: TypeOptions = {}, limit = inputQueueBytes) =>
    Effect.suspend((): Effect.Effect<void, InputError> => {
      const data = typeof text === "string" ? Buffer.from(text) : text
      const refusal = actor.terminal() ? queueFull(data.length, limit) : exitedError(view.info)
      return refusal ? Effect.fail(refusal) : actor.type({ ...options, data, run: options.run ?? view.info.run })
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

  /** Remembers input as the point that waits start from. Call this before the write, since a wait may see the echo at once. */
  const rememberSent = (text: string, mode: LineMode) => {
    const { screen, buffer, info } = view
    const picture = { cols: info.cols, lines: screen.lines(), cursor: screen.cursor() }
    const { bracketedPaste, alternateScreen } = screen.modes()
    const editor = bracketedPaste && !alternateScreen && picture.cursor.visible
    sentInputs = rememberInput(currentSentInputs(), makeInputRecord(buffer.end, picture, text, { ...mode, editor }))
    sentInputsRun = info.run
    actor.handover.noteSentInputs(sentInputs)
  }

  /**
   * Types `text`, remembers it as the point that waits start from, and gives the number of the run that got it. `later` is
   * what the same call goes on to type.
   */
  const typeAndRemember = (text: string, later = "", longestLine?: number) =>
    Effect.gen(function* () {
      const { lineMode } = yield* terminal
      const mode = /[^\r\n]/.test(text + later) ? yield* lineMode : { echo: true, canonical: true }
      // What the program has printed already is not its answer to this input.
      yield* actor.catchUp
      const [earlier, { run }] = [currentSentInputs(), view.info]
      rememberSent(text + later, mode)
      const typing = type(text, { isLineMode: mode.canonical, longestLine })
      const forget = Effect.sync(() => {
        sentInputs = earlier
        actor.handover.noteSentInputs(sentInputs)
      })
      yield* Effect.tapError(typing, () => forget)
      if (text !== "") unsubmitted = !/[\r\n]$/.test(text)
      return run
    })

  /** Whether the program may take an Enter that comes with text for part of a paste, as coding agents do. */
  const mayTakeForPaste = Effect.gen(function* () {
    const { foreground, lineMode, isScripted } = yield* terminal
    if (isScripted || view.shell.prompt?.isEditing || (yield* lineMode).canonical) return false
    return !isLineEditor((yield* foreground)?.argv ?? [])
  })

  /**
   * Whether the program has input left to read. That does not count for a program that takes whole lines: it reads
   * nothing before the Enter, and cannot tell when the rest was typed.
   */
  const hasInputLeft = Effect.gen(function* () {
    const { hasUnreadInput, lineMode } = yield* terminal
    return (actor.pendingInput() > 0 || (yield* hasUnreadInput)) && !(yield* lineMode).canonical
  })

  /** Waits until the program has read all input and a moment has passed, so that the next key stands alone. */
  const pause = Effect.gen(function* () {
    if (actor.terminal()?.isScripted) return
    const before = view.buffer.end
    do {
      yield* Effect.repeat(hasInputLeft, { while: (behind) => behind, schedule: untilRead })
      // An echo shows that the program has not only read the text but handled it.
      yield* Effect.timeoutOption(
        view.until(() => view.buffer.end > before),
        keyGapMs / 4,
      )
      yield* Effect.sleep(keyGapMs)
      // A program that has only now left line mode finds the text waiting.
    } while (yield* hasInputLeft)
  }).pipe(Effect.timeoutOption(readPatience))

  const pauseBeforeEnter = Effect.flatMap(mayTakeForPaste, (may) => (may ? pause : Effect.void))

  const enterKey = () => encodeKey("Enter", view.screen.modes()) ?? "\r"

  return {
    /** The `send` and `keys` of this run that are remembered, oldest first. */
    sentInputs: currentSentInputs,

    /** The current run's terminal, or the error for a session that has none. */
    terminal,

    /** Keys from an attached terminal, with the least delay. While the queue is full, `fork` runs the wait for room. */
    press: (keys: NumberedKeys, done: Parameters<WriteKeys>[1], fork: (work: Effect.Effect<void>) => void): void => {
      const refusal = queueFull(keys.data.length, 2 * inputQueueBytes)
      if (refusal) return done(refusal)
      actor.press({
        ...keys,
        done: (error) => {
          if (error || hasRoom()) done(error)
          else fork(Effect.map(room, () => done()))
        },
      })
    },
    encodeKeys,

    /** For `exec`: types at once, as `send` does. `command` is what the keys make the shell run. */
    pressAndRemember: (keys: string, command?: string): void => {
      const isPlain = view.shell.prompt?.isEditing !== true
      rememberSent(keys.replace(submitKey, "\r"), { echo: isPlain, canonical: isPlain })
      unsubmitted = false
      // The lines of `exec` are short enough, or go to a line editor that has said that it is reading.
      actor.press({ data: Buffer.from(keys), run: view.info.run, command, isLineMode: false })
    },
    /** Types text and Enter together, for a program that is known to be reading a line. */
    submit: (text: string): Effect.Effect<void, InputError> =>
      mutex.withPermit(Effect.suspend(() => typeAndRemember(text + enterKey()))).pipe(Effect.asVoid),
    /**
     * Types a secret, within `exclusively`. Waits start from it, but it is remembered as a line that was read without echo,
     * of which no text is kept.
     */
    typeSecret: Effect.fnUntraced(function* (text: string, enter: boolean, { canonical }: LineMode) {
      const [{ run }, typedInto] = [view.info, view.run]
      yield* actor.catchUp
      rememberSent("", { echo: false, canonical: true })
      yield* type(text, { run, isLineMode: canonical })
      unsubmitted = !enter
      if (!enter) return
      // A program that took a PIN at its last digit and ended has had its answer.
      yield* Effect.catchTag(Effect.andThen(pauseBeforeEnter, type(enterKey(), { run })), "SessionExited", (error) =>
        Effect.flatMap(
          view.until(() => typedInto.exit ?? view.removed),
          () => (typedInto.exit?.info.endedBy === "program" ? Effect.void : Effect.fail(error)),
        ),
      )
    }),
    /** Waits until the program has read all input, and has had a moment to answer. */
    pause,
    /** Runs `work` while no `send` or `keys` is half done. */
    exclusively: mutex.withPermits(1),

    // With `wait`, the input is queued at once, which keeps the order, and it is the reply that waits.
    write: ({ data, wait, run, origin }: WriteRequest) =>
      wait ? Effect.andThen(type(data, { run, origin }, 2 * inputQueueBytes), room) : type(data, { run, origin }),

    send: ({ text, enter, paste, longestLine }: SendRequest): Effect.Effect<void, InputError> =>
      mutex.withPermit(
        Effect.gen(function* () {
          const typed = paste ? encodePaste(text, view.screen.modes()) : text
          if (!enter) return yield* Effect.asVoid(typeAndRemember(typed, "", longestLine))
          // After Escape, Enter would be Alt-Enter.
          if (!text.endsWith("\x1b") && !(yield* mayTakeForPaste)) {
            yield* typeAndRemember(typed + enterKey(), "", longestLine)
            unsubmitted = false
            return
          }
          const run = yield* typeAndRemember(typed, "\r", longestLine)
          const { run: typedInto } = view
          if (text !== "" || unsubmitted) yield* Effect.ignore(pause)
          // A program that took one key and ended has had its answer.
          if (typedInto.exit?.info.endedBy !== "program") yield* type(enterKey(), { run })
          unsubmitted = false
        }),
      ),

    keys: ({ keys }: Pick<KeysRequest, "keys">): Effect.Effect<void, InputError> =>
      mutex.withPermit(
        Effect.gen(function* () {
          const codes = yield* encodeKeys(keys)
          const enter = enterKey()
          // Read together with its neighbour, Enter would be part of a paste, and Escape would be Alt.
          const starts = codes.flatMap((code, at) =>
            at === 0 || (code === enter && codes[at - 1] !== enter) || codes[at - 1] === "\x1b" ? [at] : [],
          )
          const groups = starts.map((start, index) => codes.slice(start, starts[index + 1]).join(""))
          if (codes[0] === enter && unsubmitted) {
            const before = view.info.run
            yield* pauseBeforeEnter
            if (view.info.run !== before) return yield* restartedError(view.info)
          }
          const run = yield* typeAndRemember(groups.shift() ?? "", groups.join(""))
          for (const [at, group] of groups.entries()) {
            yield* codes[starts[at + 1]! - 1] === "\x1b" ? pause : pauseBeforeEnter
            yield* type(group, { run })
          }
          unsubmitted = codes.at(-1) !== enter
        }),
      ),
  }
}

export type Input = ReturnType<typeof makeInput>
