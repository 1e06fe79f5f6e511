// The members' sessions as they were last heard of, and their events as one stream.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isDeepStrictEqual } from "node:util"
import type { SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeEventHub } from "../runtime/event-hub.ts"

type ById = ReadonlyMap<string, Info>

export interface EventRules {
  /** How a member's session is shown among the others. */
  readonly label: (member: string, info: Info) => Info
  /** How subscribers hear of the sessions of a member that connects: in one new listing of all, or in an event for each. */
  readonly announce: "listing" | "each session"
}

const listing = (sessions: ReadonlyArray<Info>): SessionEvent => ({ type: "pty.listed", properties: { sessions } })

const deleted = (id: string): SessionEvent => ({ type: "pty.deleted", properties: { id } })

const countChanges = (before: ById, after: ById) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .length

const eventsBetween = (before: ById, after: ById): Array<SessionEvent> => [
  ...Array.from(after.values(), (info): SessionEvent => ({
    type: before.has(info.id) ? "pty.updated" : "pty.created",
    properties: { info },
  })),
  ...[...before.keys()].filter((id) => !after.has(id)).map(deleted),
]

/** A member that is down keeps its last known sessions in the list, until it is dropped. */
export const mergeEvents = Effect.fnUntraced(function* ({ label, announce }: EventRules) {
  const hub = yield* makeEventHub
  /** The sessions of each member, in the order of the members. Undefined until a member has first answered. */
  const known = new Map<string, Map<string, Info> | undefined>()
  const sessionsOf = (member: string): Array<Info> => [...(known.get(member)?.values() ?? [])]
  const list = () => [...known.keys()].flatMap(sessionsOf)

  const onListing = (member: string, sessions: ReadonlyArray<Info>): Array<SessionEvent> => {
    const before = known.get(member)
    const now = new Map(sessions.map((info) => [info.id, label(member, info)]))
    known.set(member, now)
    if (announce === "each session") return eventsBetween(before ?? new Map(), now)
    // What changed while a member was away is the least that its events would have told.
    const count = countChanges(before ?? now, now)
    return count > 0 ? [{ type: "pty.missed", properties: { count } }, listing(list())] : [listing(list())]
  }

  const translate = (member: string, event: SessionEvent): Array<SessionEvent> => {
    if (event.type === "pty.listed") return onListing(member, event.properties.sessions)
    if (event.type === "pty.deleted") known.get(member)?.delete(event.properties.id)
    if (event.type !== "pty.created" && event.type !== "pty.updated") return [event]
    const info = label(member, event.properties.info)
    known.get(member)?.set(info.id, info)
    return [{ type: event.type, properties: { info } }]
  }

  /** This process's own events are not copied through the hub, so its listing is never older than a call's answer. */
  const subscribeWith = Effect.fnUntraced(function* (own: SessionsApi) {
    const ours = yield* Stream.toPull(own.events({ listed: true }))
    const theirs = yield* Stream.toPull(hub.subscribe(list))
    // Both streams are subscribed to before the first listing is given, so that nothing between the two is missed.
    const [first] = yield* Effect.orDie(Effect.all([ours, theirs]))
    const theirsWithOurListing = Stream.mapEffect(Stream.fromPull(Effect.succeed(theirs)), (event) =>
      event.type === "pty.listed" ? Effect.map(own.list(), listing) : Effect.succeed(event),
    )
    const rest = Stream.merge(Stream.fromPull(Effect.succeed(ours)), theirsWithOurListing)
    return Stream.map(Stream.concat(Stream.fromIterable(first), rest), (event) =>
      event.type === "pty.listed" ? listing([...event.properties.sessions, ...list()]) : event,
    )
  })

  return {
    list,
    sessionsOf,
    memberWith: (id: string): string | undefined => [...known].find(([, sessions]) => sessions?.has(id))?.[0],

    onAdded: (member: string): void => {
      if (!known.has(member)) known.set(member, undefined)
    },
    /** The first event after each connection is a `pty.listed`. */
    onEvent: (member: string, event: SessionEvent): void => translate(member, event).forEach(hub.publish),
    onDropped: (member: string): void => {
      const sessions = sessionsOf(member)
      known.delete(member)
      for (const { id } of sessions) hub.publish(deleted(id))
    },

    subscribe: (listed: boolean, own: SessionsApi | undefined): ReturnType<SessionsApi["events"]> => {
      const all = own ? Stream.unwrap(subscribeWith(own)) : hub.subscribe(listed ? list : undefined)
      return listed ? all : Stream.filter(all, ({ type }) => type !== "pty.listed")
    },
  }
})
