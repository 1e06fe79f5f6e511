import * as Effect from "effect/Effect"
import { escape } from "effect/RegExp"
import { usageError } from "../finished.ts"

interface Search {
  readonly pattern: string
  readonly ignoreCase?: boolean
  readonly fixed?: boolean
}

export const searchPattern = ({ pattern, ignoreCase, fixed }: Search, advice = "") =>
  Effect.try({
    try: () => new RegExp(fixed ? escape(pattern) : pattern, ignoreCase ? "i" : ""),
    catch: (error) => usageError(`${error instanceof Error ? error.message : String(error)}${advice}`),
  })
