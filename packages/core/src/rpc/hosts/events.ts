// The events of several hosts as one stream.
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Queue from "effect/Queue"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { isDeepStrictEqual } from "node:util"
import type { SessionEvent } from "../../domain/events.ts"
import type { HostStatus } from "../../domain/hosts.ts"
import type { Info } from "../../domain/info.ts"
import type { HostWatch } from "./watch.ts"

/** An event of a host, or without one, word that the host has been dropped. */
interface News {
  readonly host: string
  readonly event?: SessionEvent
}

const countChanges = (before: ReadonlyMap<string, Info>, after: ReadonlyMap<string, Info>) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .length

/** Follows each host while it is up. */
const newsOf = (watch: HostWatch): Stream.Stream<News> =>
  Stream.unwrap(
    Effect.gen(function* () {
      const queue = yield* Queue.bounded<News>(1024)
      const followers = yield* FiberMap.make<string>()
      const follow = (host: string) =>
        Stream.unwrap(Effect.map(watch.reach(host), (api) => api?.events({ listed: true }) ?? Stream.empty)).pipe(
          Stream.runForEach((event) => Queue.offer(queue, { host, event })),
          Effect.ignore,
          Effect.repeat(Schedule.spaced("1 second")),
        )
      let before: ReadonlyArray<string> = []
      const keepUp = Effect.fnUntraced(function* (all: ReadonlyArray<HostStatus>) {
        for (const { host, state } of all) {
          yield* state === "up"
            ? FiberMap.run(followers, host, follow(host), { onlyIfMissing: true })
            : FiberMap.remove(followers, host)
        }
        const now = all.map(({ host }) => host)
        for (const host of before) if (!now.includes(host)) yield* Queue.offer(queue, { host })
        before = now
      })
      yield* Effect.forkScoped(Stream.runForEach(watch.status, keepUp))
      return Stream.fromQueue(queue)
    }),
  )

/** A host that is down keeps its last known sessions in the list, until it is dropped. `label` gives a session its host. */
export const mergeEvents = (
  watch: HostWatch,
  label: (host: string, info: Info) => Info,
  listed: boolean,
): Stream.Stream<SessionEvent> =>
  Stream.suspend(() => {
    const known = new Map<string, Map<string, Info>>()
    const listing = (): Array<SessionEvent> => {
      const hosts = new Set([...watch.names(), ...known.keys()])
      return listed
        ? [
            {
              type: "pty.listed",
              properties: { sessions: [...hosts].flatMap((host) => [...(known.get(host)?.values() ?? [])]) },
            },
          ]
        : []
    }
    const translate = ({ host, event }: News): Array<SessionEvent> => {
      if (!event) {
        const ids = [...(known.get(host)?.keys() ?? [])]
        known.delete(host)
        return ids.map((id) => ({ type: "pty.deleted", properties: { id } }))
      }
      if (event.type === "pty.listed") {
        const now = new Map(event.properties.sessions.map((info) => [info.id, label(host, info)]))
        // What changed while a host was away is the least that its events would have told.
        const count = countChanges(known.get(host) ?? now, now)
        known.set(host, now)
        return count > 0 ? [{ type: "pty.missed", properties: { count } }, ...listing()] : listing()
      }
      if (event.type === "pty.deleted") known.get(host)?.delete(event.properties.id)
      if (event.type !== "pty.created" && event.type !== "pty.updated") return [event]
      const info = label(host, event.properties.info)
      known.get(host)?.set(info.id, info)
      return [{ type: event.type, properties: { info } }]
    }
    return Stream.concat(Stream.fromIterable(listing()), Stream.flattenIterable(Stream.map(newsOf(watch), translate)))
  })
