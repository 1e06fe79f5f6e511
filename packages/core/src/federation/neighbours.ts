// The federation of all that serve one home: its daemon, and the stacks that run in the foreground.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { openTerminalLink } from "../client/terminal-link.ts"
import { SessionNotFound, Unreachable } from "../domain/errors.ts"
import { type Info, isOver } from "../domain/info.ts"
import { isCalled, resolveName } from "../domain/names.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { makeRemote } from "../remote/client.ts"
import { federate } from "./federate.ts"
import { makeMembers } from "./members.ts"
import { neighbourTimeoutMs, neighbourTransport, socketsIn, unreachableStacks } from "./neighbour-sockets.ts"

/** `own`, which listens on `ownPath`, together with the sessions of the others that serve its home. */
export const federateNeighbours = Effect.fnUntraced(function* (own: SessionsApi, home: string, ownPath: string) {
  const members = yield* makeMembers({
    label: (_, info) => info,
    announce: "each session",
    timeout: neighbourTimeoutMs,
  })

  const connect = (path: string) => Effect.map(makeRemote(neighbourTransport(home, path)), ({ sessions }) => sessions)
  const isConnecting = (path: string) =>
    members.statuses().some(({ host, state }) => host === path && state === "connecting")

  /** Connects to the neighbours that have appeared since the last scan, and waits a moment for their first listings. */
  const scan = Effect.gen(function* () {
    const added = socketsIn(home).filter((path) => path !== ownPath && !members.has(path))
    if (added.length === 0) return
    for (const path of added) yield* members.add(path, connect(path))
    yield* Effect.timeoutOption(
      members.until(() => !added.some(isConnecting)),
      neighbourTimeoutMs,
    )
  }).pipe(Semaphore.makeUnsafe(1).withPermit, Effect.uninterruptible)
  yield* Effect.forkScoped(Effect.forever(Effect.andThen(scan, Effect.sleep("1 second"))))

  const label = (info: Info) => info

  /** A name means one of our own sessions, unless that is what an earlier run of a neighbour's stack has left. */
  const locate = Effect.fnUntraced(function* (wanted: string) {
    const here = { api: own, id: wanted, label }
    const ours = yield* Effect.orElseSucceed(own.get({ id: wanted }), () => undefined)
    if (ours && (ours.id === wanted || ours.stack === null || !isOver(ours))) return here

    yield* scan
    const candidates = members.events
      .list()
      .filter((info) => isCalled(info, wanted) && (!ours || (info.stack === ours.stack && !isOver(info))))
    if (candidates.length === 0) {
      const [why] = yield* unreachableStacks(home, ownPath)
      return why ? yield* new Unreachable({ message: `cannot tell which session "${wanted}" is, since ${why}` }) : here
    }
    const found = resolveName(candidates, wanted)
    if (found instanceof SessionNotFound) return yield* found
    const api = yield* members.reach(members.events.memberWith(found.id) ?? "")
    return api ? { api, id: found.id, label } : here
  })

  const sessions: SessionsApi = {
    ...federate({ members, own, beforeAsking: scan, beforeSubscribing: scan, locate, create: own.create }),
    link: (request) => Effect.flatMap(locate(request.id), ({ api, id }) => openTerminalLink(api, { ...request, id })),
  }
  return sessions
})
