import { CannotSpawn, StackNotReady } from "@ptyard/core"
import { RemoteSessions } from "@ptyard/core/remote"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { chosenFolder, refuseHostFlag } from "../connection.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson, warn } from "../output.ts"
import { showLastLines } from "../stack/readiness.ts"

/** The library's worktrees. They need the readers of stack files, which are large, so they are loaded on first use. */
const library = Effect.promise(() => import("@ptyard/core/stack"))

/** `-w` chooses the checkout to go from. The sessions are not kept to it, since the worktree is another workspace. */
const withAllSessions = Effect.provide(RemoteSessions.layer)

/** Ends with the exit code of the step that failed, as `up --wait` and `start` would. */
const explain = Effect.fnUntraced(function* ({ message, cause }: Error) {
  if (cause instanceof StackNotReady) yield* showLastLines(cause.id, cause.process)
  let exitCode = 1
  if (cause instanceof StackNotReady && cause.reason === "timeout") exitCode = 124
  if (cause instanceof CannotSpawn) exitCode = cause.reason === "not-found" ? 127 : 126
  if (cause instanceof (yield* library).StackFileError) exitCode = 2
  return yield* new Finished({ exitCode, message })
})

const add = Command.make(
  "add",
  {
    from: flags.maybe(flags.text("from", "COMMIT", "Where a new branch starts (default: HEAD)")),
    noUp: flags.toggle("no-up", "Leave its stack down"),
    timeout: flags.duration("timeout", "Give up on its stack after this long (default: when a probe does)"),
    json: flags.json,
    branch: Argument.String("branch").pipe(Argument.withDescription("A local branch, a remote's, or a new one")),
    argv: flags.argv(0, "A program to start there as a session, after --"),
  },
  Effect.fnUntraced(function* ({ noUp, json, argv: [command, ...args], ...rest }) {
    yield* refuseHostFlag("worktree")
    // Without a branch, the parser would take the program's name for one.
    const dashes = process.argv.indexOf("--")
    if (dashes >= 0 && process.argv.length - dashes > args.length + (command === undefined ? 1 : 2))
      return yield* usageError(`name a branch before --; "${rest.branch}" comes after it`)
    const { Worktree } = yield* library
    const request = { ...rest, cwd: yield* chosenFolder, up: !noUp, command, args }
    const adding = Worktree.add(request, (message) => Effect.sync(() => warn(message)))
    // The environment is not printed, since it may hold secrets.
    const { env: _, ...added } = yield* Effect.catchTag(adding, "WorktreeError", explain)
    if (added.session) warn(`started ${added.name}/${added.session.name}`)
    yield* json ? printJson(added) : print(added.folder)
  }, withAllSessions),
).pipe(
  Command.withDescription("Check a branch out with its env files, bring its stack up, and print its folder"),
  Command.withExamples([{ command: "ptyard worktree add fix-login -- claude" }]),
)

const rm = Command.make(
  "rm",
  {
    force: flags.toggle("force", "Remove it even if it has unsaved work, or is locked"),
    json: flags.json,
    branch: Argument.String("branch").pipe(Argument.withDescription("The worktree's branch, or its folder")),
  },
  Effect.fnUntraced(function* ({ json, ...rest }) {
    yield* refuseHostFlag("worktree")
    const { Worktree } = yield* library
    const removed = yield* Worktree.remove({ ...rest, cwd: yield* chosenFolder }).pipe(
      Effect.catchTag("WorktreeError", ({ reason, message }) => {
        const advice = reason === "unsaved" ? "\n--force removes it all the same" : ""
        return Effect.fail(new Finished({ exitCode: 1, message: message + advice }))
      }),
    )
    if (!existsSync(process.env.PWD ?? "/")) warn("your current folder has gone with the worktree")
    if (json) yield* printJson(removed)
  }, withAllSessions),
).pipe(
  Command.withDescription("End a worktree's sessions and remove its checkout, but keep its branch"),
  Command.withExamples([{ command: "ptyard worktree rm fix-login" }]),
)

export const worktree = Command.make("worktree").pipe(
  Command.withDescription("Add or remove a git worktree, with its stack and its sessions"),
  Command.withExamples([{ command: "ptyard worktree add fix-login -- claude" }]),
  Command.withSubcommands([add, rm]),
)
