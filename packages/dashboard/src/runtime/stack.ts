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

/** Looks for the file again, since it may have been written in one of the sessions. */
export const startStack = Effect.fnUntraced(function* (post: Post) {
  const refuse = (text: string) => post({ kind: "notice", text, bad: true })
  const supervisor = yield* Effect.serviceOption(ProcessSupervisor)
  if (Option.isNone(supervisor)) return yield* refuse("This dashboard has no supervisor to run a stack.")
  const path = yield* (yield* stackFiles).find(process.cwd())
  if (path === undefined) return yield* refuse(`There is no stack file, such as ptyard.yaml, in ${process.cwd()}.`)
  const { stack, warnings } = yield* (yield* stackFiles).load(path)
  yield* supervisor.value.up({ stack })
  const text = [`Applied the stack ${stack.name}.`, ...warnings].join("\n")
  yield* post({ kind: "notice", text, bad: warnings.length > 0 })
})
