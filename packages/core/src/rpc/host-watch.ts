import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { Unreachable } from "../domain/errors.ts"
import type { HostStatus } from "../domain/hosts.ts"
import type { SessionsApi } from "../domain/sessions.ts"

/** How long the first questions wait for the other hosts, once one is up. They go on connecting afterwards. */
const grace = "3 seconds"

/** How long a host that was up may take over a question to all hosts. It is then marked as down. */
const patience = "5 seconds"

/** A host that is down is tried again after 1, 2, 4 and then every 8 seconds. */
const retries = Schedule.min([Schedule.exponential("1 second"), Schedule.spaced("8 seconds")])

type All = ReadonlyArray<HostStatus>

export const outageOf = ({ host, error }: HostStatus): string => error ?? `${host} has not answered yet`

/** Keeps a connection to each host, so that no request has to wait for an attempt to reach one that is down. */
export const watchHosts = Effect.fnUntraced(function* (hosts: ReadonlyMap<string, SessionsApi>) {
  const status = yield* SubscriptionRef.make<All>(
    Array.from(hosts.keys(), (host) => ({ host, state: "connecting", error: null })),
  )
  const mark = (host: string, error: string | null) =>
    SubscriptionRef.update(status, (all) =>
      all.map((each): HostStatus => (each.host === host ? { host, state: error ? "down" : "up", error } : each)),
    )
  const until = (holds: (all: All) => boolean) =>
    Stream.runDrain(Stream.takeUntil(SubscriptionRef.changes(status), holds))
  const untilHost = (host: string, holds: (state: HostStatus["state"]) => boolean) =>
    until((all) => all.some((each) => each.host === host && holds(each.state)))

  const watched = Array.from(hosts, ([host, api]) => ({ host, api, doubted: Latch.makeUnsafe() }))
  for (const { host, api, doubted } of watched) {
    const silence = new Unreachable({ message: `the daemon on ${host} has stopped answering` })
    yield* api.events({ listed: true }).pipe(
      Stream.interruptWhen(Effect.andThen(doubted.await, Effect.fail(silence))),
      Stream.tap((event) => (event.type === "pty.listed" ? mark(host, null) : Effect.void)),
      Stream.tapError(({ message }) => Effect.andThen(mark(host, message), doubted.close)),
      Stream.retry(retries),
      Stream.runDrain,
      Effect.forkScoped,
    )
  }

  const settled = yield* Latch.make()
  yield* Effect.raceFirst(
    until((all) => all.every(({ state }) => state !== "connecting")),
    Effect.andThen(
      until((all) => all.some(({ state }) => state === "up")),
      Effect.sleep(grace),
    ),
  ).pipe(Effect.andThen(settled.open), Effect.forkScoped)

  const statusOf = (host: string) => SubscriptionRef.getUnsafe(status).find((each) => each.host === host)

  return {
    status: Stream.changes(SubscriptionRef.changes(status)),
    missing: Effect.map(SubscriptionRef.get(status), (all) => all.filter(({ state }) => state !== "up")),
    untilUp: (host: string) => untilHost(host, (state) => state === "up"),

    /** Waits for the first attempt to reach a host, and fails at once while it is down. */
    requireUp: Effect.fnUntraced(function* (host: string) {
      if (statusOf(host)?.state === "connecting") yield* untilHost(host, (state) => state !== "connecting")
      const now = statusOf(host)
      if (now?.state === "down") return yield* new Unreachable({ message: outageOf(now) })
    }),

    /** The answers of the hosts that are up. Each of the others is marked by the time this returns. */
    askAll: <A>(
      ask: (api: SessionsApi, host: string) => Effect.Effect<ReadonlyArray<A>, Unreachable>,
    ): Effect.Effect<Array<A>> =>
      Effect.forEach(
        watched,
        Effect.fnUntraced(function* ({ host, api, doubted }) {
          yield* settled.await
          if (statusOf(host)?.state !== "up") return []
          const giveUp = Effect.andThen(
            Effect.sync(() => statusOf(host)?.state === "up" && doubted.openUnsafe()),
            untilHost(host, (state) => state === "down"),
          )
          return yield* ask(api, host).pipe(
            Effect.timeout(patience),
            Effect.catch(() => Effect.as(giveUp, [])),
          )
        }),
        { concurrency: "unbounded" },
      ).pipe(Effect.map((answers) => answers.flat())),
  }
})
