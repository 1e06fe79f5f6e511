import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { makeLater } from "./later.ts"

/** Answers a message. Only the first answer counts. */
export type Reply<A, E = never> = (result: Effect.Effect<A, E>) => void

/** An actor's mailbox. No caller waits for ever: a caller whose answer cannot come gets a `Failure` instead. */
export const makeMailbox = Effect.fnUntraced(function* <Message, Failure>() {
  type Envelope = { readonly message: Message; readonly reply?: Reply<never, Failure> }
  const queue = yield* Queue.unbounded<Envelope>()
  const later = yield* makeLater
  /** The callers whose messages have been taken, and not yet answered. */
  const owed = new Set<Reply<never, Failure>>()
  let idle = false
  let closedBy: Effect.Effect<never, Failure> | undefined

  const send = (envelope: Envelope) => {
    if (closedBy) return envelope.reply?.(closedBy)
    idle = false
    Queue.offerUnsafe(queue, envelope)
  }

  const failOwed = (failure: Effect.Effect<never, Failure>) => owed.forEach((reply) => reply(failure))

  return {
    post: (message: Message): void => send({ message }),

    /** Sends a message and waits for its answer. It is handled even if the caller is interrupted meanwhile. */
    ask: <A, E = never>(make: (reply: Reply<A, E>) => Message): Effect.Effect<A, E | Failure> =>
      Effect.callback((resume) => {
        const reply: Reply<A, E | Failure> = (result) => {
          owed.delete(reply)
          later(() => resume(result))
        }
        send({ message: make(reply), reply })
      }),

    /** Waits for the next message. */
    take: Effect.suspend(() => {
      idle = Queue.sizeUnsafe(queue) === 0
      return Effect.map(Queue.take(queue), ({ message, reply }) => {
        if (reply) owed.add(reply)
        return message
      })
    }),

    isEmpty: (): boolean => Queue.sizeUnsafe(queue) === 0,

    /** Does `work` as the actor's next turn, in the caller's stack, if the actor has nothing else to do. */
    runIfIdle: (work: () => void): boolean => {
      if (!idle) return false
      idle = false
      work()
      idle = Queue.sizeUnsafe(queue) === 0
      return true
    },

    /** Fails the callers whose messages have been taken. Messages that are still queued keep their turn. */
    failOwed,

    /** Fails every caller, now and from now on. */
    close: (failure: Effect.Effect<never, Failure>): Effect.Effect<void> =>
      Effect.suspend(() => {
        closedBy = failure
        failOwed(failure)
        return Effect.map(Queue.clear(queue), (left) => left.forEach(({ reply }) => reply?.(failure)))
      }),
  }
})

/** A defect in one line, for a message. */
export const describeDefect = (cause: Cause.Cause<unknown>): string =>
  `an internal error of ptyard (${String(Cause.squash(cause)).split("\n", 1).join()})`
