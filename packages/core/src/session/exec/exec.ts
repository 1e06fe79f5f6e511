// Runs a command in a session's shell, and reads its output and exit code from the shell's marks.
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Semaphore from "effect/Semaphore"
import type { ExecResult } from "../../domain/command.ts"
import { InvalidRequest } from "../../domain/errors.ts"
import type { ExecRequest } from "../../domain/requests.ts"
import { isRelay } from "../../process/shell.ts"
import type { Prompt } from "../../shell/tracker.ts"
import { formatDuration } from "../../text/units.ts"
import type { Actor } from "../actor/actor.ts"
import type { Input } from "../input.ts"
import { execFailed } from "./failure.ts"
import { makeKeyboard } from "./keyboard.ts"
import { followOutput, startOf } from "./output.ts"
import { makePreparer } from "./prepare.ts"
import { keysFor, refusalOf, tidy } from "./typing.ts"

/** How long a command has to end after each attempt to stop it. */
const stopStepMs = 700

/** How often an invited shell is looked for. */
const aliveCheck = Schedule.spaced("500 millis")

const [ctrlC, ctrlBackslash] = ["\x03", "\x1c"]

export const makeExec = (actor: Actor, input: Input) => {
  const { view } = actor
  const turn = Semaphore.makeUnsafe(1)
  const keyboard = makeKeyboard(actor, input)
  const { press } = keyboard
  const { prepare, isReady, isGone, groupOf } = makePreparer(actor, input, keyboard)

  /** Ends what was typed at a prompt, as a person would, and says whether the shell has come back. */
  const interrupt = Effect.fnUntraced(function* (prompt: Prompt) {
    const isOver = () => prompt.next !== undefined || view.removed !== undefined
    const pause = (check: () => boolean) => Effect.timeoutOption(view.until(check), stopStepMs)
    const kill = Effect.gen(function* () {
      const terminal = yield* input.terminal
      const foreground = yield* terminal.foreground
      const isCommands = foreground && foreground.group !== groupOf(prompt) && foreground.group !== view.info.pid
      if (isCommands) terminal.killGroup(foreground.group)
      else if (foreground && isRelay(foreground.argv)) press(ctrlBackslash)
    })
    const pressCtrlC = Effect.sync(() => press(ctrlC))
    // Ctrl-C would cut the paste short, and its rest would be taken for keys.
    yield* pause(() => isOver() || prompt.wantsMore || prompt.command !== undefined)
    for (const step of [pressCtrlC, pressCtrlC, kill, pressCtrlC]) {
      if (isOver()) break
      // Its hooks may be running, and only they can say that it is back.
      if (!prompt.end) yield* Effect.ignore(step)
      yield* pause(isOver)
    }
    return isOver()
  })

  /** Runs `work`, unless an invited shell turns out to be gone first. */
  const raceGone = (prompt: Prompt, work: Effect.Effect<void>) => {
    if (groupOf(prompt) === view.info.pid) return work
    const untilGone = Effect.repeat(Effect.void, { schedule: aliveCheck, until: () => isGone(prompt) })
    return Effect.race(work, Effect.andThen(untilGone, actor.catchUp))
  }

  /** Types a command, with no other input between the look at the prompt and the keys. */
  const submit = Effect.fnUntraced(function* (command: string) {
    for (;;) {
      const prompt = yield* prepare(command)
      const submitted = yield* input.inTurn(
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
    const command = tidy(request.command)
    const refusal = refusalOf(command)
    if (refusal) return yield* new InvalidRequest({ message: refusal })
    const clock = yield* Clock.Clock
    const now = () => Number(clock.monotonicTimeNanosUnsafe()) / 1e6
    const timeout = Duration.toMillis(request.timeout ?? Infinity)
    const deadline = now() + timeout
    const inTime = <A, E, R>(work: Effect.Effect<A, E, R>) =>
      timeout === Infinity ? Effect.asSome(work) : Effect.timeoutOption(work, Math.max(0, deadline - now()))
    const timedOut = `timed out after ${formatDuration(timeout)}`

    const takeTurn = Effect.acquireRelease(turn.take(1), () => turn.release(1), { interruptible: true })
    if (Option.isNone(yield* inTime(takeTurn)))
      return yield* execFailed(view, "timeout", `${timedOut} behind another exec; the command was not run`)
    const submitted = timeout === 0 ? Option.none() : yield* inTime(submit(command))
    if (Option.isNone(submitted))
      return yield* execFailed(view, "timeout", `${timedOut} before it came to a prompt; the command was not run`)

    const { prompt, reading } = submitted.value
    const [began, { run }] = [now(), view]
    const isInTime = Option.isSome(yield* inTime(raceGone(prompt, reading.toEnd)))
    const { end, next } = prompt
    if (view.removed) return yield* view.removed
    if (end && typeof next === "object") {
      const { output, truncated } = reading.finish()
      // For a comment, bash runs nothing, and repeats the code of the command before.
      const exitCode = prompt.command ? end.exitCode : output === "" ? 0 : end.exitCode || 1
      const from = Math.min(startOf(prompt) ?? Infinity, end.offset)
      const durationMs = Math.round((now() - began) * 10) / 10
      return { output, exitCode, cwd: next.cwd, durationMs, truncated, from, to: end.offset } satisfies ExecResult
    }

    const { output } = reading.finish()
    if (isInTime && !prompt.wantsMore && typeof next !== "object") {
      const { exitCode = null } = run.exit?.info ?? {}
      const what = run.exit ? `exited with code ${exitCode}` : "has left that shell"
      return yield* execFailed(view, "exited", `${what} during the command`, { output, exitCode })
    }
    const { wantsMore, command: begun } = prompt
    const isBack = yield* Effect.uninterruptible(interrupt(prompt))
    if (wantsMore) {
      const fate = begun ? "its earlier lines were run" : "it was not run"
      return yield* execFailed(view, "unfinished", `found the command unfinished, as with an open quote; ${fate}`, {
        output,
      })
    }
    if (isInTime) return yield* execFailed(view, "unfinished", "came back to its prompt without a result", { output })
    const fate = isBack ? "the command was interrupted" : "the command could not be stopped, and may still run"
    return yield* execFailed(view, "timeout", `${timedOut}; ${fate}`, { output })
  }, Effect.scoped)
}
