import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { isDeepStrictEqual } from "node:util"
import { InvalidRequest, SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"
import { findByName } from "../domain/names.ts"
import type { Target } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { outageOf, watchHosts } from "./host-watch.ts"

/** The session that an id or a name means among those of several hosts. No host wins over another. */
const findAmong = (all: ReadonlyArray<Info>, wanted: string): Info | SessionNotFound | undefined => {
  const holders = all.filter(({ id, name, stack }) => [id, name, stack && `${stack}/${name}`].includes(wanted))
  const choices = [...new Set(holders.map(({ host }) => `${host}:${wanted}`))]
  if (choices.length === 0) return undefined
  if (choices.length === 1) return holders.find(({ id }) => id === wanted) ?? findByName(holders, wanted)
  const message = `several hosts have a session "${wanted}"; say which: ${choices.join(", ")}`
  return new SessionNotFound({ id: wanted, message })
}

const countChanges = (before: ReadonlyMap<string, Info>, after: ReadonlyMap<string, Info>) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((id) => !isDeepStrictEqual(before.get(id), after.get(id)))
    .length

/** One `Sessions` over several hosts. Ids are unique everywhere; a name can be qualified as `HOST:NAME`. */
export const mergeHosts = Effect.fnUntraced(function* (hosts: ReadonlyMap<string, SessionsApi>) {
  const watch = yield* watchHosts(hosts)

  const hostOf = new Map<string, string>()
  const from = (host: string) => (info: Info) => {
    hostOf.set(info.id, host)
    return { ...info, host }
  }

  const list = () => watch.askAll((api, host) => Effect.map(api.list(), (all) => all.map(from(host))))

  const apiOf = Effect.fnUntraced(function* (host: string) {
    const api = hosts.get(host)
    if (!api) return yield* new InvalidRequest({ message: `no host "${host}" was given` })
    yield* watch.requireUp(host)
    return api
  })

  const search = Effect.fnUntraced(function* (wanted: string) {
    const all = yield* list()
    const missing = yield* watch.missing
    const found = findAmong(all, wanted)
    if (!found && missing.length > 0) {
      const message = `no session "${wanted}" on the hosts that answered; ${missing.map(outageOf).join("; ")}`
      return yield* new Unreachable({ message })
    }
    const info = found ?? findByName(all, wanted)
    return info instanceof SessionNotFound ? yield* info : info.id
  })

  const locate = Effect.fnUntraced(function* (wanted: string) {
    const prefix = [...hosts.keys()].find((host) => wanted.startsWith(`${host}:`))
    const id = prefix ? wanted.slice(prefix.length + 1) : hostOf.has(wanted) ? wanted : yield* search(wanted)
    const host = prefix ?? hostOf.get(id) ?? ""
    return { id, host, api: yield* apiOf(host) }
  })

  const route =
    <R extends Target, A, E>(pick: (api: SessionsApi, host: string) => (request: R) => Effect.Effect<A, E>) =>
    (request: R) =>
      Effect.flatMap(locate(request.id), ({ id, host, api }) => pick(api, host)({ ...request, id }))
  const routeInfo = <R extends Target, E>(pick: (api: SessionsApi) => (request: R) => Effect.Effect<Info, E>) =>
    route((api, host) => (request: R) => Effect.map(pick(api)(request), from(host)))
  const routeStream = <R extends Target, A, E>(pick: (api: SessionsApi) => (request: R) => Stream.Stream<A, E>) => {
    const open = route((api) => (request: R) => Effect.succeed(pick(api)(request)))
    return (request: R) => Stream.unwrap(open(request))
  }

  const events = (listed: boolean) =>
    Stream.suspend(() => {
      const known = new Map<string, Map<string, Info>>()
      const listing = (): Array<SessionEvent> => {
        const sessions = [...hosts.keys()].flatMap((host) => [...(known.get(host)?.values() ?? [])])
        return listed ? [{ type: "pty.listed", properties: { sessions } }] : []
      }
      const translate = (host: string, event: SessionEvent): Array<SessionEvent> => {
        if (event.type === "pty.listed") {
          const now = new Map(event.properties.sessions.map((info) => [info.id, from(host)(info)]))
          // What changed while a host was away is the least that its events would have told.
          const count = countChanges(known.get(host) ?? now, now)
          known.set(host, now)
          return count > 0 ? [{ type: "pty.missed", properties: { count } }, ...listing()] : listing()
        }
        if (event.type === "pty.deleted") {
          known.get(host)?.delete(event.properties.id)
          hostOf.delete(event.properties.id)
        }
        if (event.type !== "pty.created" && event.type !== "pty.updated") return [event]
        const info = from(host)(event.properties.info)
        known.get(host)?.set(info.id, info)
        return [{ type: event.type, properties: { info } }]
      }
      // A host that is down keeps its last known sessions in the list.
      const follow = ([host, api]: readonly [string, SessionsApi]) =>
        Stream.unwrap(Effect.as(watch.untilUp(host), api.events({ listed: true }))).pipe(
          Stream.retry(Schedule.spaced("1 second")),
          Stream.map((event) => ({ host, event })),
        )
      const merged = Stream.mergeAll(Array.from(hosts, follow), { concurrency: "unbounded" }).pipe(
        Stream.map(({ host, event }) => translate(host, event)),
        Stream.flattenIterable,
      )
      return Stream.concat(Stream.fromIterable(listing()), merged)
    })

  const sessions: SessionsApi = {
    create: ({ host = [...hosts.keys()][0] ?? "", ...request } = {}) =>
      Effect.flatMap(apiOf(host), (api) => Effect.map(api.create(request), from(host))),
    list,
    get: routeInfo((api) => api.get),
    update: routeInfo((api) => api.update),
    resize: routeInfo((api) => api.resize),
    stop: routeInfo((api) => api.stop),
    restart: routeInfo((api) => api.restart),
    write: route((api) => api.write),
    send: route((api) => api.send),
    keys: route((api) => api.keys),
    signal: route((api) => api.signal),
    remove: route((api) => api.remove),
    awaitExit: route((api) => api.awaitExit),
    wait: route((api) => api.wait),
    exec: route((api) => api.exec),
    commands: route((api) => api.commands),
    screen: route((api) => api.screen),
    view: routeStream((api) => api.view),
    output: routeStream((api) => api.output),
    attach: routeStream((api) => api.attach),
    logs: routeStream((api) => api.logs),
    lock: routeStream((api) => api.lock),
    events: (request) => events(request?.listed ?? false),
    usage: (request) => watch.askAll((api) => api.usage(request)),
  }
  return { sessions, status: watch.status }
})
