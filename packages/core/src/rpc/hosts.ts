import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { InvalidRequest, SessionNotFound } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { HostStatus } from "../domain/hosts.ts"
import type { Info } from "../domain/info.ts"
import { findByName } from "../domain/names.ts"
import type { Target } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"

/** How long a question to all hosts waits for a silent one. It is then left out, and still marked as connecting. */
const patience = "5 seconds"

/** A host that is down is tried again after 1, 2, 4 and then every 8 seconds. */
const retries = Schedule.min([Schedule.exponential("1 second"), Schedule.spaced("8 seconds")])

/** One `Sessions` over several hosts. Ids are unique everywhere; a name can be qualified as `HOST:NAME`. */
export const mergeHosts = Effect.fnUntraced(function* (hosts: ReadonlyMap<string, SessionsApi>) {
  const status = yield* SubscriptionRef.make<ReadonlyArray<HostStatus>>(
    Array.from(hosts.keys(), (host) => ({ host, state: "connecting", error: null })),
  )
  const mark = (host: string, error: string | null) =>
    SubscriptionRef.update(status, (all) =>
      all.map((each): HostStatus => (each.host === host ? { host, state: error ? "down" : "up", error } : each)),
    )

  const hostOf = new Map<string, string>()
  const from = (host: string) => (info: Info) => {
    hostOf.set(info.id, host)
    return { ...info, host }
  }

  const askAll = <A>(ask: (api: SessionsApi, host: string) => Effect.Effect<ReadonlyArray<A>, Error>, only = hosts) =>
    Effect.forEach(
      only,
      ([host, api]) =>
        ask(api, host).pipe(
          Effect.tap(() => mark(host, null)),
          Effect.catch((error) => Effect.as(mark(host, error.message), [])),
          Effect.timeoutOrElse({ duration: patience, orElse: () => Effect.succeed([]) }),
        ),
      { concurrency: "unbounded" },
    ).pipe(Effect.map((answers) => answers.flat()))

  const list = (only = hosts) => askAll((api, host) => Effect.map(api.list(), (all) => all.map(from(host))), only)

  const locate = Effect.fnUntraced(function* (wanted: string) {
    const prefix = [...hosts.keys()].find((host) => wanted.startsWith(`${host}:`))
    let id = prefix === undefined ? wanted : wanted.slice(prefix.length + 1)
    if (prefix === undefined && !hostOf.has(id)) {
      const all = yield* list()
      const holders = all.filter((info) => info.name === wanted).map((info) => `${info.host}:${wanted}`)
      const message = `several hosts have a session "${wanted}"; say which: ${holders.join(", ")}`
      if (new Set(holders).size > 1) return yield* new SessionNotFound({ id, message })
      const found = all.find((info) => info.id === wanted) ?? findByName(all, wanted)
      if (found instanceof SessionNotFound) return yield* found
      id = found.id
    }
    const host = prefix ?? hostOf.get(id) ?? ""
    return { id, host, api: yield* apiOf(host).pipe(Effect.orDie) }
  })

  const apiOf = (host: string) => {
    const api = hosts.get(host)
    return api ? Effect.succeed(api) : Effect.fail(new InvalidRequest({ message: `no host "${host}" was given` }))
  }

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
      const known = new Map(Array.from(hosts.keys(), (host) => [host, new Map<string, Info>()]))
      const listing = (): Array<SessionEvent> =>
        listed
          ? [{ type: "pty.listed", properties: { sessions: [...known.values()].flatMap((own) => [...own.values()]) } }]
          : []
      const translate = (host: string, event: SessionEvent): Array<SessionEvent> => {
        if (event.type === "pty.listed") {
          known.set(host, new Map(event.properties.sessions.map((info) => [info.id, from(host)(info)])))
          return listing()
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
        api.events({ listed: true }).pipe(
          Stream.tap((event) => (event.type === "pty.listed" ? mark(host, null) : Effect.void)),
          Stream.tapError((error) => mark(host, error.message)),
          Stream.retry(retries),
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
    list: () => list(),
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
    screen: route((api) => api.screen),
    view: routeStream((api) => api.view),
    output: routeStream((api) => api.output),
    attach: routeStream((api) => api.attach),
    logs: routeStream((api) => api.logs),
    events: (request) => events(request?.listed ?? false),
    usage: () =>
      Effect.flatMap(SubscriptionRef.get(status), (all) => {
        const isUp = (host: string) => all.some((each) => each.host === host && each.state === "up")
        return askAll((api) => api.usage(), new Map([...hosts].filter(([host]) => isUp(host))))
      }),
  }
  return { sessions, status: Stream.changes(SubscriptionRef.changes(status)) }
})
