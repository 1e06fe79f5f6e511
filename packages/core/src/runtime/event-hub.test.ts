import { Effect, Stream } from "effect"
import { expect, test } from "vitest"
import { eventBacklog, makeEventHub } from "./event-hub.ts"

test("a stalled subscriber stalls nobody, learns how much it missed, and is listed afresh", () =>
  Effect.gen(function* () {
    const hub = yield* makeEventHub
    const pull = yield* Stream.toPull(hub.subscribe(() => []))
    expect(yield* pull).toMatchObject([{ type: "pty.listed" }])
    for (let id = 0; id < eventBacklog + 5; id++) hub.publish({ type: "pty.deleted", properties: { id: `${id}` } })
    expect(yield* pull).toMatchObject([{ type: "pty.missed", properties: { count: 5 } }, { type: "pty.listed" }])
    hub.publish({ type: "pty.deleted", properties: { id: "next" } })
    expect(yield* pull).toEqual([{ type: "pty.deleted", properties: { id: "next" } }])
  }).pipe(Effect.scoped, Effect.runPromise))
