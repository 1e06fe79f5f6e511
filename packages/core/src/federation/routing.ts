import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Info } from "../domain/info.ts"
import type { Target } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"

/** Where a session is, what it is called there, and how its info is shown here. */
export interface Location {
  readonly api: SessionsApi
  readonly id: string
  readonly label: (info: Info) => Info
}

/** The methods that are about one session, each passed on to where that is. */
export const routed = (
  locate: (wanted: string) => Effect.Effect<Location, LookupError>,
): Omit<SessionsApi, "create" | "list" | "events" | "usage" | "link"> => {
  const route =
    <R extends Target, A, E>(pick: (api: SessionsApi) => (request: R) => Effect.Effect<A, E>) =>
    (request: R) =>
      Effect.flatMap(locate(request.id), ({ id, api }) => pick(api)({ ...request, id }))
  const routeInfo =
    <R extends Target, E>(pick: (api: SessionsApi) => (request: R) => Effect.Effect<Info, E>) =>
    (request: R) =>
      Effect.flatMap(locate(request.id), ({ id, api, label }) => Effect.map(pick(api)({ ...request, id }), label))
  const routeStream = <R extends Target, A, E>(pick: (api: SessionsApi) => (request: R) => Stream.Stream<A, E>) => {
    const open = route((api) => (request: R) => Effect.succeed(pick(api)(request)))
    return (request: R) => Stream.unwrap(open(request))
  }
  return {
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
  }
}
