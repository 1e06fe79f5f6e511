import { Sessions, type UpdateRequest } from "@ptyard/core"
import * as Effect from "effect/Effect"
import { withSessions } from "./connection.ts"
import { printJson } from "./output.ts"

/** Changes one session. With `json` it prints the result. */
export const updateSession = Effect.fnUntraced(function* ({
  json,
  ...request
}: UpdateRequest & { readonly json: boolean }) {
  const info = yield* (yield* Sessions).update(request)
  if (json) yield* printJson(info)
}, withSessions)
