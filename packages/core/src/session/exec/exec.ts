// Runs a command in a session's shell, and reads its output and exit code from the shell's marks.
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Semaphore from "effect/Semaphore"
import type { ExecResult } from "../../domain/command.ts"
import { InvalidRequest } from "../../domain/errors.ts"
import { describeExit } from "../../domain/info.ts"
import type { ExecRequest } from "../../domain/requests.ts"
import { monotonicMs } from "../../runtime/monotonic.ts"
import type { Prompt } from "../../shell/prompt.ts"
import { formatDuration } from "../../text/units.ts"
import type { Actor } from "../actor/actor.ts"
import type { Input } from "../input.ts"
import { acquirePermit } from "../lock.ts"
import { execFailed } from "./failure.ts"
import { type Interruption, makeInterrupt } from "./interrupt.ts"
import { makeKeyboard } from "./keyboard.ts"
import { followOutput, startOf } from "./output.ts"
import { makePreparer } from "./prepare.ts"
import { isOnlyComments, keysFor, normalizeCommand, refusalOf } from "./typing.ts"
import { watchShell } from "./watch.ts"

const interruptionMessages: Record<Interruption, string> = {
  stopped: "the command was interrupted",
  caught: "the command was interrupted, but a program may have caught that, and what follows it may have run",
  running: "the command could not be stopped, and may still run",
}

const unmarkedPromptMessage =
  "came to a prompt without marks, so the exit code is not known: the command has started another shell, or removed ptyard's hooks; the next exec goes to that prompt"

/** The marks cannot keep every failure under `set -e` from ending the shell. docs/reference/shells.md says which. */
const strictAdvice = (command: string) =>
  /\bset +-[a-zA-Z]*e/.test(command) ? "; put a script with set -e in parentheses to keep it from ending the shell" : ""

/** A line that runs nothing leaves the exit code of the previous command, and so does a syntax error in zsh. */
const exitCodeOf = (typed: string, { dialect, command, end }: Prompt): number | undefined => {
  if (isOnlyComments(typed)) return 0
  if (command) return end?.exitCode
  return dialect === "zsh" ? 1 : end?.exitCode || undefined
}

export const makeExec = (actor: Actor, input: Input) => {
  const { view } = actor
  const mutex = Semaphore.makeUnsafe(1)
  const keyboard = makeKeyboard(actor, input)
  const { press } = keyboard
  const preparer = makePreparer(actor, input, keyboard)
  const { prepare, isReady } = preparer
  const interrupt = makeInterrupt(view, input, keyboard, preparer.groupOf)

  /** Types a command, with no other input between the look at the prompt and the keys. */
  const submit = Effect.fnUntraced(function* (command: string) {
    for (;;) {
      const prompt = yield* prepare(command)
      const submitted = yield* input.exclusively(
        Effect.suspend(() => {
          if (!isReady(prompt)) return Effect.succeed(undefined)
          const reading = followOutput(view, prompt)
          press(keysFor(command, prompt.dialect), command)
          // A caller that gives up takes its command with it.
          const ifGivenUp = Effect.addFinalizer(() => (reading.release() ? interrupt(prompt) : Effect.void))
          return Effect.as(ifGivenUp, { prompt, reading })
        }).pipe(Effect.uninterruptible),
      )
      if (submitted) return submitted
    }
  })

  return Effect.fnUntraced(function* (request: Omit<ExecRequest, "id">) {
    const command = normalizeCommand(request.command)
    const refusal = refusalOf(command)
    if (refusal) return yield* new InvalidRequest({ message: refusal })
    const clock = yield* Clock.Clock
    const now = () => monotonicMs(clock)
    const timeout = Duration.toMillis(request.timeout ?? Infinity)
    const deadline = now() + timeout
    const inTime = <A, E, R>(work: Effect.Effect<A, E, R>) =>
      timeout === Infinity ? Effect.asSome(work) : Effect.timeoutOption(work, Math.max(0, deadline - now()))
    const timedOut = `timed out after ${formatDuration(timeout)}`

    if (Option.isNone(yield* inTime(acquirePermit(mutex))))
      return yield* execFailed(view, "timeout", `${timedOut} behind another exec; the command was not run`)
    const submitted = timeout === 0 ? Option.none() : yield* inTime(submit(command))
    if (Option.isNone(submitted))
      return yield* execFailed(view, "timeout", `${timedOut} before it came to a prompt; the command was not run`)

    const { prompt, reading } = submitted.value
    const [began, { run }] = [now(), view]
    const waited = yield* inTime(Effect.race(reading.toEnd, watchShell(actor, preparer, prompt)))
    const isInTime = Option.isSome(waited)
    const { end, next } = prompt
    if (view.removed) return yield* view.removed
    const exitCode = exitCodeOf(command, prompt)
    if (end && exitCode !== undefined && typeof next === "object") {
      const { output, truncated } = reading.finish()
      const from = Math.min(startOf(prompt) ?? Infinity, end.offset)
      const durationMs = Math.round((now() - began) * 10) / 10
      return { output, exitCode, cwd: next.cwd, durationMs, truncated, from, to: end.offset } satisfies ExecResult
    }

    const { output } = reading.finish()
    if (!next && Option.contains(waited, "unmarked"))
      return yield* execFailed(view, "unfinished", unmarkedPromptMessage, { output })
    if (isInTime && !prompt.wantsMore && typeof next !== "object") {
      const code = run.exit?.info.exitCode ?? prompt.command?.exitCode ?? null
      const left = code === null ? "has left that shell" : `has left that shell with code ${code}`
      const what = run.exit ? describeExit({ exitCode: code, signal: null }) : left
      return yield* execFailed(view, "exited", `${what} during the command${strictAdvice(command)}`, {
        output,
        exitCode: code,
      })
    }
    const { wantsMore } = prompt
    const outcome = interruptionMessages[yield* Effect.uninterruptible(interrupt(prompt))]
    if (wantsMore)
      return yield* execFailed(
        view,
        "unfinished",
        "found the command unfinished, as with an open quote; it was not run",
      )
    if (isInTime) return yield* execFailed(view, "unfinished", "came back to its prompt without a result", { output })
    return yield* execFailed(view, "timeout", `${timedOut}; ${outcome}`, { output })
  }, Effect.scoped)
}
