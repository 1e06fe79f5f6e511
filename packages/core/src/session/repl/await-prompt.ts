// Output can look like a prompt, so text alone never ends a turn. The REPL must also be seen to read:
// - A line editor is probed. It is typed a blank and Ctrl-H, and must show the blank and take it back.
// - Without an editor, the terminal collects the line, and the kernel knows whether a program waits for one.
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { makeLineReader } from "../../terminal/lines/line-reader.ts"
import type { Actor } from "../actor/actor.ts"
import { exitedError } from "../actor/admission.ts"
import type { Input } from "../input.ts"
import type { Answer } from "./answer.ts"
import type { PromptKind, Prompts } from "./prompts.ts"

/** How a REPL reads its input. */
type Reading = "editor" | "lines"

/** A prompt at which the REPL is reading. `reading` is unknown if only quiet has shown that. */
export interface Rest {
  readonly kind: PromptKind
  readonly reading: Reading | undefined
}

export interface Expectation {
  readonly prompts: Prompts
  /** How the REPL read at its last prompt. A program that it runs, and that reads in the other way, is not the REPL. */
  readonly reading: Reading | undefined
  readonly quiet: Duration.Input | undefined
}

/** A read follows its prompt by microseconds, and raises no event. So it is polled for, often at first. */
const pollMs = [0, 0, 1, 2, 5, 10, 20, 50]

/** How often a prompt with late output behind it is probed. More output can spoil a probe. */
const maxBuriedProbes = 3

const afterFailedProbeMs = 20

/** Sequences that set colours or modes, which an editor may print before it answers a key. */
const settings = /\x1b\[(?:[\d;:]*m|\?[\d;]*[hl])/g
const unfinishedSequence = /^(?:\x1b(?:\[[\d;:?]*)?|\r)?$/
const stepsBack = /^(?:\x08|\x1b\[\d*D)/
/** Node draws all the lines of an unfinished statement again. */
const movesUp = /^\x1b\[\d*A/
const redraws = /^(?:\r(?!\n)|\x1b\[\d*G)/

/** Waits for a prompt at which the REPL reads. It fails if the program ends first. */
export const awaitPrompt = Effect.fnUntraced(function* (
  actor: Actor,
  input: Input,
  answer: Answer,
  { prompts, reading: expected, quiet }: Expectation,
) {
  const { view } = actor
  const { id, run } = view.info
  const { run: current } = view
  const type = (data: string) => input.write({ id, data, run })
  const moreOutput = Effect.flatMap(
    view.until(() => answer.hasMore() || current.exit !== undefined || view.removed),
    () => (answer.hasMore() ? Effect.void : Effect.fail(view.removed ?? exitedError(current.exit?.info ?? view.info))),
  )

  /** Reads an editor's answer to Ctrl-H: a step back, or its line drawn again. Other output is added to the answer. */
  const readErasure = Effect.fnUntraced(function* (kind: PromptKind | undefined) {
    const redrawn = makeLineReader()
    let data = Buffer.alloc(0)
    for (;;) {
      yield* Effect.onError(moreOutput, () => Effect.sync(() => answer.add(data)))
      const more = answer.take()
      data = Buffer.concat([data, more])
      const shown = data.toString("latin1").replace(settings, "")
      const isOneLine = redrawn.push(more).length === 0
      const isInLine = (isOneLine && redraws.test(shown)) || movesUp.test(shown)
      const at = prompts.kindOf(redrawn.beforeCursor())
      const isRedrawn = at !== undefined && at === (kind ?? at)
      if (stepsBack.test(shown) || (isInLine && isRedrawn)) return "erased"
      // Another prompt, and no line above it, shows that the blank was that prompt's own: `> ` also reads as `>` and a blank.
      const isAnotherPrompt = at !== undefined && !movesUp.test(shown)
      if ((isInLine && !isAnotherPrompt) || unfinishedSequence.test(shown)) continue
      answer.add(data)
      return shown.includes("^H") ? "echoed" : "unclear"
    }
  })

  /**
   * Reads until the blank shows behind a prompt, or on a line of its own below a prompt, and gives that prompt. It gives
   * nothing if other output has run into the blank. `start` is where the cursor stood when the blank was typed.
   */
  const echoOfBlank = Effect.fnUntraced(function* (start: string) {
    for (;;) {
      yield* moreOutput
      const lines = answer.add(answer.take())
      // The rest of a prompt's sequences may come late, and the prompt's own last blank is not the echo.
      if (answer.position() === start) continue
      const line = answer.beforeCursor()
      const kind = line.endsWith(" ") ? prompts.kindOf(line.slice(0, -1)) : undefined
      if (kind) return kind
      if (line === " " && answer.buriedPrompts() > 0) return "main"
      const isOverrun = (each: string) => each.startsWith(" ") || (prompts.opensAny([each]) && each.includes("  "))
      if ([...lines, line].some(isOverrun)) return undefined
    }
  })

  const probe = Effect.gen(function* () {
    const start = answer.position()
    const kind = yield* Effect.acquireUseRelease(
      type(" "),
      () => echoOfBlank(start),
      () => Effect.ignore(type("\b")),
    )
    const erasure = yield* readErasure(kind)
    if (erasure !== "echoed") return erasure === "erased" ? kind : undefined
    // Behind ssh, a busy REPL's own terminal has echoed the keys, and would hand them to whatever reads next.
    yield* type("\x7f\x7f")
    return "refuted"
  })

  const isAwaitingLine = Effect.gen(function* () {
    const terminal = yield* input.terminal
    if (actor.pendingInput() > 0 || (yield* terminal.hasUnreadInput) || !terminal.isAwaitingLine()) return false
    yield* actor.catchUp
    return !answer.hasMore()
  })

  let [polls, buriedPrompts, buriedProbes] = [0, 0, 0]
  /** Where the cursor stood at text that has turned out to be no prompt. */
  let refuted: string | undefined
  for (;;) {
    if (answer.hasMore()) polls = 0
    answer.add(answer.take())
    if (answer.buriedPrompts() > buriedPrompts)
      [buriedPrompts, buriedProbes] = [answer.buriedPrompts(), maxBuriedProbes]
    const position = answer.position()
    const kind = position === refuted ? undefined : answer.prompt()
    const terminal = actor.terminal()
    if (!terminal || view.info.run !== run || !(kind || (buriedProbes > 0 && quiet === undefined))) {
      yield* moreOutput
      continue
    }
    if (kind && quiet !== undefined) {
      yield* Effect.andThen(Effect.timeoutOption(moreOutput, quiet), actor.catchUp)
      if (!answer.hasMore()) return { kind, reading: undefined } satisfies Rest
      continue
    }
    const { canonical, echo } = yield* terminal.lineMode
    if (canonical && expected !== "editor") {
      if (kind && (yield* isAwaitingLine)) return { kind, reading: "lines" } satisfies Rest
    } else if (!canonical && !echo && expected !== "lines" && !answer.hasMore()) {
      buriedProbes--
      const found = yield* probe
      if (found === "refuted") [refuted, buriedProbes] = [position, 0]
      else if (found) return { kind: found, reading: "editor" } satisfies Rest
      yield* Effect.sleep(afterFailedProbeMs)
      continue
    }
    const delay = pollMs[Math.min(polls++, pollMs.length - 1)] ?? 0
    yield* delay === 0 ? Effect.yieldNow : Effect.timeoutOption(moreOutput, delay)
  }
})
