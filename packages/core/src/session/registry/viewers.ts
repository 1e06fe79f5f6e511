// Which sessions are shown inside which. In a loop, each byte would go round for ever.
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { InvalidRequest } from "../../domain/errors.ts"
import type { Info } from "../../domain/info.ts"

export const makeViewerGraph = () => {
  const edges = new Set<{ readonly outer: string; readonly inner: string }>()

  const shows = (id: string, other: string): boolean =>
    id === other || [...edges].some(({ outer, inner }) => outer === id && shows(inner, other))

  /** Notes, until the scope closes, that a viewer in the session `outer` shows another session. */
  return (outer: string, { id, name }: Info): Effect.Effect<void, InvalidRequest, Scope> => {
    const edge = { outer, inner: id }
    const message = `cannot attach "${name}" here: this terminal is already shown inside it`
    return Effect.acquireRelease(
      Effect.suspend(() =>
        shows(id, outer)
          ? new InvalidRequest({ message })
          : Effect.sync(() => {
              edges.add(edge)
            }),
      ),
      () => Effect.sync(() => edges.delete(edge)),
    )
  }
}
