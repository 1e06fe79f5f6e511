import { ProcessSupervisor } from "@ptyard/core"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Post } from "./feeds.ts"

/** The readers of stack files are large, and of no use without a supervisor. */
const stackFiles = Effect.map(
  Effect.promise(() => import("@ptyard/core/stack")),
  ({ StackFile }) => StackFile,
)

/** Tells the model of the folder's stack file, if there is one and a supervisor to run it. */
export const offerStack = Effect.fnUntraced(function* (post: Post) {
  if (Option.isNone(yield* Effect.serviceOption(ProcessSupervisor))) return
  const path = yield* (yield* stackFiles).find(process.cwd())
  if (path !== undefined) yield* post({ kind: "stack-file", path })
})

export const startStack = Effect.fnUntraced(function* (post: Post, path: string) {
  const supervisor = yield* Effect.serviceOption(ProcessSupervisor)
  if (Option.isNone(supervisor)) return
  const { stack, warnings } = yield* (yield* stackFiles).load(path)
  yield* supervisor.value.up({ stack })
  yield* post({ kind: "notice", text: [`Stack ${stack.name} is up.`, ...warnings].join(" "), bad: warnings.length > 0 })
})
