// One `Sessions` over several daemons. hosts.ts and neighbours.ts each say how members are found, and how long they
// may take.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Info } from "../domain/info.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { fromTable, Infos, type NamesWhere, type Operation, sessionOperations } from "../protocol/operations.ts"
import { mergeWorkspaces, workspacesOf } from "../workspace/summary.ts"
import type { Members } from "./members.ts"
import { type Location, routeSessions } from "./routing.ts"

interface Federation {
  readonly members: Members
  /** This process's own sessions, if it has any. They come first in every list. */
  readonly own?: SessionsApi
  /** Runs before each question to all, and each subscription, until the members that can be there are. */
  readonly beforeAsking: Effect.Effect<void>
  readonly beforeSubscribing: Effect.Effect<void>
  /** Where the session is that an id or a name means. */
  readonly locate: (wanted: string) => Effect.Effect<Location, LookupError>
  readonly create: SessionsApi["create"]
  readonly find: SessionsApi["find"]
}

/** The calls about all sessions. Each gives an array, and the members' arrays are joined. */
type AllSessionsApi = Pick<SessionsApi, NamesWhere<typeof sessionOperations, { about: "all"; streams: false }>>

const allSessionsOperations = Object.fromEntries(
  Object.entries(sessionOperations).filter(([, { about, streams }]) => about === "all" && !streams),
) as Record<keyof AllSessionsApi, Operation>

export const federate = ({
  members,
  own,
  beforeAsking,
  beforeSubscribing,
  locate,
  create,
  find,
}: Federation): SessionsApi => {
  /** Members are hosts, unless they are the neighbours of our own sessions. */
  const hostOf = (member: string) => (own ? {} : { host: member })

  const askEveryone = (name: keyof AllSessionsApi, { result }: Operation) =>
    Effect.fnUntraced(function* (request: never) {
      const ask = (api: SessionsApi): Effect.Effect<ReadonlyArray<unknown>, unknown> => api[name](request)
      const givesInfos = result === Infos
      const labelled = (member: string, answer: ReadonlyArray<unknown>) =>
        givesInfos ? answer.map((info) => members.label(member, info as Info)) : answer

      yield* beforeAsking
      const theirs = yield* members.askAll(
        (api, member) => Effect.map(ask(api), (answer) => labelled(member, answer)),
        (lastHeard) => (givesInfos ? lastHeard : []),
      )
      return own ? [...(yield* ask(own)), ...theirs] : theirs
    })

  return {
    ...routeSessions(locate),
    ...fromTable<AllSessionsApi>(allSessionsOperations, askEveryone),
    create,
    find,
    workspaces: Effect.fnUntraced(function* () {
      yield* beforeAsking
      const theirs = yield* members.askAll(
        (api, member) => Effect.map(api.workspaces(), (rows) => rows.map((row) => ({ ...row, ...hostOf(member) }))),
        workspacesOf,
      )
      return mergeWorkspaces([...(own ? yield* own.workspaces() : []), ...theirs])
    }),
    events: (request) =>
      Stream.unwrap(Effect.as(beforeSubscribing, members.events.subscribe(request?.listed ?? false, own))),
  }
}
