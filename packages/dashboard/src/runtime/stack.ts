import { ProcessSupervisor, Sessions, Workspaces } from "@ptyard/core"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { basename } from "node:path"
import type { Command } from "../model/messages.ts"
import { workspaceOf } from "../model/workspaces.ts"
import { baseEnvFor } from "./environment.ts"
import type { Post } from "./feeds.ts"

/** Loads the readers of stack files on first use. They are large, and of no use without a supervisor. */
const stackFiles = Effect.map(
  Effect.promise(() => import("@ptyard/core/stack")),
  ({ StackFile }) => StackFile,
)

/** Where a workspace's stack is looked for: around the current folder if that is inside it, and else at its top. */
const stackFolderOf = (workspace: string | null | undefined) =>
  !workspace || workspace === Workspaces.folderOf()
    ? Effect.flatMap(stackFiles, ({ enclosing }) => enclosing)
    : Effect.succeed(workspace)

/** Tells the model what `u` would start, if there is something and a supervisor to run it. */
export const offerStack = Effect.fnUntraced(function* (post: Post, workspace: string | null | undefined) {
  if (Option.isNone(yield* Effect.serviceOption(ProcessSupervisor))) return
  const { find, load } = yield* stackFiles
  const folder = yield* stackFolderOf(workspace)
  const path = yield* find(folder)
  if (path !== undefined) return yield* post({ kind: "stack-offer", text: basename(path) })
  const specs = yield* Effect.match(load(folder), { onSuccess: ({ stack }) => stack.processes, onFailure: () => [] })
  const names = specs.map(({ name }) => name).join(", ")
  if (names)
    yield* post({ kind: "stack-offer", text: names === "dev" ? "the dev script" : `the dev scripts: ${names}` })
})

/**
 * Applies the selected session's stack, or else the workspace's, whose file may have been written in one of the sessions.
 * A stack that is up keeps its environment.
 */
export const startStack = Effect.fnUntraced(function* (post: Post, wanted: Extract<Command, { kind: "up" }>) {
  const refuse = (text: string) => post({ kind: "notice", text, bad: true })
  const supervisor = yield* Effect.serviceOption(ProcessSupervisor)
  if (Option.isNone(supervisor)) return yield* refuse("This dashboard has no supervisor to run a stack.")
  const { load, reload } = yield* stackFiles
  const folder = wanted.source?.folder ?? (yield* stackFolderOf(wanted.folder))
  const env = baseEnvFor(Workspaces.folderOf(folder))
  const { stack, source, warnings } = yield* wanted.source ? reload(wanted.source, env) : load(folder, { env })
  if (!wanted.source && (wanted.stack ?? stack.name) !== stack.name)
    return yield* refuse(`It is not known where the stack ${wanted.stack} is from; run ptyard up in its folder.`)
  const { stack: name } = yield* supervisor.value.up({ stack, source, baseEnv: env, keepEnv: true })
  const member = (yield* (yield* Sessions).list()).find((info) => info.stack === name)
  if (member) yield* post({ kind: "stack-started", workspace: workspaceOf(member) })
  const text = [`Applied the stack ${name}.`, ...warnings].join("\n")
  yield* post({ kind: "notice", text, bad: warnings.length > 0 })
})
