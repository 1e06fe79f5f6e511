import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import type { Scope } from "effect/Scope"
import { closeSync } from "node:fs"
import { constants } from "node:os"
import { isatty } from "node:tty"
import { Finished } from "./finished.ts"

const signals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const
type EndingSignal = (typeof signals)[number]

/** Set while `takeSignals` diverts the signals to its queue. */
let signalHandler: ((signal: EndingSignal) => void) | undefined

/** The exit code of a process that a signal ended. */
export const exitCodeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal]

/** Interrupts a command on a signal, so that its finalizers restore the terminal and stop what it started. */
export const untilSignalled = <A, E, R>(command: Effect.Effect<A, E, R>): Effect.Effect<A, E | Finished, R> =>
  Effect.suspend(() => {
    const signalled = Deferred.makeUnsafe<never, Finished>()
    for (const signal of signals) {
      process.on(signal, () => {
        if (signalHandler) signalHandler(signal)
        else Deferred.doneUnsafe(signalled, Effect.fail(new Finished({ exitCode: exitCodeOf(signal) })))
      })
    }
    return Effect.raceFirst(command, Deferred.await(signalled))
  })

/** While the scope is open, the signals that would end the command come to this queue instead. */
export const takeSignals: Effect.Effect<Queue.Dequeue<EndingSignal>, never, Scope> = Effect.acquireRelease(
  Effect.tap(Queue.unbounded<EndingSignal>(), (queue) =>
    Effect.sync(() => {
      signalHandler = (signal) => Queue.offerUnsafe(queue, signal)
    }),
  ),
  () =>
    Effect.sync(() => {
      signalHandler = undefined
    }),
)

const terminals = [0, 1, 2].filter(isatty)

/** Ends the process. Node 20 aborts when it cannot restore a terminal that has hung up, unless that was closed. */
export const exit = (code: number): never => {
  for (const fd of terminals) if (!isatty(fd)) closeSync(fd)
  return process.exit(code)
}
