import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Latch from "effect/Latch"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { Unreachable } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { HostStatus } from "../domain/hosts.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeRemote } from "../remote/client.ts"
import { nothingRuns, type Source } from "../remote/hosts/sources.ts"
import type { Transport } from "../remote/transport.ts"

/** How long the first questions wait for the other hosts after the latest one came up. They go on connecting afterwards. */
const grace = "3 seconds"

/** How long a host that was up may take over a question to all hosts. It is then marked as down. */
const patience = "5 seconds"

/** A host that is down is tried again after 1, 2, 4 and then every 8 seconds. */
const retries = Schedule.min([Schedule.exponential("1 second"), Schedule.spaced("8 seconds")])

/** How often an engine is asked what it runs, and how long a host that it no longer has stays in sight. */
const [askingPause, goneFor] = ["3 seconds", "10 seconds"] as const

export const outageOf = ({ host, error }: HostStatus): string => error ?? `${host} has not answered yet`

/** Hears what the hosts tell. The first event after each connection is a `pty.listed`. */
export interface HostListener {
  onAdded(host: string): void
  onEvent(host: string, event: SessionEvent): void
  onDropped(host: string): void
}

interface Member {
  readonly status: HostStatus
  readonly api?: SessionsApi
  /** Opened to have the host marked as down and connected anew. */
  readonly doubted?: Latch.Latch
}

interface State {
  readonly members: ReadonlyMap<string, Member>
  /** The sources whose hosts are not known. Each stands in the list like a host that is not up. */
  readonly unknown: ReadonlyMap<string, HostStatus>
}

const withEntry = <V>(map: ReadonlyMap<string, V>, key: string, value: V | undefined) => {
  const next = new Map(map)
  return value === undefined ? (next.delete(key), next) : next.set(key, value)
}

const connecting = (host: string): HostStatus => ({ host, state: "connecting", error: null })
const down = (host: string, error: string): HostStatus => ({ host, state: "down", error })

const statusesIn = ({ members, unknown }: State): Array<HostStatus> => [
  ...Array.from(members.values(), ({ status }) => status),
  ...[...unknown.values()].filter(({ host }) => !members.has(host)),
]

/** Keeps a connection to each host, so that no request has to wait for an attempt to reach one that is down. */
export const watchHosts = Effect.fnUntraced(function* (sources: ReadonlyArray<Source>, listener: HostListener) {
  const state = yield* SubscriptionRef.make<State>({
    members: new Map(),
    unknown: new Map(sources.map(({ name }) => [name, connecting(name)])),
  })
  const setMember = (host: string, member: Member | undefined) =>
    SubscriptionRef.update(state, (now) => ({ ...now, members: withEntry(now.members, host, member) }))
  const setUnknown = (name: string, status: HostStatus | undefined) =>
    SubscriptionRef.update(state, (now) => ({ ...now, unknown: withEntry(now.unknown, name, status) }))
  const fibers = yield* FiberMap.make<string>()

  const keepConnected = Effect.fnUntraced(function* (host: string, transport: Transport) {
    const { sessions: api } = yield* makeRemote(transport)
    const doubted = Latch.makeUnsafe()
    const mark = (status: HostStatus) => setMember(host, { status, api, doubted })
    const silence = new Unreachable({ message: `the daemon on ${host} has stopped answering` })
    yield* api.events({ listed: true }).pipe(
      Stream.interruptWhen(Effect.andThen(doubted.await, Effect.fail(silence))),
      Stream.tap((event) => {
        listener.onEvent(host, event)
        return event.type === "pty.listed" ? mark({ host, state: "up", error: null }) : Effect.void
      }),
      Stream.tapError(({ message }) => Effect.andThen(mark(down(host, message)), doubted.close)),
      Stream.retry(retries),
      Stream.runDrain,
    )
  }, Effect.scoped)

  /** The hosts of each source. Two sources can have the same one. */
  const held = new Map<Source, ReadonlyMap<string, Transport>>()
  const isHeld = (host: string) => [...held.values()].some((hosts) => hosts.has(host))

  const take = Effect.fnUntraced(function* (source: Source, hosts: ReadonlyMap<string, Transport>) {
    const before = [...(held.get(source)?.keys() ?? [])]
    const added = [...hosts].filter(([host]) => !isHeld(host))
    held.set(source, hosts)
    for (const [host, transport] of added) {
      yield* FiberMap.remove(fibers, host)
      listener.onAdded(host)
      yield* setMember(host, { status: connecting(host) })
      yield* FiberMap.run(fibers, host, keepConnected(host, transport))
    }
    for (const host of before.filter((each) => !isHeld(each))) {
      yield* FiberMap.remove(fibers, host)
      yield* setMember(host, { status: down(host, `${host} is gone`) })
      const drop = Effect.suspend(() => (listener.onDropped(host), setMember(host, undefined)))
      yield* FiberMap.run(fibers, host, Effect.delay(drop, goneFor))
    }
    yield* setUnknown(source.name, hosts.size > 0 ? undefined : down(source.name, nothingRuns(source)))
  })

  for (const source of sources) {
    // While an engine cannot be asked, the hosts that it had are kept.
    const ask = Effect.matchEffect(source.hosts, {
      onSuccess: (hosts) => take(source, hosts),
      onFailure: ({ message }) => setUnknown(source.name, down(source.name, message)),
    })
    yield* source.isLive ? Effect.forkScoped(Effect.repeat(ask, Schedule.spaced(askingPause))) : ask
  }

  const status = Stream.changes(Stream.map(SubscriptionRef.changes(state), statusesIn))
  const until = (holds: (all: ReadonlyArray<HostStatus>) => boolean) => Stream.runDrain(Stream.takeUntil(status, holds))
  const statuses = () => statusesIn(SubscriptionRef.getUnsafe(state))
  const memberOf = (host: string) => SubscriptionRef.getUnsafe(state).members.get(host)
  const stateOf = (host: string) => memberOf(host)?.status.state

  const settled = yield* Latch.make()
  const arrivals = Stream.changes(Stream.map(status, (all) => all.filter((each) => each.state === "up").length))
  yield* Effect.raceFirst(
    until((all) => all.every((each) => each.state !== "connecting")),
    Stream.runHead(
      Stream.debounce(
        Stream.filter(arrivals, (count) => count > 0),
        grace,
      ),
    ),
  ).pipe(Effect.andThen(settled.open), Effect.forkScoped)

  return {
    status,
    /** All that were named or found, up or not. */
    names: () => statuses().map(({ host }) => host),
    missing: () => statuses().filter((each) => each.state !== "up"),
    /** Waits until every engine has been asked once. */
    asked: Stream.runDrain(
      Stream.takeUntil(SubscriptionRef.changes(state), ({ unknown }) =>
        [...unknown.values()].every((each) => each.state !== "connecting"),
      ),
    ),

    /** Waits for the first attempt to reach a host, and fails at once while it is down. Undefined if there is no such host. */
    reach: Effect.fnUntraced(function* (host: string) {
      if (stateOf(host) === "connecting") yield* until(() => stateOf(host) !== "connecting")
      const now = statuses().find((each) => each.host === host)
      return now && now.state !== "up" ? yield* new Unreachable({ message: outageOf(now) }) : memberOf(host)?.api
    }),

    /** The answers of the hosts that are up when this returns, also of those that came up meanwhile. */
    askAll: Effect.fnUntraced(function* <A>(
      ask: (api: SessionsApi, host: string) => Effect.Effect<ReadonlyArray<A>, Unreachable>,
    ) {
      yield* settled.await
      const answers = new Map<string, ReadonlyArray<A>>()
      const tried = new Set<string>()
      const askOne = Effect.fnUntraced(function* ({ status: { host }, api, doubted }: Member) {
        // Each is asked once, or hosts that keep failing and coming back could hold this up for ever.
        if (api && !tried.has(host)) {
          tried.add(host)
          const answer = yield* Effect.option(Effect.timeout(ask(api, host), patience))
          if (Option.isSome(answer)) return void answers.set(host, answer.value)
        }
        if (stateOf(host) === "up") doubted?.openUnsafe()
        yield* until(() => stateOf(host) !== "up")
      })
      const unheard = () =>
        [...SubscriptionRef.getUnsafe(state).members.values()].filter(
          (each) => each.status.state === "up" && !answers.has(each.status.host),
        )
      while (unheard().length > 0) yield* Effect.forEach(unheard(), askOne, { concurrency: "unbounded" })
      return statuses().flatMap(({ host }) => answers.get(host) ?? [])
    }),
  }
})
