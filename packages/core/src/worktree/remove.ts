// Ends what runs in a worktree, and removes its checkout.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Info, isUp } from "../domain/info.ts"
import { type LookupError, Sessions } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { absolute } from "../process/caller.ts"
import { isWithin, realPathOrSelf } from "../process/folders.ts"
import { sessionIdOf, tagVariable } from "../process/row.ts"
import { ProcessSupervisor } from "../supervisor/service.ts"
import { sessionsOfThisMachine } from "./add.ts"
import { findCheckout, removeEmptyParent } from "./checkout.ts"
import { WorktreeError } from "./error.ts"
import { git, inTurn, repositoryAt } from "./git.ts"
import { unsavedIn } from "./unsaved.ts"

/** A worktree to remove. */
export const RemoveRequest = Schema.Struct({
  /** Its branch, or its folder. */
  branch: Schema.String,
  /** A folder of any checkout of its repository. Default: the current one. */
  cwd: Schema.optional(Schema.String),
  /** Remove it even if it has unsaved work, or is locked. */
  force: Schema.optional(Schema.Boolean),
})
export type RemoveRequest = typeof RemoveRequest.Type

/** A worktree that has been removed. `branch` is null if its HEAD was detached. */
export interface Removed {
  readonly folder: string
  readonly branch: string | null
}

const sessionsIn = (folder: string) =>
  Effect.map(
    Sessions.use((sessions) => sessions.list()),
    (all) => all.filter(({ workspaceFolder }) => workspaceFolder !== null && isWithin(folder, workspaceFolder)),
  )

/** Whether ending a session would end this process. */
const holdsThisProcess = ({ id }: Info) => process.env[tagVariable]?.split(",").map(sessionIdOf).includes(id) === true

const stillRunning = (message: string) => new WorktreeError({ reason: "running", message })

/** Takes a worktree's stacks down in order, and then stops its other sessions, but for the one that this runs in. */
export const stopAllIn = Effect.fnUntraced(function* (folder: string) {
  const [sessions, supervisor] = [yield* Sessions, yield* ProcessSupervisor]
  const members = (yield* sessionsIn(folder)).filter(({ stack }) => stack !== null)
  const own = members.find(holdsThisProcess)
  if (own)
    return yield* stillRunning(`this runs in "${own.name}" of the worktree's stack, and would be stopped halfway`)
  for (const { stack, source } of new Map(members.map((info) => [info.stack, info])).values()) {
    const location = source && { folder: realPathOrSelf(source.folder), source }
    yield* supervisor
      .down({ stack: stack ?? undefined, ...location })
      .pipe(Effect.catchTag(["StackNotFound", "StackConflict"], () => Effect.void))
  }

  const left = (yield* sessionsIn(folder)).filter((info) => !holdsThisProcess(info))
  // A stack that `down` has left up has a supervisor of its own.
  const foreground = left.find((info) => info.stack !== null && isUp(info) && info.survivors.length === 0)
  if (foreground)
    return yield* stillRunning(
      `the stack "${foreground.stack}" is running in the foreground; end that command, with Ctrl-C or SIGTERM`,
    )
  const stop = ({ id }: Info) =>
    sessions.stop({ id }).pipe(
      Effect.map(({ survivors }) => survivors),
      Effect.catchTag("SessionNotFound", () => Effect.succeed([])),
    )
  const survivors = (yield* Effect.forEach(left, stop, { concurrency: "unbounded" })).flat()
  if (survivors.length > 0)
    return yield* stillRunning(`${folder} is kept, since these processes outlived SIGKILL: ${survivors.join(", ")}`)
})

/** Removes a worktree's sessions, and keeps their logs. The session that this runs in goes last. */
export const archiveAllIn = Effect.fnUntraced(function* (folder: string) {
  const sessions = yield* Sessions
  const archive = ({ id, run }: Info) =>
    Effect.catchTag(sessions.remove({ id, keepLog: run > 0 }), "SessionNotFound", () => Effect.void)
  const all = yield* sessionsIn(folder)
  for (const info of all) if (!holdsThisProcess(info)) yield* archive(info)
  // Removing this process's own session waits for this process to end, so its signal must interrupt the wait.
  for (const info of all) if (holdsThisProcess(info)) yield* Effect.interruptible(archive(info))
})

/**
 * Ends a worktree's stacks and sessions, and removes its checkout. Its branch and its sessions' logs stay. Unsaved work
 * is refused before anything is stopped, and again afterwards, since a program may save something as it ends.
 */
export const remove: (
  request: RemoveRequest,
) => Effect.Effect<Removed, WorktreeError | LookupError, Sessions | ProcessSupervisor> = Effect.fnUntraced(
  function* (request) {
    const { branch: given, cwd: from, force } = yield* validator(RemoveRequest)(request)
    yield* sessionsOfThisMachine
    const cwd = absolute(from)
    const check = Effect.fnUntraced(function* (at: string, wanted: string, outcome: string) {
      const repository = yield* repositoryAt(at)
      const checkout = yield* findCheckout(repository, at, wanted)
      const unsaved = force ? [] : yield* unsavedIn(repository, checkout)
      if (unsaved.length === 0) return { repository, checkout }
      const message = [`${checkout.folder} has unsaved work, ${outcome}`, ...unsaved].join("\n  ")
      return yield* new WorktreeError({ reason: "unsaved", message })
    })

    const { repository, checkout } = yield* inTurn(check(cwd, given, "so it is kept"))
    const [{ folder, branch = null }, main] = [checkout, repository.main.folder]
    yield* stopAllIn(folder)
    yield* Effect.gen(function* () {
      yield* check(main, folder, "which came as its sessions were stopped; it is kept, and they stay stopped")
      // A locked worktree takes the option twice.
      yield* git(main, "worktree", "remove", ...(force ? ["--force", "--force"] : []), "--", folder)
      yield* removeEmptyParent(repository)
    }).pipe(inTurn, Effect.andThen(archiveAllIn(folder)), Effect.uninterruptible)
    return { folder, branch }
  },
)
