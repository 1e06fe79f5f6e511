// The steps of adding a worktree: the checkout, its env files, its stack and its command.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import { existsSync } from "node:fs"
import { join, relative } from "node:path"
import { type Env, Time } from "../domain/basics.ts"
import type { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import { Sessions } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { absolute } from "../process/caller.ts"
import { foldersAround, realPathOrSelf, stackFileIn } from "../process/folders.ts"
import { load } from "../stack/file.ts"
import { ProcessSupervisor } from "../supervisor/service.ts"
import { makeCheckout } from "./checkout.ts"
import { copyEnvFiles } from "./env-files.ts"
import { environmentFor } from "./environment.ts"
import { refused, WorktreeError } from "./error.ts"
import { portConflictsOf } from "./fixed-ports.ts"
import { askGit, inTurn } from "./git.ts"
import { stackFolderAt } from "./stack-folder.ts"

/** A worktree to add. */
export const AddRequest = Schema.Struct({
  /** A local branch, else one that was fetched from a remote, else a new one. */
  branch: Schema.String,
  /** The commit that a new branch starts from. Default: the HEAD of `cwd`. */
  from: optional(Schema.String),
  /** A folder of the checkout to go from, whose env files are copied. Default: the current one. */
  cwd: optional(Schema.String),
  /** `false` leaves its stack down. */
  up: optional(Schema.Boolean),
  /** How long its stack may take to become ready. Default: no limit but each probe's own. */
  timeout: optional(Time),
  /** A program to start there as a session, once the stack is ready. */
  command: optional(Schema.String),
  args: optional(Schema.Array(Schema.String)),
})
export type AddRequest = typeof AddRequest.Type

/** A worktree that is ready for work. */
export interface Added {
  /** The name of its workspace. */
  readonly name: string
  readonly folder: string
  readonly branch: string
  /** The env files that were copied, relative to `folder`. */
  readonly copied: ReadonlyArray<string>
  /** The name that its stack is up as, if it is up. */
  readonly stack: string | null
  /** The session of `command`. */
  readonly session: Info | null
  /** The whole environment for a program that runs there, with its stack's variables. Give it as `baseEnv`. */
  readonly env: Env
}

/** Is told of each step, and of each warning. */
export type Report = (message: string) => Effect.Effect<void>

/** The sessions, if they are on the machine that git runs on. */
export const sessionsOfThisMachine = Effect.filterOrFail(
  Sessions.use(Effect.succeed),
  ({ isRemoteHost }) => !isRemoteHost,
  () => refused("worktrees are on this machine only, and these sessions are on another"),
)

/** Makes the checkout. The result is what `setUp` needs. */
export const checkOut = Effect.fnUntraced(function* (given: AddRequest) {
  const request = yield* validator(AddRequest)(given)
  // A daemon that cannot be reached must fail before there is a checkout to leave behind.
  yield* (yield* sessionsOfThisMachine).list()
  const cwd = realPathOrSelf(absolute(request.cwd))
  return { request, cwd, ...(yield* inTurn(makeCheckout(cwd, request.branch, request.from))) }
})

/** A workspace gets its name with its first session, so this makes one that never runs. */
const claimName = Effect.fnUntraced(function* (folder: string) {
  const sessions = yield* Sessions
  const { id, workspace } = yield* sessions.create({ command: "git", cwd: folder, pending: true, log: false })
  yield* sessions.remove({ id })
  return workspace
}, Effect.uninterruptible)

/** Brings a stack up, and waits until it is ready. If it does not get there, it is taken down again. */
const bringUp = Effect.fnUntraced(function* (folder: string, baseEnv: Env, { timeout }: AddRequest, report: Report) {
  const supervisor = yield* ProcessSupervisor
  const { stack, source, warnings } = yield* load(folder, { env: baseEnv })
  for (const warning of warnings) yield* report(`warning: ${warning}`)
  const conflicts = yield* portConflictsOf(stack)
  if (conflicts.length > 0) return yield* refused(conflicts.join("\n"))
  return yield* Effect.acquireUseRelease(
    supervisor.up({ stack, source, baseEnv }),
    (result) =>
      report(`waiting for the stack "${result.stack}"`).pipe(
        Effect.andThen(supervisor.awaitReady({ stack: result.stack, timeout })),
        Effect.as(result),
      ),
    (result, exit) => (exit._tag === "Success" ? Effect.void : Effect.ignore(supervisor.down({ stack: result.stack }))),
  )
})

/** Makes a new checkout ready for work. With `staysOnFailure`, an error says what is left. */
export const setUp = Effect.fnUntraced(function* (
  { request, cwd, repository, folder, words }: Effect.Success<ReturnType<typeof checkOut>>,
  report: Report,
  staysOnFailure: boolean,
): Effect.fn.Return<Added, WorktreeError, Sessions | ProcessSupervisor> {
  const { branch, command, args } = request
  const leaving = (state: string) =>
    Effect.mapError((cause: Error) => {
      const left = staysOnFailure ? `\nthe worktree is left in ${folder}, ${state}` : ""
      return new WorktreeError({ reason: "setup", message: cause.message + left, cause })
    })
  const warn = (message: string) => report(`warning: ${message}`)
  yield* report(`checked out ${words}`)

  const { name, copied, baseEnv, stackFolder } = yield* Effect.gen(function* () {
    const top = yield* askGit(cwd, "rev-parse", "--show-toplevel")
    // A bare repository has no files, so there the worktree of its default branch stands in.
    const head = top ?? (yield* askGit(cwd, "symbolic-ref", "--short", "HEAD"))
    const source = top ?? repository.all.find((each) => head && each.branch === head && existsSync(each.folder))?.folder
    const files = source === undefined ? { copied: [], skipped: [] } : yield* copyEnvFiles(source, folder)
    if (files.copied.length > 0) yield* report(`copied ${files.copied.join(", ")}`)
    for (const path of files.skipped) yield* warn(`${path} was not copied, since this branch does not ignore it`)
    const hereIn = (checkout: string) => join(checkout, relative(top ?? cwd, cwd))
    const others = repository.all.flatMap((each) => foldersAround(hereIn(each.folder)).find(stackFileIn) ?? [])
    const env = yield* environmentFor(folder, others)
    return {
      name: yield* claimName(folder),
      copied: files.copied,
      baseEnv: env,
      stackFolder: request.up === false ? undefined : yield* stackFolderAt(hereIn(folder), env, warn),
    }
  }).pipe(leaving("with nothing started"))

  const up = stackFolder
    ? yield* bringUp(stackFolder, { ...baseEnv, PWD: stackFolder }, request, report).pipe(
        leaving(`with its stack down${command === undefined ? "" : ` and ${command} not started`}`),
      )
    : undefined
  const env = { ...baseEnv, ...up?.env }
  const session =
    command === undefined
      ? null
      : yield* (yield* Sessions)
          .create({ command, args, cwd: folder, baseEnv: env, autoSize: true })
          .pipe(leaving(up ? "with its stack up" : "with nothing started"))
  return { name, folder, branch, copied, stack: up?.stack ?? null, session, env }
})

/**
 * Adds a worktree that stays: checks the branch out, copies the ignored env files, brings its stack up, and starts the
 * command. If a step after the checkout fails, the checkout is left, and the error says so.
 */
export const add = (
  request: AddRequest,
  report: Report = Effect.logDebug,
): Effect.Effect<Added, WorktreeError | InvalidRequest | Unreachable, Sessions | ProcessSupervisor> =>
  Effect.flatMap(checkOut(request), (made) =>
    Effect.onInterrupt(setUp(made, report, true), () => report(`the worktree is left in ${made.folder}`)),
  )
