import * as Effect from "effect/Effect"
import { InvalidRequest } from "../domain/errors.ts"
import { defaultWorkspace } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { absolute } from "../process/caller.ts"
import { isFolder, locateWorkspace } from "../process/folders.ts"
import { didYouMean } from "../text/nearest.ts"
import type { Bounds } from "./scoped.ts"

/** The workspace that a name or a folder means. A name wins over a folder that is written without a slash. */
export const boundsOf = Effect.fnUntraced(function* (
  sessions: Pick<SessionsApi, "workspaces">,
  given: string,
  isLocal: boolean,
) {
  const isPath = given.includes("/") || given === "." || given === ".."
  const known = isPath && isLocal ? [] : yield* sessions.workspaces()
  const named = known.find(({ name, folder }) => name === given || folder === given)
  if (named) return { workspace: given, folder: named.folder, isLocal } satisfies Bounds
  if (given === defaultWorkspace) return { workspace: given, folder: null, isLocal } satisfies Bounds
  if (isLocal && given !== "" && isFolder(absolute(given))) {
    const chosenBy = absolute(given)
    const { workspaceFolder: folder } = locateWorkspace(chosenBy)
    return { workspace: folder ?? defaultWorkspace, folder, isLocal, chosenBy } satisfies Bounds
  }
  const hint = didYouMean(
    given,
    known.map(({ name }) => name),
  )
  const message = isLocal
    ? `no workspace or folder "${given}"${hint}`
    : `no workspace "${given}"${hint || "; on another host, give its name or its whole folder"}`
  return yield* new InvalidRequest({ message })
})
