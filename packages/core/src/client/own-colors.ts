// Asks this process's terminal for its colours. The answers arrive on stdin, mixed with the keys.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type { TerminalColors } from "../domain/basics.ts"
import { listen } from "./own-terminal.ts"

/**
 * Asks for both colours, and then for the device attributes. Not every terminal reports its colours, but all report
 * their attributes, so that answer shows that no other is on its way.
 */
const query = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\\x1b[c"

const timeoutsMs = {
  /** For any answer at all. Whatever is silent for longer is not a terminal, but a script that imitates one. */
  attributes: 4000,
  /**
   * For colours after the attributes: a multiplexer may report the attributes itself, and pass the other queries on.
   */
  colors: 2000,
  /** For the answers when leaving. This wait holds up the person's shell. */
  leaving: 2000,
}

const colorAnswer =
  /\x1b\](1[01]);(?:rgba?:([\da-f]{1,4}(?:\/[\da-f]{1,4}){2})[/\da-f]*|[^\x07\x1b]{0,40})(?:\x07|\x1b\\)/gi
const attributesAnswer = /\x1b\[\?[\d;]*c/
const halfAnswer = /\x1b(?:\](?:1(?:[01](?:;[\w:/]{0,40}\x1b?)?)?)?|\[(?:\?[\d;]{0,80})?)$/

/** Reads the answers of a terminal that is being asked. */
export const makeColorReader = () => {
  const askedAt = performance.now()
  const isWithin = (millis: number) => performance.now() < askedAt + millis
  const colors = Deferred.makeUnsafe<TerminalColors>()
  const attributes = Deferred.makeUnsafe<void>()
  const answers = new Map<string, string | undefined>()
  let known: TerminalColors | undefined
  let held = ""

  const hasAttributes = () => Deferred.isDoneUnsafe(attributes)
  const isWaiting = () =>
    hasAttributes() ? answers.size < 2 && isWithin(timeoutsMs.colors) : isWithin(timeoutsMs.attributes)

  const takeColorAnswer = (_: string, code: string, channels: string | undefined) => {
    answers.set(code, channels && `rgb:${channels}`)
    const [foreground, background] = [answers.get("10"), answers.get("11")]
    if (foreground && background) {
      known = { foreground, background }
      Deferred.doneUnsafe(colors, Effect.succeed(known))
    }
    return ""
  }
  const takeAttributesAnswer = () => {
    Deferred.doneUnsafe(attributes, Effect.void)
    return ""
  }

  /** The start of an answer at the end of some input. A lone Escape is a key, unless it comes between two answers. */
  const unfinishedIn = (keys: string) =>
    halfAnswer.exec(keys)?.[0] ?? (keys.endsWith("\x1b") && answers.size > 0 && !hasAttributes() ? "\x1b" : "")

  return {
    /** While an answer may still come, all input must go through `keysIn`. */
    isWaiting,
    colors: () => known,
    awaitColors: Deferred.await(colors),
    hasLastAnswer: hasAttributes,
    awaitLastAnswer: Deferred.await(attributes),
    /** The input without the answers, even if they are late. */
    keysIn: (data: Uint8Array): Uint8Array => {
      if (answers.size === 2 && hasAttributes() && held === "") return data
      const input = (held + Buffer.from(data).toString("latin1")).replace(colorAnswer, takeColorAnswer)
      const keys = hasAttributes() ? input : input.replace(attributesAnswer, takeAttributesAnswer)
      held = isWaiting() ? unfinishedIn(keys) : ""
      return Buffer.from(keys.slice(0, keys.length - held.length), "latin1")
    },
  }
}

export type ColorReader = ReturnType<typeof makeColorReader>

const readLastAnswers = Effect.fnUntraced(function* (reader: ColorReader) {
  const { stdin } = process
  if (!reader.isWaiting() || reader.hasLastAnswer() || !stdin.readable) return
  if (stdin.listenerCount("data") === 0) yield* listen(stdin, "data", reader.keysIn)
  stdin.ref().resume()
  yield* Effect.timeoutOption(reader.awaitLastAnswer, timeoutsMs.leaving)
  stdin.pause()
}, Effect.scoped)

/**
 * Sends the colour query. The terminal must be in raw mode, and every listener on stdin must read through `reader`.
 * When the scope closes, it waits for answers that are on their way, which would otherwise be typed into the shell.
 */
export const askColors = (reader: ColorReader) =>
  Effect.acquireRelease(
    Effect.sync(() => process.stdout.write(query)),
    () => readLastAnswers(reader),
  )
