import * as Effect from "effect/Effect"
import * as PubSub from "effect/PubSub"
import * as Stream from "effect/Stream"
import type { SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"

/** How far a subscriber may fall behind before it misses events. */
export const eventBacklog = 8192

/** The PubSub of all sessions. It carries events, never bytes, and slides past a subscriber that stalls. */
export interface EventHub {
  publish(event: SessionEvent): void
  /** With `list`, the stream starts with the sessions as they stood just before its first event. */
  subscribe(list?: () => ReadonlyArray<Info>): Stream.Stream<SessionEvent>
}

export const makeEventHub: Effect.Effect<EventHub> = Effect.gen(function* () {
  const pubsub = yield* PubSub.sliding<readonly [number, SessionEvent]>(eventBacklog)
  let published = 0

  return {
    publish: (event) => {
      const entry = [++published, event] as const
      // When the PubSub is full, `publishUnsafe` refuses the event. `publish` drops the oldest, and never suspends.
      if (!PubSub.publishUnsafe(pubsub, entry)) Effect.runSync(PubSub.publish(pubsub, entry))
    },
    subscribe: (list) =>
      Stream.unwrap(
        Effect.map(PubSub.subscribe(pubsub), (subscription) => {
          let seen = published
          const listing = (): Array<SessionEvent> => {
            if (!list) return []
            seen = published
            return [{ type: "pty.listed", properties: { sessions: list() } }]
          }
          const accept = ([number, event]: readonly [number, SessionEvent]): Array<SessionEvent> => {
            if (number <= seen) return []
            const count = number - seen - 1
            seen = number
            return count === 0
              ? [event]
              : [{ type: "pty.missed", properties: { count } }, ...(list ? listing() : [event])]
          }
          // A publish wakes subscribers inside the actor's stack, so they yield before they act on an event.
          const next = PubSub.takeAll(subscription).pipe(
            Effect.tap(Effect.yieldNow),
            Effect.map((entries) => entries.flatMap(accept)),
          )
          return Stream.concat(Stream.fromIterable(listing()), Stream.fromIterableEffectRepeat(next))
        }),
      ),
  }
})
