// The events of several hosts as one stream.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isDeepStrictEqual } from "node:util"
import type { SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"
import { makeEventHub } from "../runtime/event-hub.ts"
import type { HostListener } from "./members.ts"

const countChanges = (before: ReadonlyMap<string, Info>, after: ReadonlyMap<string, Info>) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .length

/** A host that is down keeps its last known sessions in the list, until it is dropped. `label` gives a session its host. */
export const mergeEvents = Effect.fnUntraced(function* (label: (host: string, info: Info) => Info) {
  const hub = yield* makeEventHub
  /** The sessions of each host, in the order of the hosts. Undefined until a host has first answered. */
  const known = new Map<string, Map<string, Info> | undefined>()
  const list = () => [...known.values()].flatMap((sessions) => [...(sessions?.values() ?? [])])

  const translate = (host: string, event: SessionEvent): Array<SessionEvent> => {
    if (event.type === "pty.listed") {
      const now = new Map(event.properties.sessions.map((info) => [info.id, label(host, info)]))
      // What changed while a host was away is the least that its events would have told.
      const count = countChanges(known.get(host) ?? now, now)
      known.set(host, now)
      const listing: SessionEvent = { type: "pty.listed", properties: { sessions: list() } }
      return count > 0 ? [{ type: "pty.missed", properties: { count } }, listing] : [listing]
    }
    if (event.type === "pty.deleted") known.get(host)?.delete(event.properties.id)
    if (event.type !== "pty.created" && event.type !== "pty.updated") return [event]
    const info = label(host, event.properties.info)
    known.get(host)?.set(info.id, info)
    return [{ type: event.type, properties: { info } }]
  }

  const listener: HostListener = {
    onAdded: (host) => {
      if (!known.has(host)) known.set(host, undefined)
    },
    onEvent: (host, event) => translate(host, event).forEach(hub.publish),
    onDropped: (host) => {
      const ids = [...(known.get(host)?.keys() ?? [])]
      known.delete(host)
      for (const id of ids) hub.publish({ type: "pty.deleted", properties: { id } })
    },
  }

  const events = (listed: boolean): Stream.Stream<SessionEvent> =>
    listed ? hub.subscribe(list) : Stream.filter(hub.subscribe(), ({ type }) => type !== "pty.listed")

  return { listener, events }
})
