// `Sessions` as one caller sees them: from its own folder, or within one workspace.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { SessionNotFound } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"
import { isId, onlySession } from "../domain/names.ts"
import type { CreateRequest, FindRequest, Target } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { sessionOperations } from "../protocol/operations.ts"
import { absolute, currentEnv } from "../process/caller.ts"
import { locateWorkspace } from "../process/folders.ts"
import { isInWorkspace } from "./find.ts"

type Method = (request: Target) => Effect.Effect<unknown, unknown> | Stream.Stream<unknown, unknown>

/** The same sessions, whose names are looked up with `find`. `mayPass` says which ids need no looking up. */
const lookingUp = (
  sessions: SessionsApi,
  find: SessionsApi["find"],
  mayPass: (wanted: string) => boolean,
): SessionsApi => {
  const findOne = (name: string) =>
    Effect.flatMap(find({ name }), (found) => {
      const only = onlySession(found, name)
      return only instanceof SessionNotFound ? Effect.fail(only) : Effect.succeed(only)
    })
  // A request whose id is no string is left for its schema to refuse.
  const isSettled = (request: Target) => typeof request?.id !== "string" || mayPass(request.id)
  const byId =
    (method: Method, streams: boolean): Method =>
    (request) => {
      if (isSettled(request)) return method(request)
      const call = Effect.map(findOne(request.id), ({ id }) => method({ ...request, id }))
      return streams
        ? Stream.unwrap(call as Effect.Effect<Stream.Stream<unknown>>)
        : Effect.flatten(call as Effect.Effect<Effect.Effect<unknown>>)
    }
  const methods = Object.entries({ ...sessionOperations, link: { about: "one", streams: false } }).flatMap(
    ([name, { about, streams }]) => {
      const method = sessions[name as keyof SessionsApi] as Method | undefined
      return about === "one" && method ? [[name, byId(method, streams)]] : []
    },
  )
  const get: SessionsApi["get"] = (request) => (isSettled(request) ? sessions.get(request) : findOne(request.id))
  return { ...sessions, ...Object.fromEntries(methods), find, get }
}

const callerAt = (folder: string): FindRequest["caller"] => ({ folder, env: currentEnv() })

/** The sessions of this machine, with names that mean what they do in this process's current folder. */
export const fromCurrentFolder = (sessions: SessionsApi): SessionsApi =>
  lookingUp(
    sessions,
    (request) => Effect.suspend(() => sessions.find({ caller: callerAt(absolute()), ...request })),
    isId,
  )

/** A workspace to keep to. `isLocal` says that it is on this machine. */
export interface Bounds {
  /** The workspace's name, or its folder. */
  readonly workspace: string
  readonly folder: string | null
  readonly isLocal: boolean
  /** The folder by which the caller chose the workspace, if the caller did not give a name. */
  readonly chosenBy?: string | undefined
}

/**
 * Where a caller acts within a workspace: in the folder that it named, else in its own if that is of the workspace, else
 * at the workspace's top. Undefined for its own folder.
 */
export const folderWithin = ({ folder, isLocal, chosenBy }: Bounds): string | undefined => {
  if (chosenBy !== undefined) return chosenBy === absolute() ? undefined : chosenBy
  return folder === null || (isLocal && locateWorkspace(absolute()).workspaceFolder === folder) ? undefined : folder
}

/** The request for a new session in a workspace. */
export const startingIn = <Request extends CreateRequest>(bounds: Bounds, request: Request): Request => ({
  ...request,
  cwd: request.cwd ?? folderWithin(bounds),
  workspaceFolder: bounds.folder ?? "/",
})

/** Only the sessions of one workspace. New sessions belong to it. */
export const within = (sessions: SessionsApi, bounds: Bounds): SessionsApi => {
  const { workspace } = bounds
  const isInside = (info: Info) => isInWorkspace(info, workspace)
  const find: SessionsApi["find"] = (request) =>
    Effect.suspend(() => {
      const hasFolder = bounds.folder !== null || bounds.chosenBy !== undefined
      const caller = bounds.isLocal && hasFolder ? callerAt(absolute(folderWithin(bounds))) : undefined
      return sessions.find({ caller, ...request, workspace })
    })
  const list: SessionsApi["list"] = (request) => Effect.map(sessions.list(request), (all) => all.filter(isInside))

  /** An exit and a deletion name only an id, so the sessions are followed from a listing on. */
  const events: SessionsApi["events"] = ({ listed } = {}) =>
    Stream.suspend(() => {
      const ids = new Set<string>()
      const keep = (event: SessionEvent): Array<SessionEvent> => {
        const { type, properties } = event
        if (type === "pty.listed") {
          const inside = properties.sessions.filter(isInside)
          for (const { id } of inside) ids.add(id)
          return listed ? [{ type, properties: { sessions: inside } }] : []
        }
        if ("info" in properties && isInside(properties.info)) ids.add(properties.info.id)
        const id = "info" in properties ? properties.info.id : "id" in properties ? properties.id : undefined
        const isKept = id === undefined || (type === "pty.deleted" ? ids.delete(id) : ids.has(id))
        return isKept ? [event] : []
      }
      return Stream.flattenIterable(Stream.map(sessions.events({ listed: true }), keep))
    })

  return {
    ...lookingUp(sessions, find, () => false),
    list,
    events,
    create: (request = {}) => Effect.suspend(() => sessions.create(startingIn(bounds, request))),
    workspaces: () =>
      Effect.map(sessions.workspaces(), (all) => all.filter(({ name, folder }) => [name, folder].includes(workspace))),
    usage: (request) =>
      Effect.zipWith(sessions.usage(request), list(), (all, inside) =>
        all.filter(({ id }) => inside.some((info) => info.id === id)),
      ),
  }
}
