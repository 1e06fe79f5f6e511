// Where several stacks have a process of one name, the name means that of the stack around the current folder.
import { type Info, SessionNotFound, type SessionsApi } from "@ptyard/core"
import { followed } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"

const nearest = (all: ReadonlyArray<Info>, name: string) => {
  const here = `${followed(".")}/`
  const around = all.flatMap(({ id, name: own, source }) => {
    const folder = source && own === name && `${followed(source.folder)}/`
    return folder && here.startsWith(folder) ? { id, depth: folder.length } : []
  })
  const [first, second] = around.sort((a, b) => b.depth - a.depth)
  return first?.depth === second?.depth ? undefined : first?.id
}

type Method = (request?: { readonly id?: string }) => Effect.Effect<unknown, unknown> | Stream.Stream<unknown, unknown>

/** The same sessions. A call for a name that is not found is tried once more, so the usual call costs nothing extra. */
export const preferringNearestStack = (sessions: SessionsApi): SessionsApi => {
  const wrap =
    (method: Method): Method =>
    (request) => {
      const result = method(request)
      const name = request?.id
      if (name === undefined) return result
      const isAboutName = (error: unknown): error is SessionNotFound =>
        error instanceof SessionNotFound && error.id === name
      const again = (error: SessionNotFound) =>
        Effect.flatMap(sessions.list(), (all) => {
          const id = nearest(all, name)
          return id === undefined ? Effect.fail(error) : Effect.succeed(method({ ...request, id }))
        })
      // A method gives the same kind of result each time.
      return Effect.isEffect(result)
        ? Effect.catchIf(result, isAboutName, (error) => Effect.flatten(again(error) as Effect.Effect<typeof result>))
        : Stream.catchIf(result, isAboutName, (error) => Stream.unwrap(again(error) as Effect.Effect<typeof result>))
    }
  // Each method keeps its own request and result.
  return Object.fromEntries(
    Object.entries(sessions).map(([key, method]) => [key, wrap(method)]),
  ) as unknown as SessionsApi
}
