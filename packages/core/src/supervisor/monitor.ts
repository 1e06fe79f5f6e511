// Samples listening ports and memory for all supervised runs, on one shared timer.
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import type { Usage } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { type Listener, readListeners } from "../process/listeners.ts"
import { hasProc } from "../process/platform.ts"
import { makePortClaims } from "./port-claims.ts"

/** The time between samples. It is longer without /proc, where each sample starts a program. */
const intervalMs = hasProc() ? 2000 : 5000

/**
 * Measuring memory costs far more than listing ports, so one more sample goes without it for every this many sessions.
 */
const sessionsPerSkippedSample = 20

/** The machine's listening sockets; undefined if they cannot be listed. */
export const Listeners = Context.Reference<Effect.Effect<ReadonlyArray<Listener> | undefined>>(
  "@ptyard/core/Listeners",
  {
    defaultValue: () => Effect.promise(() => readListeners().catch(() => undefined)),
  },
)

/** One sample. `usage` is measured again only when the listeners change, or when a waiter sets `needsNewUsage`. */
export interface Sample {
  readonly listeners: ReadonlyArray<Listener>
  readonly usage: ReadonlyMap<string, Usage>
}

/** A string that changes whenever a listening socket is closed or opened. */
export const fingerprintOf = (listeners: ReadonlyArray<Listener>): string =>
  listeners
    .map(({ id }) => id)
    .sort()
    .join()

interface Waiter {
  readonly needsNewUsage: boolean
  readonly onSample: (sample: Sample) => void
}

export const makeMonitor = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const listeners = yield* Listeners
  const waiters = new Set<Waiter>()
  const wanted = yield* Latch.make()
  let measured = { fingerprint: "", usage: new Map<string, Usage>() }
  let samplesSinceUsage = 0

  const sample = Effect.gen(function* () {
    // A run that begins during the sample must not be judged by what its predecessor used.
    const present = [...waiters]
    if (present.length === 0) return yield* wanted.close
    const now = (yield* listeners) ?? []
    const fingerprint = fingerprintOf(now)
    samplesSinceUsage++
    const isDue = samplesSinceUsage * sessionsPerSkippedSample >= measured.usage.size
    if (fingerprint !== measured.fingerprint || (isDue && present.some((waiter) => waiter.needsNewUsage))) {
      measured = { fingerprint, usage: new Map((yield* sessions.usage()).map((usage) => [usage.id, usage])) }
      samplesSinceUsage = 0
    }
    for (const waiter of present)
      if (waiters.has(waiter) && (samplesSinceUsage === 0 || !waiter.needsNewUsage))
        waiter.onSample({ listeners: now, usage: measured.usage })
  })
  yield* wanted
    .whenOpen(Effect.delay(Effect.ignore(sample), intervalMs))
    .pipe(Effect.ignoreCause({ log: "Unhandled" }), Effect.forever, Effect.forkScoped)

  return {
    listeners,
    claimPort: yield* makePortClaims(sessions),
    /**
     * Waits for a sample for which `check` returns something other than `undefined` or `false`, and gives that value.
     */
    until: <A>(check: (sample: Sample) => A | undefined | false, { needsNewUsage = false } = {}): Effect.Effect<A> =>
      Effect.suspend(() => {
        const found = Deferred.makeUnsafe<A>()
        const onSample = (sample: Sample) => {
          const result = check(sample)
          if (result !== undefined && result !== false) Deferred.doneUnsafe(found, Effect.succeed(result))
        }
        const waiter = { needsNewUsage, onSample }
        waiters.add(waiter)
        return Effect.andThen(wanted.open, Deferred.await(found)).pipe(
          Effect.ensuring(Effect.sync(() => waiters.delete(waiter))),
        )
      }),
  }
})

export type Monitor = Effect.Success<ReturnType<typeof makeMonitor>>
