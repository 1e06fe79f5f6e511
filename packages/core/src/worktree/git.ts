// Runs git, and reads what it says of a repository's checkouts.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { once } from "node:events"
import { existsSync } from "node:fs"
import type { Socket } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { setImmediate } from "node:timers/promises"
import type { Env } from "../domain/basics.ts"
import { currentEnv } from "../process/caller.ts"
import { realPathOrSelf } from "../process/folders.ts"
import { spawnMasked } from "../process/masked.ts"
import { refused, WorktreeError } from "./error.ts"

/** The variables by which git ties its hooks and aliases to one checkout. */
const checkoutVariable = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/

/** An environment in which git goes by the folder that it runs in. */
export const withoutGitLocation = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !checkoutVariable.test(name)))

/** Runs git in a folder. It is never interrupted, since it could leave half a checkout. */
const run = (folder: string, args: ReadonlyArray<string>) =>
  Effect.tryPromise({
    try: async () => {
      const env = { ...withoutGitLocation(currentEnv()), GIT_OPTIONAL_LOCKS: "0" }
      const child = spawnMasked("git", ["-C", folder, ...args], { cwd: "/", env, stdio: ["ignore", "pipe", "pipe"] })
      // A hook's background job may hold stderr open for long, so that is read only until git has exited.
      let errors = ""
      const stderr = (child.stderr as Socket).setEncoding("utf8").on("data", (data) => (errors += data))
      const [[code], output] = await Promise.all([once(child, "exit"), text(child.stdout!)])
      await setImmediate()
      stderr.unref()
      return { hasPassed: code === 0, output, errors }
    },
    catch: (error) => new WorktreeError({ reason: "git", message: `cannot run git: ${(error as Error).message}` }),
  }).pipe(Effect.uninterruptible)

/** What a git command prints, without the last line end. */
export const git = (folder: string, ...args: ReadonlyArray<string>): Effect.Effect<string, WorktreeError> =>
  Effect.flatMap(run(folder, args), ({ hasPassed, output, errors }) =>
    hasPassed
      ? Effect.succeed(output.replace(/\n$/, ""))
      : Effect.fail(new WorktreeError({ reason: "git", message: `git ${args[0]} failed: ${errors.trim()}`.trim() })),
  )

/** As `git`, for a command that answers no by failing. Gives undefined for a no. */
export const askGit = (folder: string, ...args: ReadonlyArray<string>) =>
  Effect.map(run(folder, args), ({ hasPassed, output }) => (hasPassed ? output.replace(/\n$/, "") : undefined))

/** Takes turns with this process's other fibers. Git can fail when it meets a worktree that is half made or removed. */
export const inTurn = Semaphore.makeUnsafe(1).withPermit

/** One entry of `git worktree list`. */
export interface Checkout {
  readonly folder: string
  readonly head: string | undefined
  /** Undefined if its HEAD is detached. */
  readonly branch: string | undefined
  readonly isBare: boolean
  /** The reason for its lock, which may be empty. Undefined if it is not locked. */
  readonly lock: string | undefined
}

/** A repository's checkouts. `main` is the first of `all`, and is the git folder itself in a bare repository. */
export interface Repository {
  readonly main: Checkout
  readonly all: ReadonlyArray<Checkout>
}

const parseCheckout = (entry: string): Checkout => {
  const lines = entry.split("\0")
  const field = (name: string) => lines.find((line) => `${line} `.startsWith(`${name} `))?.slice(name.length + 1)
  return {
    folder: realPathOrSelf(field("worktree") ?? ""),
    head: field("HEAD"),
    branch: field("branch")?.replace(/^refs\/heads\//, ""),
    isBare: field("bare") !== undefined,
    lock: field("locked"),
  }
}

/** The repository that a folder is in. */
export const repositoryAt = Effect.fnUntraced(function* (folder: string): Effect.fn.Return<Repository, WorktreeError> {
  if (!existsSync(folder)) return yield* refused(`the folder ${folder} does not exist`)
  const [first = "", ...others] = (yield* git(folder, "worktree", "list", "--porcelain", "-z")).split("\0\0")
  const listed = parseCheckout(first)
  // For a submodule, git lists the git folder in place of the checkout.
  const top = listed.isBare ? undefined : yield* askGit(listed.folder, "rev-parse", "--show-toplevel")
  const main = { ...listed, folder: top ?? listed.folder }
  return { main, all: [main, ...others.filter(Boolean).map(parseCheckout)] }
})

/** A checkout's changed, untracked and ignored paths. A folder that is ignored as a whole is one path, ending in `/`. */
export const statusOf = Effect.fnUntraced(function* (folder: string) {
  // The user's settings could hide each of these kinds.
  const kinds = ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=none"]
  const entries = (yield* git(folder, "status", "--porcelain", "-z", "--no-renames", ...kinds)).split("\0")
  const paths = (code: RegExp) => entries.filter((entry) => code.test(entry)).map((entry) => entry.slice(3))
  return { changed: paths(/^[^?!]/), untracked: paths(/^\?/), ignored: paths(/^!/) }
})

/** The changed files that `git status` leaves out, since they are marked `skip-worktree` or `assume-unchanged`. */
export const hiddenChangesIn = Effect.fnUntraced(function* (folder: string) {
  const changed: Array<string> = []
  for (const entry of (yield* git(folder, "ls-files", "-v", "--stage", "-z")).split("\0")) {
    const [, hash, path] = /^[Sa-z] 100\d+ (\w+) 0\t(.*)$/s.exec(entry) ?? []
    // A sparse checkout marks the files that it leaves out in the same way.
    if (path === undefined || !existsSync(join(folder, path))) continue
    if ((yield* askGit(folder, "hash-object", "--", path)) !== hash) changed.push(path)
  }
  return changed
})
