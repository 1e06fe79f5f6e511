// Types a secret only where it will not be shown, and so will not reach the screen or the log.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { InvalidRequest, WaitFailed } from "../domain/errors.ts"
import type { SecretRequest } from "../domain/requests.ts"
import { isLineEditor } from "../process/shell.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { formatDuration } from "../text/units.ts"
import { startsWithPrompt } from "../wait/prompt.ts"
import type { Actor } from "./actor/actor.ts"
import type { Input } from "./input.ts"
import { showsMask, showsTyped, startOf } from "./secret-echo.ts"

const defaultTimeout = "30 seconds"

/** A change of the terminal's mode raises no event, so it is polled for. */
const pollMs = 10

const namesSecret = /\b(?:pass(?:word|phrase|code)|pin|token|secret|key|code)\b/i

const endsInQuestion = /[:?>：] *$/

/** How long a program that shows nothing gets to prove that it is not only slow, as at the far end of ssh. */
const lateEcho = "1 second"

const backspace = "\x7f"

export const sendSecret = Effect.fnUntraced(function* (actor: Actor, input: Input, request: SecretRequest) {
  const { view } = actor
  const { run } = view.info
  const { enter = false, timeout = defaultTimeout } = request
  const secret = Redacted.value(request.secret)
  // What follows a line end would be read when the echo is on again.
  if (/\p{Cc}/u.test(secret))
    return yield* new InvalidRequest({ message: "a secret is one line, with no control character" })

  const fail = (reason: WaitFailed["reason"], why: string) => {
    const { id, name, exitCode } = view.info
    return new WaitFailed({ id, reason, exitCode, screen: view.screen.read().text, message: `"${name}" ${why}` })
  }

  /** A line editor turns the terminal's echo off too, but shows the keys itself. So in raw mode, the screen must ask. */
  const asksForSecret = Effect.gen(function* () {
    const line = view.screen.lines().findLast((row, y) => y <= view.screen.cursor().y && row !== "") ?? ""
    if (!namesSecret.test(line) || startsWithPrompt(line) || view.shell.prompt?.isEditing) return false
    return !isLineEditor((yield* (yield* input.terminal).foreground)?.argv ?? [])
  })

  const isBehindQuestion = () => {
    const { x, y } = view.screen.cursor()
    const row = view.screen.lines()[y] ?? ""
    return x > 0 && (namesSecret.test(row) || endsInQuestion.test(row))
  }

  /** The terminal's mode, if the program is now reading without echo. */
  const hiddenMode = Effect.gen(function* () {
    const terminal = yield* input.terminal
    const mode = yield* terminal.lineMode
    if (mode.echo) return undefined
    // Input that nothing reads now would be left for whatever reads next, such as the shell. A program that polls
    // its terminal is never seen to read, so its question must do.
    const isAsking = mode.canonical ? terminal.isAwaitingLine() !== false || isBehindQuestion() : yield* asksForSecret
    return isAsking ? mode : undefined
  })

  /** Types a secret's start alone, and takes that back if the program shows it. */
  const tryStart = Effect.fnUntraced(function* (start: string) {
    const before = view.screen.lines()
    const isShown = () => showsTyped(before, view.screen.lines(), start)
    yield* input.write({ id: view.info.id, data: start, run })
    yield* Effect.ignore(input.pause)
    if (!actor.terminal()?.isScripted) {
      const hasAnswered = () => isShown() || showsMask(before, view.screen.lines()) || view.info.status !== "running"
      yield* Effect.timeoutOption(view.until(hasAnswered), lateEcho)
    }
    yield* actor.catchUp
    if (!isShown()) return
    yield* input.write({ id: view.info.id, data: backspace.repeat(Array.from(start).length), run })
    // The error has the screen, which is to be rid of the character first.
    yield* Effect.andThen(Effect.ignore(input.pause), actor.catchUp)
    return yield* fail(
      "failed",
      "shows what is typed, so the secret was not typed; its first character was, and is erased",
    )
  })

  const typeIfHidden = input.exclusively(
    Effect.gen(function* () {
      const mode = yield* hiddenMode
      if (view.info.run !== run) return yield* fail("exited", "was restarted before it asked for a secret")
      if (!mode) return false
      const start = mode.canonical ? "" : startOf(secret)
      if (start !== "") yield* tryStart(start)
      yield* input.typeSecret(secret.slice(start.length), enter, mode)
      return true
    }).pipe(Effect.uninterruptible),
  )

  const deadline = (yield* monotonicNow) + Duration.toMillis(timeout)
  for (let seen = view.buffer.end; !(yield* typeIfHidden); seen = view.buffer.end) {
    if ((yield* monotonicNow) >= deadline) {
      const within = formatDuration(Duration.toMillis(timeout))
      return yield* fail("timeout", `did not ask for a secret with its echo off within ${within}; nothing was typed`)
    }
    yield* Effect.timeoutOption(
      view.until(() => view.buffer.end > seen || view.info.status !== "running"),
      pollMs,
    )
  }
})
