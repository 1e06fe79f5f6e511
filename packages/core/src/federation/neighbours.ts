// The federation of all that serve one home: its daemon, and the stacks that run in the foreground.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { openTerminalLink } from "../client/terminal-link.ts"
import { SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import { onlySession } from "../domain/names.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { makeRemote } from "../remote/client.ts"
import { findAmong } from "../workspace/find.ts"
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

  const find: SessionsApi["find"] = Effect.fnUntraced(function* (request) {
    yield* scan
    if (members.statuses().length === 0) return yield* own.find(request)
    const all = yield* sessions.list({ all: true })
    return yield* Effect.catch(findAmong(all, request), (error) =>
      Effect.flatMap(unreachableStacks(home, ownPath), ([why]): Effect.Effect<never, LookupError> => {
        const message = `cannot tell which session "${request.name}" is, since ${why}`
        return Effect.fail(why ? new Unreachable({ message }) : error)
      }),
    )
  })

  const locate = Effect.fnUntraced(function* (wanted: string) {
    const ours = yield* Effect.orElseSucceed(own.get({ id: wanted }), () => undefined)
    const found = ours?.id === wanted ? ours : onlySession(yield* find({ name: wanted }), wanted)
    const { id } = found instanceof SessionNotFound ? yield* found : found
    const api = ours?.id === id ? undefined : yield* members.reach(members.events.memberWith(id) ?? "")
    return { api: api ?? own, id, label: (info: Info) => info }
  })

  const sessions: SessionsApi = {
    ...federate({ members, own, beforeAsking: scan, beforeSubscribing: scan, locate, find, create: own.create }),
    link: (request) => Effect.flatMap(locate(request.id), ({ api, id }) => openTerminalLink(api, { ...request, id })),
  }
  return sessions
})
