// Waits for readiness. A wait runs the probes again, and gives up on a process that keeps running while it is broken.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { SessionsApi } from "../domain/sessions.ts"
import { monotonicNow } from "../runtime/monotonic.ts"
import { formatDuration } from "../text/units.ts"
import { type AwaitReadyRequest, StackNotReady } from "./api.ts"
import type { Stack } from "./model.ts"
import { awaitedOf, firstUnready, patienceWith, type Unready } from "./progress.ts"
import type { StackActor } from "./stack-actor.ts"

/** Waits until a process has stayed broken for as long as `patienceWith` allows. The timer restarts if that changes. */
export const untilBrokenTooLong = Effect.fnUntraced(function* ({ current, until }: StackActor, name: string) {
  const patienceIn = ({ processes }: Stack) => {
    const process = processes.get(name)
    return process ? patienceWith(process) : Infinity
  }
  for (;;) {
    const patience = patienceIn(current().stack)
    const changed = until((later) => patienceIn(later) !== patience)
    if ((yield* Effect.timeoutOption(changed, patience))._tag === "None") return
  }
})

export const awaitStackReady = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  actor: StackActor,
  { stack, names, timeout = Infinity }: AwaitReadyRequest,
) {
  const { current, until } = actor
  const awaited = awaitedOf(current().stack, names)
  const limit = Duration.toMillis(timeout)
  const deadline = (yield* monotonicNow) + limit
  const fail = (reason: "failed" | "timeout", { name, message }: Unready, lead = "") =>
    new StackNotReady({ stack, process: name, id: current().ids.get(name) ?? "", reason, message: lead + message })

  /** Finds a process that is ready in the stack's model, but whose session already knows that it is exiting. */
  const findEnding = ({ processes }: Stack) =>
    Effect.findFirst(current().ids, ([name, id]) =>
      awaited.has(name) && processes.get(name)?.phase.is === "running" && !processes.get(name)?.spec.schedule
        ? Effect.isFailure(sessions.wait({ id, conditions: [{ ready: true }], timeout: 0 }))
        : Effect.succeed(false),
    ).pipe(Effect.map((found) => (found._tag === "Some" ? found.value[0] : undefined)))

  const checkNow = Effect.gen(function* () {
    if (!firstUnready(current().stack, awaited)) yield* actor.recheck(awaited)
    const seen = current().stack
    const unready = firstUnready(seen, awaited)
    const name = unready ? undefined : yield* findEnding(seen)
    return { seen, unready: name === undefined ? unready : { name, patience: Infinity, message: `${name} is ending` } }
  })

  let blamed: { readonly unready: Unready; readonly until: number } | undefined
  for (;;) {
    const { seen, unready } = yield* checkNow
    if (!unready) return
    const now = yield* monotonicNow
    if (blamed?.unready.name !== unready.name || blamed.unready.patience !== unready.patience)
      blamed = { unready, until: now + unready.patience }
    if (now >= blamed.until) return yield* fail("failed", unready)
    if (now >= deadline) return yield* fail("timeout", unready, `timed out after ${formatDuration(limit)}; `)
    yield* Effect.timeoutOption(
      until((later) => later !== seen),
      Math.min(blamed.until, deadline) - now,
    )
  }
})
