// An Effect or a Schedule cannot be sent to a daemon, so a supervisor asks the program that has them. Questions are not
// stored: a supervisor that takes over asks again.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { randomUUID } from "node:crypto"
import type { Answer, Ask, Question, QuestionRequest } from "./api.ts"

interface OpenQuestion {
  /** The session that the question is about. */
  readonly id: string
  readonly question: Question
  readonly answer: Deferred.Deferred<Answer>
}

/** The open questions of one supervisor. */
export const makeQuestions = Effect.map(SubscriptionRef.make<ReadonlyArray<OpenQuestion>>([]), (open) => {
  const close = (closed: OpenQuestion) => SubscriptionRef.update(open, (all) => all.filter((each) => each !== closed))

  return {
    /** Waits for the answer of a session's owner. An interruption withdraws the question. */
    ask: (id: string, ask: Ask): Effect.Effect<Answer> =>
      Effect.suspend(() => {
        const asked = { id, question: { token: randomUUID(), ask }, answer: Deferred.makeUnsafe<Answer>() }
        return SubscriptionRef.update(open, (all) => [...all, asked]).pipe(
          Effect.andThen(Deferred.await(asked.answer)),
          Effect.ensuring(close(asked)),
        )
      }),

    /** As `nextQuestion` of `ProcessSupervisor`. */
    next: Effect.fnUntraced(function* ({ id, seen, answer }: QuestionRequest) {
      const answered = SubscriptionRef.getUnsafe(open).find(({ question }) => question.token === seen)
      if (answered && answer) yield* Deferred.succeed(answered.answer, answer)
      const next = yield* SubscriptionRef.changes(open).pipe(
        Stream.map((all) => all.find((each) => each.id === id)?.question ?? null),
        Stream.filter((question) => question?.token !== seen),
        Stream.runHead,
      )
      return Option.getOrNull(next)
    }),
  }
})

export type Questions = Effect.Success<typeof makeQuestions>
