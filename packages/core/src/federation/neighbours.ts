import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Stream from "effect/Stream"
import { afterEvent } from "../client/notifier.ts"
import { openTerminalLink } from "../client/terminal-link.ts"
import { SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import { type Info, isOver } from "../domain/info.ts"
import { findByName, isCalled } from "../domain/names.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeRemote } from "../remote/client.ts"
import { makeEventHub } from "../runtime/event-hub.ts"
import { neighbourPatienceMs, neighbourTransport, socketsIn, unreachableStacks } from "./neighbour-sockets.ts"
import { type Location, routed } from "./routing.ts"

interface Neighbour {
  api?: SessionsApi
  sessions: ReadonlyArray<Info>
  /** Its first listing has come, or is no longer waited for. */
  readonly met: Deferred.Deferred<void>
}

const label = (info: Info) => info

/** `own`, which listens on `ownPath`, together with the sessions of the others that serve its home. */
export const withNeighbours = Effect.fnUntraced(function* (own: SessionsApi, home: string, ownPath: string) {
  const fork = yield* FiberSet.makeRuntime<never>()
  const hub = yield* makeEventHub
  const neighbours = new Map<string, Neighbour>()

  const replaceSessions = (neighbour: Neighbour, sessions: ReadonlyArray<Info>) => {
    const before = new Set(neighbour.sessions.map(({ id }) => id))
    neighbour.sessions = sessions
    for (const info of sessions)
      hub.publish({ type: before.delete(info.id) ? "pty.updated" : "pty.created", properties: { info } })
    for (const id of before) hub.publish({ type: "pty.deleted", properties: { id } })
  }

  const follow = Effect.fnUntraced(function* (path: string, neighbour: Neighbour) {
    const met = Deferred.succeed(neighbour.met, undefined)
    yield* Effect.addFinalizer(() =>
      Effect.andThen(
        Effect.sync(() => {
          neighbours.delete(path)
          replaceSessions(neighbour, [])
        }),
        met,
      ),
    )
    yield* Effect.forkScoped(Effect.delay(met, neighbourPatienceMs))
    const { sessions: api } = yield* makeRemote(neighbourTransport(home, path))
    neighbour.api = api
    yield* Stream.runForEach(api.events({ listed: true }), (event) => {
      if (event.type === "pty.listed") {
        replaceSessions(neighbour, event.properties.sessions)
        return met
      }
      neighbour.sessions = afterEvent(neighbour.sessions, event)
      return Effect.sync(() => hub.publish(event))
    })
  }, Effect.scoped)

  /** Connects to the neighbours that have appeared since the last scan. */
  const look = Effect.suspend(() => {
    for (const path of socketsIn(home)) {
      if (path === ownPath || neighbours.has(path)) continue
      const neighbour: Neighbour = { sessions: [], met: Deferred.makeUnsafe() }
      neighbours.set(path, neighbour)
      fork(Effect.ignore(follow(path, neighbour)))
    }
    return Effect.forEach(neighbours.values(), ({ met }) => Deferred.await(met), { discard: true })
  })
  fork(Effect.forever(Effect.andThen(look, Effect.sleep("1 second"))))

  const theirs = () => [...neighbours.values()].flatMap(({ sessions }) => sessions)

  const askAll = <A>(
    ask: (api: SessionsApi) => Effect.Effect<ReadonlyArray<A>, Unreachable>,
    otherwise: (silent: Neighbour) => ReadonlyArray<A>,
  ) =>
    Effect.gen(function* () {
      yield* look
      const askOne = (each: Neighbour) =>
        each.api && each.sessions.length > 0
          ? Effect.orElseSucceed(Effect.timeout(ask(each.api), neighbourPatienceMs), () => otherwise(each))
          : Effect.succeed([])
      const others = yield* Effect.forEach([...neighbours.values()], askOne, { concurrency: "unbounded" })
      return [...(yield* ask(own)), ...others.flat()]
    })

  /** A name means one of our own, unless that is what an earlier run of a neighbour's stack has left. */
  const locate = Effect.fnUntraced(function* (
    wanted: string,
  ): Effect.fn.Return<Location, SessionNotFound | Unreachable> {
    const here = { api: own, id: wanted, label }
    const mine = yield* Effect.orElseSucceed(own.get({ id: wanted }), () => undefined)
    if (mine && (mine.id === wanted || mine.stack === null || !isOver(mine))) return here
    yield* look
    const called = theirs().filter(
      (info) => isCalled(info, wanted) && (!mine || (info.stack === mine.stack && !isOver(info))),
    )
    if (called.length === 0) {
      const [why] = yield* unreachableStacks(home, ownPath)
      return why ? yield* new Unreachable({ message: `cannot tell which session "${wanted}" is, since ${why}` }) : here
    }
    if (called.length > 1 && called.every(({ stack }) => stack === called[0]?.stack)) {
      const message = `several stacks in the foreground have "${wanted}"; say which by its id: ${called.map(({ id }) => id).join(", ")}`
      return yield* new SessionNotFound({ id: wanted, message })
    }
    const found = called.find(({ id }) => id === wanted) ?? findByName(called, wanted)
    if (found instanceof SessionNotFound) return yield* found
    const api = [...neighbours.values()].find(({ sessions }) => sessions.includes(found))?.api
    return api ? { api, id: found.id, label } : here
  })

  const listing = (sessions: ReadonlyArray<Info>): SessionEvent => ({
    type: "pty.listed",
    properties: { sessions: [...sessions, ...theirs()] },
  })

  /** Each subscription starts with a listing, so that nothing between the two is missed. */
  const events = (listed: boolean) =>
    Stream.unwrap(
      Effect.gen(function* () {
        yield* look
        const [ours, others] = [
          yield* Stream.toPull(own.events({ listed: true })),
          yield* Stream.toPull(hub.subscribe(theirs)),
        ]
        const [first] = yield* Effect.orDie(Effect.all([ours, others]))
        const rest = Stream.merge(
          Stream.fromPull(Effect.succeed(ours)),
          Stream.mapEffect(Stream.fromPull(Effect.succeed(others)), (event) =>
            event.type === "pty.listed"
              ? Effect.map(own.list(), (sessions): SessionEvent => ({ type: "pty.listed", properties: { sessions } }))
              : Effect.succeed(event),
          ),
        )
        return Stream.concat(Stream.fromIterable(first), rest).pipe(
          Stream.filter(({ type }) => listed || type !== "pty.listed"),
          Stream.map((event) => (event.type === "pty.listed" ? listing(event.properties.sessions) : event)),
        )
      }),
    )

  const sessions: SessionsApi = {
    ...routed(locate),
    create: own.create,
    list: (request) =>
      askAll(
        (api) => api.list(request),
        (silent) => silent.sessions,
      ),
    usage: (request) =>
      askAll(
        (api) => api.usage(request),
        () => [],
      ),
    events: (request) => events(request?.listed ?? false),
    link: (request) => Effect.flatMap(locate(request.id), ({ api, id }) => openTerminalLink(api, { ...request, id })),
  }
  return sessions
})
