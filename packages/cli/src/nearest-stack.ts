// Where several stacks have a process of one name, the name means that of the stack around the current folder.
import { type Info, SessionNotFound, type SessionsApi } from "@ptyard/core"
import { resolveName } from "@ptyard/core/internal/sessions"
import { realPathOrSelf } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"

/** The candidate whose stack's folder is the closest around the current folder, if one is closer than all others. */
const nearest = (candidates: ReadonlyArray<Info>): Info | undefined => {
  const here = `${realPathOrSelf(".")}/`
  const around = candidates.flatMap((info) => {
    const folder = info.source && `${realPathOrSelf(info.source.folder)}/`
    return folder && here.startsWith(folder) ? { info, depth: folder.length } : []
  })
  const [first, second] = around.sort((a, b) => b.depth - a.depth)
  return first?.depth === second?.depth ? undefined : first?.info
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
          const found = resolveName(all, name, nearest)
          if (found instanceof SessionNotFound) return Effect.fail(error)
          return Effect.succeed(method({ ...request, id: found.id }))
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
