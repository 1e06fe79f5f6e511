import * as Effect from "effect/Effect"
import type { FilledUpRequest, StackReader } from "./api.ts"

/** Applies `keepEnv` to an `up` request. `current` is the request in force, if the stack still has its settings. */
export const withKeptEnv = Effect.fnUntraced(function* (
  reader: (typeof StackReader)["Service"],
  { keepEnv, ...request }: FilledUpRequest,
  current: FilledUpRequest | undefined,
) {
  if (!keepEnv || !current) return request
  const { baseEnv, inherit } = current
  const { name, folder } = request.stack
  const stack = reader && request.source ? yield* reader(request.source, baseEnv) : request.stack
  return { ...request, baseEnv, inherit, stack: { ...stack, name, folder } }
})
