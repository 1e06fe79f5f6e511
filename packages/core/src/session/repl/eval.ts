// Gives text to a session's REPL, line by line, and leaves the REPL at its prompt whatever becomes of the call.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Semaphore from "effect/Semaphore"
import type { EvalResult } from "../../domain/command.ts"
import { InvalidRequest } from "../../domain/errors.ts"
import { describeExit } from "../../domain/info.ts"
import type { EvalRequest } from "../../domain/requests.ts"
import type { ExecError } from "../../domain/sessions.ts"
import { monotonicNow } from "../../runtime/monotonic.ts"
import { encodePaste } from "../../terminal/input/keys.ts"
import { textWidth } from "../../terminal/width.ts"
import { printable } from "../../text/printable.ts"
import { formatDuration } from "../../text/units.ts"
import { catchPatternErrors } from "../../wait/pattern-errors.ts"
import type { Actor } from "../actor/actor.ts"
import { execFailed } from "../exec/failure.ts"
import { normalizeCommand } from "../exec/typing.ts"
import type { Input } from "../input.ts"
import { acquirePermit } from "../lock.ts"
import { type Answer, echoEnds, followAnswer } from "./answer.ts"
import { awaitPrompt, type Expectation, type Rest } from "./await-prompt.ts"
import { makePrompts } from "./prompts.ts"

const maxTextBytes = 256 * 1024

/** How long a call without a timeout waits for the REPL to be at its prompt, before it has typed anything. */
const defaultPromptMs = 30_000

/** How long a REPL gets to come back after each key that interrupts it. */
const recoveryStep = "2 seconds"

/** A prompt that has shown for this long, with no sign of a read, will give none. */
const unprovenAfter = "5 seconds"

/** How long a line editor gets to show its prompt after Ctrl-C, before it is asked to. */
const redrawAfter = "250 millis"

/** The pauses between a probe and Ctrl-C. Python's readline misses the signal unless it is back in its wait for a key. */
const beforeCtrlC = { first: "25 millis", second: "500 millis" } as const

const [ctrlC, ctrlL, ctrlU, ctrlV] = ["\x03", "\x0c", "\x15", "\x16"]

/** sqlite3 ignores Ctrl-C in an unfinished statement. One of these ends it in a syntax error, whatever quote is open. */
const sqliteCancels = ["@;\r", "'@;\r", '"@;\r', "*/@;\r", "]@;\r", "`@;\r"]

const refusalOf = (text: string) => {
  if (Buffer.byteLength(text) > maxTextBytes) return "the text is longer than 256 KiB; put it in a file"
  return /[\x00-\x08\x0b-\x1f\x7f]/.test(text)
    ? "the text holds a control character, which the REPL would take for a key"
    : undefined
}

export const makeEval = (actor: Actor, input: Input) => {
  const { view } = actor
  const mutex = Semaphore.makeUnsafe(1)
  /** Where the last call has left the REPL. It is still there if nothing has been typed since. */
  let last: (Rest & { readonly key: string; readonly run: object; readonly inputs: number }) | undefined

  /** The run in which a call's prompt has been seen at the beginning of a row. */
  let wholePromptRun: object | undefined

  /** The cursor's row, with the blanks up to the cursor. */
  const shown = () => {
    const { x, y } = view.screen.cursor()
    const row = view.screen.lines()[y] ?? ""
    return row + " ".repeat(Math.max(0, x - textWidth(row)))
  }

  const evaluate = Effect.fnUntraced(function* (request: Omit<EvalRequest, "id">, lines: ReadonlyArray<string>) {
    const prompts = makePrompts(request)
    const timeout = Duration.toMillis(request.timeout ?? Infinity)
    const began = yield* monotonicNow
    const within = <A, E, R>(limit: number, work: Effect.Effect<A, E, R>) =>
      limit === Infinity
        ? Effect.asSome(work)
        : Effect.flatMap(monotonicNow, (now) => Effect.timeoutOption(work, Math.max(0, began + limit - now)))
    const timedOut = `timed out after ${formatDuration(timeout)}`

    if (Option.isNone(yield* within(timeout, acquirePermit(mutex))))
      return yield* execFailed(view, "timeout", `${timedOut} behind another eval; nothing was typed`)
    yield* input.terminal
    const { run } = view
    const known = () => (last?.run === run && last.key === prompts.key ? last : undefined)

    const reach = (answer: Answer) => {
      const expectation: Expectation = { prompts, reading: known()?.reading, quiet: request.quiet }
      return Effect.tap(awaitPrompt(actor, input, answer, expectation), (rest) =>
        Effect.sync(() => {
          last = { ...rest, key: prompts.key, run, inputs: run.typed.inputs }
        }),
      )
    }
    const isResting = () => known()?.inputs === run.typed.inputs

    /** Ctrl-C may come when the statement is over. sqlite3 then reads on, but does not draw its prompt again. */
    const redrawIfHidden = Effect.fnUntraced(function* (answer: Answer) {
      yield* Effect.sleep(redrawAfter)
      const { canonical, echo } = yield* (yield* input.terminal).lineMode
      if (known()?.reading === "editor" && !canonical && !echo && answer.beforeCursor().trim() === "")
        yield* input.write({ id: view.info.id, data: ctrlL })
    })

    /** Presses keys until the REPL is back at its main prompt, and says whether it is. */
    const recover = Effect.gen(function* () {
      const isInSqlite = isResting() && /\.\.\.> +$/.test(shown())
      for (const [attempt, keys] of (isInSqlite ? sqliteCancels : [ctrlC, ctrlC]).entries()) {
        if (isResting() && known()?.kind === "main") break
        if (isResting() && keys === ctrlC) yield* Effect.sleep(attempt === 0 ? beforeCtrlC.first : beforeCtrlC.second)
        const press = Effect.gen(function* () {
          const start = isInSqlite ? { marks: [echoEnds.lineFeed] } : { shown: shown() }
          const answer = yield* followAnswer(view, prompts, start)
          yield* input.write({ id: view.info.id, data: keys })
          if (keys === ctrlC) {
            yield* Effect.forkScoped(Effect.ignore(redrawIfHidden(answer)))
            // The old prompt still shows. A probe's key that came with the signal would make Python's readline miss it.
            yield* Effect.timeoutOption(
              view.until(() => answer.hasMore() || run.exit),
              redrawAfter,
            )
          }
          yield* reach(answer)
        })
        if (view.run === run) yield* Effect.ignore(Effect.timeoutOption(Effect.scoped(press), recoveryStep))
      }
      return isResting() && known()?.kind === "main"
    })

    const unproven = Effect.gen(function* () {
      for (;;) {
        const before = view.buffer.end
        yield* Effect.sleep(unprovenAfter)
        if (view.buffer.end === before && prompts.kindOf(shown()) && !known()?.reading) break
      }
      const advice = "if it is a REPL without a line editor, say for how long it must be quiet at a prompt, with quiet"
      return yield* execFailed(view, "busy", `shows its prompt, but cannot be seen to read; ${advice}`)
    })
    if (!isResting()) {
      const first = Effect.scoped(Effect.flatMap(followAnswer(view, prompts, { shown: shown() }), reach))
      const limit = timeout === Infinity ? (yield* monotonicNow) - began + defaultPromptMs : timeout
      if (Option.isNone(yield* within(limit, Effect.raceFirst(first, unproven)))) {
        const why = "is not at that prompt: it is busy, has a line begun, or shows another; nothing was typed"
        return yield* execFailed(view, timeout === Infinity ? "busy" : "timeout", why)
      }
    }
    const notePrompt = () => {
      if (prompts.textBefore(shown()).trim() === "") wholePromptRun = run
    }
    notePrompt()
    if (known()?.kind === "more")
      return yield* execFailed(view, "busy", "is in the middle of someone else's statement; nothing was typed")

    let [output, truncated] = ["", false]
    const keep = (part: ReturnType<Answer["finish"]>) => {
      output += part.output
      truncated ||= part.truncated
    }
    const typeLine = Effect.fnUntraced(function* (line: string) {
      const { echo, canonical } = yield* (yield* input.terminal).lineMode
      yield* actor.catchUp
      const modes = view.screen.modes()
      const marks = [
        ...(echo || !canonical ? [echoEnds.lineFeed] : []),
        ...(modes.bracketedPaste ? [echoEnds.pasteOff] : []),
      ]
      const answer = yield* followAnswer(view, prompts, { marks })
      // An editor may have indented the line already, and would complete at a tab.
      const wipe = !canonical && known()?.kind === "more" && shown().endsWith("  ") ? ctrlU : ""
      const quoted = canonical ? line : line.replaceAll("\t", `${ctrlV}\t`)
      const keys = wipe + (modes.bracketedPaste && line !== "" ? encodePaste(line, modes) : quoted)
      const keepPart = Effect.map(readEcho(answer), () => keep(answer.finish()))
      const { kind } = yield* Effect.uninterruptibleMask((interruptible) =>
        Effect.andThen(
          input.submit(keys),
          Effect.onError(interruptible(reach(answer)), () => keepPart),
        ),
      )
      keep(answer.finish(kind))
    }, Effect.scoped)

    /**
     * Waits for a line's echo. A Ctrl-C before that would cut the line short, and leave its beginning at the prompt.
     */
    const readEcho = (answer: Answer) =>
      Effect.gen(function* () {
        for (answer.add(answer.take()); !answer.isPastEcho() && !run.exit; answer.add(answer.take()))
          yield* view.until(() => answer.hasMore() || run.exit)
      }).pipe(Effect.timeoutOption(recoveryStep))

    const typeAll = Effect.gen(function* () {
      for (const line of lines) yield* typeLine(line)
      // Python ends a block at an empty line.
      if (known()?.kind === "more" && /^\.\.\. +$/.test(shown())) yield* typeLine("")
    })
    const done = yield* within(timeout, typeAll).pipe(
      Effect.onInterrupt(() => recover),
      Effect.tapErrorTag("InvalidRequest", () => recover),
      Effect.catchTag("SessionExited", () => {
        const { info } = run.exit ?? view
        return Effect.fail(execFailed(view, "exited", describeExit(info), { output, exitCode: info.exitCode }))
      }),
    )
    if (Option.isNone(done) || known()?.kind === "more") {
      const outcome = (yield* Effect.uninterruptible(recover))
        ? "is back at its prompt"
        : "has not come back to its prompt"
      return yield* Option.isNone(done)
        ? execFailed(view, "timeout", `${timedOut}, was interrupted, and ${outcome}`, { output })
        : execFailed(view, "unfinished", `wanted more of the statement, which was cancelled; it ${outcome}`, { output })
    }
    notePrompt()
    // Output can run into a prompt. But if something always stands before it, that is a part of the prompt.
    if (lines.length > 0 && wholePromptRun !== run) {
      const why = `has run the text, but shows "${printable(shown())}", which only ends in that prompt; give the whole prompt`
      return yield* execFailed(view, "unfinished", why, { output })
    }
    if (truncated) return yield* execFailed(view, "too-long", "has answered with more than 8 MiB", { output })
    return { output: output.replace(/\n$/, "") }
  }, Effect.scoped)

  return (request: Omit<EvalRequest, "id">): Effect.Effect<EvalResult, ExecError> =>
    Effect.suspend((): Effect.Effect<EvalResult, ExecError> => {
      const text = request.text === undefined ? undefined : normalizeCommand(request.text)
      const refusal = refusalOf(text ?? "")
      if (refusal) return Effect.fail(new InvalidRequest({ message: refusal }))
      return evaluate(request, text?.split("\n") ?? []).pipe(
        Effect.catchTag("InputQueueFull", ({ message }) => Effect.fail(execFailed(view, "busy", message))),
        catchPatternErrors,
      )
    })
}
