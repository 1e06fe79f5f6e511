// The one timer by which all supervised runs learn of their ports and their memory.
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import type { Usage } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { type Listener, readListeners } from "../process/listeners.ts"
import { hasProc } from "../process/platform.ts"

/** Without /proc, each look starts a program. */
const intervalMs = hasProc() ? 2000 : 5000

/** Measuring memory costs far more than listing ports. For each so many sessions, it skips one more look. */
const sessionsPerLook = 20

/** The machine's listening sockets; undefined if they cannot be listed. */
export const Listeners = Context.Reference<Effect.Effect<ReadonlyArray<Listener> | undefined>>(
  "@ptyard/core/Listeners",
  {
    defaultValue: () => Effect.promise(() => readListeners().catch(() => undefined)),
  },
)

/** What one look has found. `usage` is as old as the last change of the listeners, unless somebody needs it new. */
export interface Look {
  readonly listeners: ReadonlyArray<Listener>
  readonly usage: ReadonlyMap<string, Usage>
}

/** Differs whenever one of these sockets has been closed or opened. */
export const fingerprintOf = (listeners: ReadonlyArray<Listener>): string =>
  listeners
    .map(({ id }) => id)
    .sort()
    .join()

interface Waiter {
  readonly needsNewUsage: boolean
  readonly see: (look: Look) => void
}

export const makeMonitor = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const listeners = yield* Listeners
  const waiters = new Set<Waiter>()
  const wanted = yield* Latch.make()
  let measured = { fingerprint: "", usage: new Map<string, Usage>() }
  let looksSince = 0

  const look = Effect.gen(function* () {
    // A run that begins during the look must not be judged by what its predecessor used.
    const present = [...waiters]
    if (present.length === 0) return yield* wanted.close
    const now = (yield* listeners) ?? []
    const fingerprint = fingerprintOf(now)
    const isDue = ++looksSince * sessionsPerLook >= measured.usage.size
    if (fingerprint !== measured.fingerprint || (isDue && present.some((waiter) => waiter.needsNewUsage))) {
      measured = { fingerprint, usage: new Map((yield* sessions.usage()).map((usage) => [usage.id, usage])) }
      looksSince = 0
    }
    for (const waiter of present)
      if (waiters.has(waiter) && (looksSince === 0 || !waiter.needsNewUsage))
        waiter.see({ listeners: now, usage: measured.usage })
  })
  yield* wanted
    .whenOpen(Effect.delay(Effect.ignore(look), intervalMs))
    .pipe(Effect.ignoreCause({ log: "Unhandled" }), Effect.forever, Effect.forkScoped)

  return {
    listeners,
    /** Waits for a look of which `check` makes something other than `undefined` or `false`. */
    until: <A>(check: (look: Look) => A | undefined | false, { needsNewUsage = false } = {}): Effect.Effect<A> =>
      Effect.suspend(() => {
        const found = Deferred.makeUnsafe<A>()
        const see = (look: Look) => {
          const result = check(look)
          if (result !== undefined && result !== false) Deferred.doneUnsafe(found, Effect.succeed(result))
        }
        const waiter = { needsNewUsage, see }
        waiters.add(waiter)
        return Effect.andThen(wanted.open, Deferred.await(found)).pipe(
          Effect.ensuring(Effect.sync(() => waiters.delete(waiter))),
        )
      }),
  }
})

export type Monitor = Effect.Success<ReturnType<typeof makeMonitor>>
