// Where a branch's worktree goes, how it is made, and how it is found again.
import * as Effect from "effect/Effect"
import { existsSync, mkdirSync, rmdirSync, writeFileSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { realPathOrSelf } from "../process/folders.ts"
import { didYouMean } from "../text/nearest.ts"
import { refused, WorktreeError } from "./error.ts"
import { askGit, git, type Repository, repositoryAt } from "./git.ts"

/** `shop.worktrees`, beside `shop` or `shop.git`. A bare `shop/.git` or `shop/.bare` has its worktrees in `shop`. */
const parentFolderOf = ({ main: { folder, isBare } }: Repository) => {
  if (isBare && [".git", ".bare"].includes(basename(folder))) return dirname(folder)
  return realPathOrSelf(`${isBare ? folder.replace(/\.git$/, "") : folder}.worktrees`)
}

const folderNameOf = (branch: string) => branch.replaceAll("/", "-")

/** Deletes a folder if it is empty. */
const removeIfEmpty = (folder: string) => Effect.ignore(Effect.try(() => rmdirSync(folder)))

/** Deletes the folder of a repository's worktrees, once the last has gone. */
export const removeEmptyParent = (repository: Repository) => removeIfEmpty(parentFolderOf(repository))

/** Makes an empty folder for a branch. The names of `a/b` and `a-b` are the same, so the later one gets a number. */
const makeFolder = Effect.fnUntraced(function* (repository: Repository, branch: string) {
  const parent = parentFolderOf(repository)
  const isInOuterCheckout = !existsSync(parent) && (yield* askGit(dirname(parent), "rev-parse", "--show-toplevel"))
  const isTaken = (folder: string) => existsSync(folder) || repository.all.some((each) => each.folder === folder)
  const plain = join(parent, folderNameOf(branch))
  let folder = plain
  for (let number = 2; isTaken(folder); number++) folder = `${plain}-${number}`
  yield* Effect.try({
    try: () => {
      mkdirSync(parent, { recursive: true })
      if (isInOuterCheckout) writeFileSync(join(parent, ".gitignore"), "*\n")
      mkdirSync(folder)
    },
    catch: (error) => refused(`cannot make the worktree's folder: ${(error as Error).message}`),
  })
  return folder
})

/** Where a branch comes from: the options and the commit for `git worktree add`, and the same in words. */
const originOf = Effect.fnUntraced(function* (cwd: string, branch: string, from: string | undefined) {
  const has = (ref: string) => Effect.map(askGit(cwd, "show-ref", "--verify", ref), Boolean)
  if (yield* has(`refs/heads/${branch}`)) {
    if (from !== undefined) return yield* refused(`the branch "${branch}" exists, so it cannot start from "${from}"`)
    return { options: [], commit: branch, words: `the branch "${branch}"` }
  }
  const remotes = from === undefined ? (yield* git(cwd, "remote")).split("\n").filter(Boolean) : []
  const having = yield* Effect.filter(remotes, (remote) => has(`refs/remotes/${remote}/${branch}`))
  if (having.length > 0) {
    const preferred = having.length > 1 ? yield* askGit(cwd, "config", "checkout.defaultRemote") : having[0]
    if (!having.includes(preferred ?? ""))
      return yield* refused(`several remotes have "${branch}" (${having.join(", ")}); set git's checkout.defaultRemote`)
    const upstream = `${preferred}/${branch}`
    return { options: ["--track", "-b", branch], commit: `refs/remotes/${upstream}`, words: `the branch "${upstream}"` }
  }
  const start = from ?? "HEAD"
  const commit = yield* askGit(cwd, "rev-parse", "--verify", "--end-of-options", `${start}^{commit}`)
  if (commit === undefined) return yield* refused(`"${start}" names no commit for the branch to start from`)
  return { options: ["-b", branch], commit, words: `a new branch "${branch}" from ${start}` }
})

/** Checks a branch out in a new worktree of the repository that `cwd` is in. */
export const makeCheckout = Effect.fnUntraced(function* (cwd: string, branch: string, from: string | undefined) {
  const repository = yield* repositoryAt(cwd)
  // Git prints another name for a shorthand such as `@{-1}`.
  if (
    branch === "@" ||
    branch.includes("\0") ||
    (yield* askGit(cwd, "check-ref-format", "--branch", branch)) !== branch
  )
    return yield* refused(`"${branch}" is not a valid name for a branch`)
  const holder = repository.all.find((each) => each.branch === branch)
  if (holder) {
    const gone = existsSync(holder.folder) ? "" : ", which is gone; remove that worktree first"
    return yield* refused(`the branch "${branch}" is checked out already, in ${holder.folder}${gone}`)
  }
  const { options, commit, words } = yield* originOf(cwd, branch, from)
  const folder = yield* makeFolder(repository, branch)
  yield* Effect.catch(
    git(cwd, "worktree", "add", "--quiet", ...options, "--", folder, commit),
    Effect.fnUntraced(function* ({ message }) {
      yield* Effect.andThen(removeIfEmpty(folder), removeEmptyParent(repository))
      // Git keeps the checkout if only its post-checkout hook has failed.
      const left = existsSync(folder)
        ? `the checkout is left in ${folder}, with nothing started`
        : "no checkout was made"
      return yield* new WorktreeError({ reason: "git", message: `${message}\n${left}` })
    }),
  )
  return { repository, folder, words }
})

/** The worktree that has this branch, or else this folder. One with a detached HEAD is known by its folder's name. */
export const findCheckout = Effect.fnUntraced(function* (repository: Repository, cwd: string, given: string) {
  const { main, all } = repository
  const parent = parentFolderOf(repository)
  const found =
    all.find(({ branch }) => branch === given) ??
    all.find(({ folder }) => given !== "" && folder === realPathOrSelf(resolve(cwd, given))) ??
    all.find(({ folder, branch }) => folder === `${parent}/${branch === undefined ? folderNameOf(given) : given}`)
  if (found === main) return yield* refused(`${main.folder} is the main checkout, which cannot be removed`)
  if (found) return found
  const branches = all.slice(1).flatMap(({ branch }) => branch ?? [])
  return yield* refused(`no worktree has the branch or folder "${given}"${didYouMean(given, branches)}`)
})
