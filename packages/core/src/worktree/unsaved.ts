// What would be lost with a worktree.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { isWithin } from "../process/folders.ts"
import { envFilesAmong, isKeptElsewhere } from "./env-files.ts"
import { type Checkout, git, hiddenChangesIn, type Repository, statusOf } from "./git.ts"

const shownItems = 5

const listing = (what: string, items: ReadonlyArray<string>) => {
  const more = items.length > shownItems ? ` and ${items.length - shownItems} more` : ""
  return items.length === 0 ? [] : [`${what}: ${items.slice(0, shownItems).join(", ")}${more}`]
}

/** What a worktree's own git folder may hold, by the entry that shows it. */
const gitStates = {
  "rebase-merge": "a rebase is in progress",
  "rebase-apply": "a rebase is in progress",
  MERGE_HEAD: "a merge is in progress",
  modules: "it has submodules, whose repositories would go with it",
}

/** A line for each reason not to remove a worktree. */
export const unsavedIn = Effect.fnUntraced(function* ({ main, all }: Repository, checkout: Checkout) {
  const { folder, head, branch, lock } = checkout
  const others = all.filter((each) => each !== checkout).map((each) => each.folder)
  const inner = others.filter((other) => isWithin(folder, other))
  const adrift =
    branch === undefined && head !== undefined
      ? yield* git(main.folder, "rev-list", "--abbrev-commit", head, "--not", "--branches", "--tags", "--remotes", "--")
      : ""
  const reasons = [
    ...(lock === undefined ? [] : [`it is locked${lock && `: ${lock}`}`]),
    ...listing("commits on no branch", adrift.split("\n").filter(Boolean)),
    ...listing("other worktrees inside it", inner),
  ]
  if (!existsSync(folder)) return reasons

  const { changed, untracked, ignored } = yield* statusOf(folder)
  const hidden = yield* hiddenChangesIn(folder)
  const gitFolder = yield* git(folder, "rev-parse", "--absolute-git-dir")
  const envFiles = envFilesAmong(folder, ignored).filter((path) => !isKeptElsewhere(folder, path, others))
  return [
    ...reasons,
    ...Object.entries(gitStates).flatMap(([entry, words]) => (existsSync(join(gitFolder, entry)) ? words : [])),
    ...listing("changed", changed),
    ...listing("changed, though git was told not to look", hidden),
    ...listing("untracked", untracked),
    ...listing("env files that differ from the other checkouts'", envFiles),
  ]
})
