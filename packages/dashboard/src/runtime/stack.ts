import { ProcessSupervisor } from "@ptyard/core"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { basename } from "node:path"
import type { Command } from "../model/messages.ts"
import type { Post } from "./feeds.ts"

/** Loads the readers of stack files on first use. They are large, and of no use without a supervisor. */
const stackFiles = Effect.map(
  Effect.promise(() => import("@ptyard/core/stack")),
  ({ StackFile }) => StackFile,
)

/** Tells the model what `u` would start, if there is something and a supervisor to run it. */
export const offerStack = Effect.fnUntraced(function* (post: Post) {
  if (Option.isNone(yield* Effect.serviceOption(ProcessSupervisor))) return
  const { enclosing, find, load } = yield* stackFiles
  const folder = yield* enclosing
  const path = yield* find(folder)
  if (path !== undefined) return yield* post({ kind: "stack-offer", text: basename(path) })
  const specs = yield* Effect.match(load(folder), { onSuccess: ({ stack }) => stack.processes, onFailure: () => [] })
  const names = specs.map(({ name }) => name).join(", ")
  if (names)
    yield* post({ kind: "stack-offer", text: names === "dev" ? "the dev script" : `the dev scripts: ${names}` })
})

/** Applies the selected session's stack, or else this folder's, whose file may have been written in one of the sessions. */
export const startStack = Effect.fnUntraced(function* (post: Post, wanted: Extract<Command, { kind: "up" }>) {
  const refuse = (text: string) => post({ kind: "notice", text, bad: true })
  const supervisor = yield* Effect.serviceOption(ProcessSupervisor)
  if (Option.isNone(supervisor)) return yield* refuse("This dashboard has no supervisor to run a stack.")
  const { enclosing, load, reload } = yield* stackFiles
  const { stack, source, warnings } = yield* wanted.source ? reload(wanted.source) : load(yield* enclosing)
  if (!wanted.source && (wanted.stack ?? stack.name) !== stack.name)
    return yield* refuse(`It is not known where the stack ${wanted.stack} is from; run ptyard up in its folder.`)
  const { stack: name } = yield* supervisor.value.up({ stack, source })
  const text = [`Applied the stack ${name}.`, ...warnings].join("\n")
  yield* post({ kind: "notice", text, bad: warnings.length > 0 })
})
