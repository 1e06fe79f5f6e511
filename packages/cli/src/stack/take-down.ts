import { type DownRequest, type Info, ProcessSupervisor, Sessions, type StackSource } from "@ptyard/core"
import { isUp } from "@ptyard/core/internal/sessions"
import { realPathOrSelf } from "@ptyard/core/internal/system"
import * as Effect from "effect/Effect"
import { Finished } from "../finished.ts"
import { findStack } from "../selection.ts"
import { stackFiles } from "./file.ts"

/**
 * Fails if the stack is still up after the daemon's `down`. It then runs in the foreground, where the daemon's
 * supervisor knows nothing of it.
 */
const failIfInForeground = Effect.fnUntraced(function* (request: DownRequest, stopped: ReadonlyArray<Info>) {
  const { stack, folder, source } = request
  const files = source && (yield* stackFiles)
  const isFromThere = (from: StackSource) =>
    files ? files.isSameStack(source, from) : realPathOrSelf(from.folder) === folder
  const isMeant = (info: Info) =>
    info.stack === (stack ?? info.stack) && (folder === undefined || (info.source && isFromThere(info.source)))
  const left = (yield* (yield* Sessions).list()).find(
    (info) => isMeant(info) && isUp(info) && !stopped.some(({ id }) => id === info.id),
  )
  if (!left) return
  const message = `the stack "${left.stack}" is running in the foreground; end that command, with Ctrl-C or SIGTERM`
  return yield* new Finished({ exitCode: 1, message })
})

/** Takes the daemon's stack down. It fails if the same stack runs on in the foreground. */
export const takeStackDown = (request: DownRequest) =>
  ProcessSupervisor.use((supervisor) => supervisor.down(request)).pipe(
    Effect.tapErrorTag(["StackNotFound", "StackConflict"], () => failIfInForeground(request, [])),
    Effect.tap((stopped) => failIfInForeground(request, stopped)),
  )

/** Takes down the stack that a name means to the caller. */
export const takeNamedStackDown = Effect.fnUntraced(function* (name: string, kill = false) {
  const [member] = yield* Effect.catchTag(findStack(name), "SessionNotFound", ({ message }) =>
    Effect.fail(new Finished({ exitCode: 1, message })),
  )
  return yield* takeStackDown({ stack: member?.stack ?? name, kill })
})
