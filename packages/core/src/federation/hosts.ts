import * as Effect from "effect/Effect"
import { InvalidRequest, SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import { findByName, isCalled } from "../domain/names.ts"
import type { ListRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { Source } from "../remote/hosts/sources.ts"
import { mergeEvents } from "./events.ts"
import { outageOf, watchHosts } from "./members.ts"
import { routed } from "./routing.ts"

/** The session that an id or a name means among those of several hosts. No host wins over another. */
const findAmong = (all: ReadonlyArray<Info>, wanted: string): Info | SessionNotFound | undefined => {
  const holders = all.filter((info) => isCalled(info, wanted))
  const choices = [...new Set(holders.map(({ host }) => `${host}:${wanted}`))]
  if (choices.length === 0) return undefined
  if (choices.length === 1) return holders.find(({ id }) => id === wanted) ?? findByName(holders, wanted)
  const message = `several hosts have a session "${wanted}"; say which: ${choices.join(", ")}`
  return new SessionNotFound({ id: wanted, message })
}

/** How many sessions' hosts are remembered. Without a limit, those of an engine's past hosts would pile up. */
const mostRemembered = 50_000

/** One `Sessions` over several hosts. Ids are unique everywhere; a name can be qualified as `HOST:NAME`. */
export const mergeHosts = Effect.fnUntraced(function* (sources: ReadonlyArray<Source>) {
  const hostOf = new Map<string, string>()
  const label = (host: string, info: Info) => {
    if (hostOf.size > mostRemembered) hostOf.clear()
    hostOf.set(info.id, host)
    return { ...info, host }
  }

  const { listener, events } = yield* mergeEvents(label)
  const watch = yield* watchHosts(sources, listener)

  const list = (request?: ListRequest) =>
    watch.askAll((api, host) => Effect.map(api.list(request), (all) => all.map((info) => label(host, info))))

  const at = Effect.fnUntraced(function* (host: string, id: string) {
    const api = yield* watch.reach(host)
    if (!api) return yield* new InvalidRequest({ message: `no host "${host}" was given` })
    return { api, id, label: (info: Info) => label(host, info) }
  })

  const search = Effect.fnUntraced(function* (wanted: string) {
    const all = yield* list()
    const missing = watch.missing()
    const found = findAmong(all, wanted)
    if (!found && missing.length > 0) {
      const message = `no session "${wanted}" on the hosts that answered; ${missing.map(outageOf).join("; ")}`
      return yield* new Unreachable({ message })
    }
    const info = found ?? findByName(all, wanted)
    return info instanceof SessionNotFound ? yield* info : yield* at(info.host ?? "", info.id)
  })

  const locate = Effect.fnUntraced(function* (wanted: string) {
    const known = hostOf.get(wanted)
    if (known !== undefined) {
      if (watch.names().includes(known)) return yield* at(known, wanted)
      return yield* new SessionNotFound({ id: wanted, message: `that session has gone with ${known}` })
    }
    if (wanted.includes("://")) yield* watch.asked
    const host = watch.names().find((each) => wanted.startsWith(`${each}:`))
    return yield* host === undefined ? search(wanted) : at(host, wanted.slice(host.length + 1))
  })

  const sessions: SessionsApi = {
    ...routed(locate),
    create: Effect.fnUntraced(function* ({ host, ...request } = {}) {
      yield* watch.asked
      const there = yield* at(host ?? watch.names()[0] ?? "", "")
      return there.label(yield* there.api.create(request))
    }),
    list,
    events: (request) => events(request?.listed ?? false),
    usage: (request) => watch.askAll((api) => api.usage(request)),
  }
  return { sessions, status: watch.status }
})
