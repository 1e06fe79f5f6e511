// Passes each operation that is about one session on to where that session is.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Info } from "../domain/info.ts"
import type { Target } from "../domain/requests.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import {
  type AnyMethod,
  fromTable,
  Infos,
  type NamesWhere,
  type Operation,
  sessionOperations,
} from "../protocol/operations.ts"

/** Where a session is, what it is called there, and how its info is shown to the caller. */
export interface Location {
  readonly api: SessionsApi
  readonly id: string
  readonly label: (info: Info) => Info
}

type OneSessionApi = Pick<SessionsApi, NamesWhere<typeof sessionOperations, { about: "one" }>>

const oneSessionOperations = Object.fromEntries(
  Object.entries(sessionOperations).filter(([, { about }]) => about === "one"),
) as Record<keyof OneSessionApi, Operation>

export const routeSessions = (locate: (wanted: string) => Effect.Effect<Location, LookupError>): OneSessionApi =>
  fromTable<OneSessionApi>(oneSessionOperations, (name, { streams, result }) => (request: Target) => {
    const callAt = ({ api, id }: Location): ReturnType<AnyMethod> => api[name]({ ...request, id } as never)
    if (streams) return Stream.unwrap(Effect.map(locate(request.id), (at) => callAt(at) as Stream.Stream<unknown>))
    const labelled = ({ label }: Location, answer: unknown) => {
      if (result === Infos) return (answer as ReadonlyArray<Info>).map(label)
      return result === Info ? label(answer as Info) : answer
    }
    return Effect.flatMap(locate(request.id), (at) =>
      Effect.map(callAt(at) as Effect.Effect<unknown>, (answer) => labelled(at, answer)),
    )
  })
