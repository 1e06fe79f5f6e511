// The federation of the hosts that `--host` names. Ids are unique everywhere, and a name can be given as `HOST:NAME`.
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Schedule from "effect/Schedule"
import * as Stream from "effect/Stream"
import { InvalidRequest, SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import { isCalled, resolveName } from "../domain/names.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeRemote } from "../remote/client.ts"
import { nothingRuns, type Source } from "../remote/hosts/sources.ts"
import type { Transport } from "../remote/transport.ts"
import { findAmong } from "../workspace/find.ts"
import { federate } from "./federate.ts"
import { connecting, describeOutage, down, makeMembers, type Members } from "./members.ts"

/** How long the first questions wait for the other hosts after the latest one came up. They go on connecting afterwards. */
const waitForLatecomers = "3 seconds"

/** How long a host that was up may take over a question to all hosts. It is then marked as down. */
const timeout = "5 seconds"

/** A host that is down is tried again after 1, 2, 4 and then every 8 seconds. */
const reconnect = Schedule.min([Schedule.exponential("1 second"), Schedule.spaced("8 seconds")])

/** How often an engine is asked what it runs. */
const pollEngineEvery = "3 seconds"

/** How long a host that an engine no longer has stays in sight. */
const showGoneFor = "10 seconds"

/** How many sessions' hosts are remembered. Without a limit, those of an engine's past hosts would pile up. */
const mostRemembered = 50_000

type Connect = (transport: Transport) => Parameters<Members["add"]>[1]

/** Keeps the members equal to the hosts of the sources. It gives an effect that waits until each source has been asked once. */
const discover = Effect.fnUntraced(function* (sources: ReadonlyArray<Source>, members: Members, connect: Connect) {
  /** The hosts of each source. Two sources can have the same host. */
  const found = new Map<Source, ReadonlyMap<string, Transport>>()
  const isFound = (host: string) => [...found.values()].some((hosts) => hosts.has(host))

  const update = Effect.fnUntraced(function* (source: Source, hosts: ReadonlyMap<string, Transport>) {
    const before = [...(found.get(source)?.keys() ?? [])]
    const added = [...hosts].filter(([host]) => !isFound(host))
    found.set(source, hosts)
    for (const [host, transport] of added) yield* members.add(host, connect(transport))
    for (const host of before) if (!isFound(host)) yield* members.retire(host, showGoneFor)
    yield* members.setPlaceholder(source.name, hosts.size > 0 ? undefined : down(source.name, nothingRuns(source)))
  })

  for (const { name } of sources) yield* members.setPlaceholder(name, connecting(name))
  const firstAnswers = yield* Effect.forEach(
    sources,
    Effect.fnUntraced(function* (source) {
      const answered = Latch.makeUnsafe()
      // While an engine cannot be asked, the hosts that it had are kept.
      const ask = Effect.matchEffect(source.hosts, {
        onSuccess: (hosts) => update(source, hosts),
        onFailure: ({ message }) => members.setPlaceholder(source.name, down(source.name, message)),
      }).pipe(Effect.andThen(answered.open))
      yield* source.isLive ? Effect.forkScoped(Effect.repeat(ask, Schedule.spaced(pollEngineEvery))) : ask
      return answered.await
    }),
  )
  return Effect.all(firstAnswers, { discard: true })
})

/** Waits until no host is still connecting, or until none has come up for a while. */
const untilSettled = (members: Members) => {
  const countsUp = Stream.changes(Stream.map(members.status, (all) => all.filter(({ state }) => state === "up").length))
  const arrivals = Stream.filter(countsUp, (count) => count > 0)
  return Effect.raceFirst(
    members.until((all) => all.every(({ state }) => state !== "connecting")),
    Stream.runHead(Stream.debounce(arrivals, waitForLatecomers)),
  )
}

const connectOver: Connect = (transport) => Effect.map(makeRemote(transport), ({ sessions }) => sessions)

export const federateHosts = Effect.fnUntraced(function* (sources: ReadonlyArray<Source>, connect = connectOver) {
  const hostOf = new Map<string, string>()
  const label = (host: string, info: Info) => {
    if (hostOf.size > mostRemembered) hostOf.clear()
    hostOf.set(info.id, host)
    return { ...info, host }
  }

  const members = yield* makeMembers({ label, announce: "listing", timeout, reconnect })
  const sourcesAsked = yield* discover(sources, members, connect)
  const settled = yield* Latch.make()
  yield* Effect.forkScoped(Effect.andThen(untilSettled(members), settled.open))
  const hostNames = () => members.statuses().map(({ host }) => host)

  const onHost = Effect.fnUntraced(function* (host: string, id: string) {
    const api = yield* members.reach(host)
    if (!api) return yield* new InvalidRequest({ message: `no host "${host}" was given` })
    return { api, id, label: (info: Info) => label(host, info) }
  })

  const search = Effect.fnUntraced(function* (wanted: string) {
    const all = yield* sessions.list()
    const missing = members.statuses().filter(({ state }) => state !== "up")
    if (missing.length > 0 && !all.some((info) => isCalled(info, wanted))) {
      const message = `no session "${wanted}" on the hosts that answered; ${missing.map(describeOutage).join("; ")}`
      return yield* new Unreachable({ message })
    }
    const found = resolveName(all, wanted)
    return found instanceof SessionNotFound ? yield* found : yield* onHost(found.host ?? "", found.id)
  })

  const locate = Effect.fnUntraced(function* (wanted: string) {
    const known = hostOf.get(wanted)
    if (known !== undefined) {
      if (hostNames().includes(known)) return yield* onHost(known, wanted)
      return yield* new SessionNotFound({ id: wanted, message: `that session has gone with ${known}` })
    }
    if (wanted.includes("://")) yield* sourcesAsked
    const host = hostNames().find((name) => wanted.startsWith(`${name}:`))
    return yield* host === undefined ? search(wanted) : onHost(host, wanted.slice(host.length + 1))
  })

  const sessions: SessionsApi = federate({
    members,
    beforeAsking: settled.await,
    beforeSubscribing: Effect.void,
    locate,
    find: Effect.fnUntraced(function* ({ caller: _elsewhere, ...request }) {
      const host = hostNames().find((name) => request.name.startsWith(`${name}:`))
      if (host === undefined) return yield* findAmong(yield* sessions.list({ all: true }), request)
      const there = yield* onHost(host, request.name.slice(host.length + 1))
      return (yield* there.api.find({ ...request, name: there.id })).map(there.label)
    }),
    create: Effect.fnUntraced(function* ({ host, ...request } = {}) {
      yield* sourcesAsked
      const there = yield* onHost(host ?? hostNames()[0] ?? "", "")
      return there.label(yield* there.api.create(request))
    }),
  })
  return { sessions, status: members.status }
})
