import { Hosts, Sessions, type ViewRequest } from "@ptyard/core"
import { branchOf } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Stream from "effect/Stream"
import { layoutOf } from "../model/layout.ts"
import { outageOf } from "../model/list.ts"
import type { Message } from "../model/messages.ts"
import type { Model, Settings } from "../model/model.ts"
import { needsClock, usageInterval } from "../model/refresh-rate.ts"
import { temporarySize } from "../model/normalize.ts"

/** Hands a message to the model. */
export type Post = (message: Message) => Effect.Effect<void>

/** The pause before a stream that has failed is opened again. */
export const retryAfter = "1 second"
/**
 * Milliseconds between screen updates: for the selected session, the other panes of a split, the other tiles of the
 * grid, and a session whose history is open. Tiles are glanced at, not read, and there can be sixteen.
 */
const intervals = { selected: 33, inSplit: 66, inGrid: 200, inHistory: 3_600_000 }

/** How often the branches are read again. A person who changes a branch has it in their shell's prompt meanwhile. */
const branchInterval = 5000

/** Tells the model each workspace's branch. The workspace that the dashboard opened on may have no session to list it. */
export const readWorkspaces = (post: Post, { opensOn, host }: Settings): Effect.Effect<void, never, Sessions> =>
  Sessions.use((sessions) => sessions.workspaces()).pipe(
    Effect.flatMap((listed) => {
      const own = opensOn?.folder && host === undefined ? [{ ...opensOn, branch: branchOf(opensOn.folder) }] : []
      return post({ kind: "workspaces", workspaces: [...own, ...listed] })
    }),
    // The events report an outage.
    Effect.ignore,
  )

/** Follows the sessions, their hosts, their load, their branches and the clock, for as long as the scope lasts. */
export const startFeeds = Effect.fnUntraced(function* (post: Post, model: () => Model, showing: () => boolean) {
  const sessions = yield* Sessions
  const hosts = yield* Hosts
  const events = sessions.events({ listed: true }).pipe(
    Stream.runForEach((event) => post({ kind: "event", event })),
    Effect.catch(({ message }) => post({ kind: "lost", reason: message })),
    Effect.andThen(Effect.sleep(retryAfter)),
  )
  const usage = sessions.usage().pipe(
    Effect.flatMap((samples) => post({ kind: "usage", usage: samples })),
    // The events report an outage.
    Effect.catchTag("Unreachable", () => Effect.void),
    Effect.when(Effect.sync(() => showing() && model().connectionError === undefined)),
    Effect.andThen(() => Effect.sleep(usageInterval(model()))),
  )
  const hasCheckouts = () => model().branches.size > 0
  const branches = Effect.suspend(() => readWorkspaces(post, model().settings)).pipe(
    Effect.when(Effect.sync(() => showing() && model().connectionError === undefined && hasCheckouts())),
    (read) => Effect.suspend(() => Effect.delay(read, Math.max(branchInterval, usageInterval(model())))),
  )
  const clock = post({ kind: "tick" }).pipe(
    Effect.when(Effect.sync(() => needsClock(model()))),
    Effect.delay("1 second"),
  )
  const hostChanges = Stream.runForEach(hosts, (all) => post({ kind: "hosts", hosts: all }))
  const forever = [events, usage, branches, clock].map((feed) => Effect.forever(feed))
  yield* Effect.all([...forever, hostChanges], { concurrency: "unbounded" })
})

/** The sessions whose screens are in sight, how often each is wanted, and the size that it is to have meanwhile. */
export const viewsOf = (model: Model): Array<ViewRequest> => {
  const { panes, parts } = layoutOf(model)
  const { mode } = model
  const intervalOf = (id: string) => {
    if (mode.kind === "history" && id === mode.id) return intervals.inHistory
    return id === model.selected ? intervals.selected : parts ? intervals.inSplit : intervals.inGrid
  }
  return panes
    .filter(({ info }) => info.id !== model.settings.ownId && outageOf(model, info) === undefined)
    .map((pane) => ({ id: pane.info.id, interval: intervalOf(pane.info.id), ...temporarySize(model, pane) }))
}

/** Gives a function that takes the wanted views, starts following the new ones, and stops following all others. */
export const makeViews = Effect.fnUntraced(function* (post: Post) {
  const sessions = yield* Sessions
  const fibers = yield* FiberMap.make<string>()
  const follow = (view: ViewRequest) =>
    sessions.view(view).pipe(
      Stream.runForEach((screen) => post({ kind: "screen", id: view.id, screen })),
      // The events say whether the session or its host is gone, and this fiber then ends.
      Effect.catch(() => Effect.void),
      Effect.andThen(Effect.sleep(retryAfter)),
      Effect.forever,
    )
  return Effect.fnUntraced(function* (views: ReadonlyArray<ViewRequest>) {
    const wanted = new Map(views.map((view) => [JSON.stringify(view), view]))
    // Ending a remote stream may take a round trip, which no key should wait for.
    for (const [key, fiber] of fibers) {
      if (wanted.has(key)) wanted.delete(key)
      else fiber.interruptUnsafe()
    }
    for (const [key, view] of wanted) yield* FiberMap.run(fibers, key, follow(view))
  })
})
