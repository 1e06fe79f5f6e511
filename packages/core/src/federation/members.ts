// The other daemons of a federation. Each has a connection that is kept up, so that no request has to wait for an attempt
// to reach one that is down.
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Latch from "effect/Latch"
import * as Option from "effect/Option"
import type * as Schedule from "effect/Schedule"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { Unreachable } from "../domain/errors.ts"
import type { HostStatus } from "../domain/hosts.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { type EventRules, mergeEvents } from "./events.ts"

interface MemberRules extends EventRules {
  /** How long a member may take over a question to all. */
  readonly timeout: Duration.Input
  /**
   * When to connect again to a member that was lost or has timed out. Without it, a member that is lost has ended, and
   * one that times out keeps its connection, and is answered for from what was last heard.
   */
  readonly reconnect?: Schedule.Schedule<unknown, Unreachable>
}

interface Member {
  readonly status: HostStatus
  readonly api?: SessionsApi
  /** Opened to have the member marked as down and connected anew. */
  readonly timedOut?: Latch.Latch
}

export const connecting = (host: string): HostStatus => ({ host, state: "connecting", error: null })
export const down = (host: string, error: string): HostStatus => ({ host, state: "down", error })
export const describeOutage = ({ host, error }: HostStatus): string => error ?? `${host} has not answered yet`

const withEntry = <V>(map: ReadonlyMap<string, V>, key: string, value: V | undefined) => {
  const next = new Map(map)
  if (value === undefined) next.delete(key)
  else next.set(key, value)
  return next
}

interface State {
  readonly members: ReadonlyMap<string, Member>
  /** Names that stand for members which are not known yet. Each is listed like a member that is not up. */
  readonly placeholders: ReadonlyMap<string, HostStatus>
}

const statusesIn = ({ members, placeholders }: State): Array<HostStatus> => [
  ...Array.from(members.values(), ({ status }) => status),
  ...[...placeholders.values()].filter(({ host }) => !members.has(host)),
]

export const makeMembers = Effect.fnUntraced(function* (rules: MemberRules) {
  const events = yield* mergeEvents(rules)
  const state = yield* SubscriptionRef.make<State>({ members: new Map(), placeholders: new Map() })
  const fibers = yield* FiberMap.make<string>()

  const setMember = (name: string, member: Member | undefined) =>
    SubscriptionRef.update(state, (now) => ({ ...now, members: withEntry(now.members, name, member) }))
  const memberOf = (name: string) => SubscriptionRef.getUnsafe(state).members.get(name)
  const stateOf = (name: string) => memberOf(name)?.status.state
  const statuses = () => statusesIn(SubscriptionRef.getUnsafe(state))
  const status = Stream.changes(Stream.map(SubscriptionRef.changes(state), statusesIn))
  const until = (holds: (all: ReadonlyArray<HostStatus>) => boolean) =>
    Effect.suspend(() => (holds(statuses()) ? Effect.void : Stream.runDrain(Stream.takeUntil(status, holds))))

  const drop = (name: string) =>
    Effect.suspend(() => {
      events.onDropped(name)
      return setMember(name, undefined)
    })

  const stayConnected = Effect.fnUntraced(function* (name: string, connect: Effect.Effect<SessionsApi, never, Scope>) {
    const api = yield* connect
    const timedOut = Latch.makeUnsafe()
    const setStatus = (next: HostStatus) => setMember(name, { status: next, api, timedOut })
    const silence = new Unreachable({ message: `the daemon on ${name} has stopped answering` })
    const connection = api.events({ listed: true }).pipe(
      Stream.interruptWhen(Effect.andThen(timedOut.await, Effect.fail(silence))),
      Stream.tap((event) => {
        events.onEvent(name, event)
        return event.type === "pty.listed" ? setStatus({ host: name, state: "up", error: null }) : Effect.void
      }),
    )
    if (!rules.reconnect) return yield* Effect.ensuring(Effect.ignore(Stream.runDrain(connection)), drop(name))
    yield* connection.pipe(
      Stream.tapError(({ message }) => Effect.andThen(setStatus(down(name, message)), timedOut.close)),
      Stream.retry(rules.reconnect),
      Stream.runDrain,
    )
  }, Effect.scoped)

  /**
   * The answers of the members that are up when this returns, also of those that came up meanwhile. `lastHeard` answers
   * for a member that keeps its connection although it has timed out.
   */
  const askAll = Effect.fnUntraced(function* <A>(
    ask: (api: SessionsApi, member: string) => Effect.Effect<ReadonlyArray<A>, unknown>,
    lastHeard: (sessions: ReadonlyArray<Info>) => ReadonlyArray<A>,
  ) {
    const answers = new Map<string, ReadonlyArray<A>>()
    const asked = new Set<string>()

    const askOne = Effect.fnUntraced(function* ({ status: { host: name }, api, timedOut }: Member) {
      // Each member is asked once, or members that keep failing and coming back could hold this up for ever.
      const mayAsk = api !== undefined && !asked.has(name)
      asked.add(name)
      const answer = mayAsk ? yield* Effect.option(Effect.timeout(ask(api, name), rules.timeout)) : Option.none()
      if (Option.isSome(answer)) {
        answers.set(name, answer.value)
      } else if (!rules.reconnect) {
        answers.set(name, lastHeard(events.sessionsOf(name)))
      } else {
        if (stateOf(name) === "up") timedOut?.openUnsafe()
        yield* until(() => stateOf(name) !== "up")
      }
    })

    const unheard = () =>
      [...SubscriptionRef.getUnsafe(state).members.values()].filter(
        (member) => member.status.state === "up" && !answers.has(member.status.host),
      )
    while (unheard().length > 0) yield* Effect.forEach(unheard(), askOne, { concurrency: "unbounded" })
    return statuses().flatMap(({ host }) => answers.get(host) ?? [])
  })

  return {
    events,
    label: rules.label,
    askAll,
    /** How each member and placeholder stands: now, and as a stream of changes. */
    statuses,
    status,
    until,
    has: (name: string): boolean => memberOf(name) !== undefined,

    add: Effect.fnUntraced(function* (name: string, connect: Effect.Effect<SessionsApi, never, Scope>) {
      yield* FiberMap.remove(fibers, name)
      events.onAdded(name)
      yield* setMember(name, { status: connecting(name) })
      yield* FiberMap.run(fibers, name, stayConnected(name, connect))
    }),

    /** Disconnects a member, which stays in sight for a while as down. */
    retire: Effect.fnUntraced(function* (name: string, inSightFor: Duration.Input) {
      yield* FiberMap.remove(fibers, name)
      yield* setMember(name, { status: down(name, `${name} is gone`) })
      yield* FiberMap.run(fibers, name, Effect.delay(drop(name), inSightFor))
    }),

    setPlaceholder: (name: string, next: HostStatus | undefined): Effect.Effect<void> =>
      SubscriptionRef.update(state, (now) => ({ ...now, placeholders: withEntry(now.placeholders, name, next) })),

    /** Waits for the first attempt to reach a member, and fails at once while it is down. Undefined if there is none. */
    reach: Effect.fnUntraced(function* (name: string) {
      yield* until(() => stateOf(name) !== "connecting")
      const now = statuses().find(({ host }) => host === name)
      if (now && now.state !== "up") return yield* new Unreachable({ message: describeOutage(now) })
      return memberOf(name)?.api
    }),
  }
})

export type Members = Effect.Success<ReturnType<typeof makeMembers>>
