// This program's part in supervising a process: it runs the probe and the restart schedule when the supervisor asks.
import * as Cause from "effect/Cause"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Schedule from "effect/Schedule"
import { inspect } from "node:util"
import type { ExitStatus } from "../../domain/info.ts"
import { printable } from "../../text/printable.ts"
import type { Answer, Ask, ProcessSupervisorApi, Question } from "../api.ts"
import type { Delays } from "./spec.ts"

/** The code that answers for one process. */
interface Owner<R> {
  readonly check: Effect.Effect<unknown, unknown, R>
  readonly schedule: Delays<R>
  readonly onMatch: (match: Extract<Ask, { _tag: "Matched" }>) => void
}

/** An error as a clause. Wrappers such as fetch's say little without their cause. */
const describe = (error: unknown, depth = 0): string => {
  if (!(error instanceof Error)) return typeof error === "string" ? error : inspect(error, { breakLength: Infinity })
  const own = error.message || error.name
  return error.cause === undefined || depth >= 2 ? own : `${own}: ${describe(error.cause, depth + 1)}`
}

const verdictOf = (exit: Exit.Exit<unknown, unknown>): Answer => {
  if (Exit.isSuccess(exit)) return exit.value === false ? { failure: "it gave false" } : {}
  return { failure: printable(describe(Cause.squash(exit.cause))).slice(0, 300) }
}

/** Answers the supervisor's questions about a session, until it is interrupted. */
export const answerQuestions = Effect.fnUntraced(function* <R>(
  supervisor: ProcessSupervisorApi,
  id: string,
  owner: Owner<R>,
) {
  let step = yield* Schedule.toStep(owner.schedule)
  let lastDelay: { readonly epoch: number; readonly answer: Answer } | undefined

  const delayAfter = Effect.fnUntraced(function* (exit: ExitStatus, afresh: boolean, epoch: number) {
    // A daemon that takes over asks again, which must not use up a step of the schedule.
    if (lastDelay?.epoch === epoch) return lastDelay.answer
    if (afresh) step = yield* Schedule.toStep(owner.schedule)
    const next = yield* Effect.exit(step(yield* Clock.currentTimeMillis, exit))
    lastDelay = { epoch, answer: Exit.isSuccess(next) ? { delay: Duration.toMillis(next.value[1]) } : {} }
    return lastDelay.answer
  })

  const answerTo = Effect.fnUntraced(function* (ask: Ask) {
    if (ask._tag === "Check") return verdictOf(yield* Effect.exit(Effect.scoped(owner.check)))
    if (ask._tag === "Delay") return yield* delayAfter(ask.exit, ask.afresh, ask.epoch)
    owner.onMatch(ask)
    return {}
  })

  /** A question that is withdrawn, as when its run ends or its time is up, interrupts the work on its answer. */
  const nextAfter = ({ token: seen, ask }: Question) =>
    Effect.raceFirst(
      Effect.flatMap(answerTo(ask), (answer) => supervisor.nextQuestion({ id, seen, answer })),
      supervisor.nextQuestion({ id, seen }),
    )

  const follow = Effect.gen(function* () {
    for (let question: Question | null = null; ;)
      question = yield* question ? nextAfter(question) : supervisor.nextQuestion({ id })
  })
  return yield* Effect.retry(follow, Schedule.spaced("1 second"))
})
