// What a name means to a caller: the rule in domain/names.ts, with all that it needs to know from the disk.
import * as Effect from "effect/Effect"
import { relative } from "node:path"
import type { Env } from "../domain/basics.ts"
import { SessionNotFound } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import { type Caller, nameKeyOf, resolveNames } from "../domain/names.ts"
import type { FindRequest } from "../domain/requests.ts"
import { isWithin, locateWorkspace, realPathOrSelf, stackFileIn } from "../process/folders.ts"

/** Whether a session is in the workspace of this name or folder. */
export const isInWorkspace = (info: Pick<Info, "workspace" | "workspaceFolder">, workspace: string): boolean =>
  info.workspace === workspace || info.workspaceFolder === workspace

const callerIn = (given: string): Caller => {
  const here = realPathOrSelf(given)
  const depths = new Map<string, number | undefined>()
  const depthIn = (folder: string) => {
    if (!depths.has(folder)) {
      const real = realPathOrSelf(folder)
      depths.set(folder, isWithin(real, here) ? relative(real, here).split("/").filter(Boolean).length : undefined)
    }
    return depths.get(folder)
  }
  return {
    ...locateWorkspace(here),
    depthIn,
    isWithin: (folder, path) => isWithin(realPathOrSelf(folder), realPathOrSelf(path)),
  }
}

/** What the stack around a folder declares. A package.json that makes no stack declares nothing. */
const readDeclared = Effect.fnUntraced(function* (folder: string, env: Env): Effect.fn.Return<Caller["declared"]> {
  // The readers of stack files are large, and few names need them.
  const [{ enclosingOf }, { load }] = yield* Effect.promise(() =>
    Promise.all([import("../stack/find.ts"), import("../stack/file.ts")]),
  )
  const root = yield* enclosingOf(realPathOrSelf(folder))
  const file = stackFileIn(root)
  return yield* Effect.match(load(root, { env }), {
    onSuccess: ({ stack }) => ({
      folder: root,
      stack: stack.name,
      processes: stack.processes.flatMap(({ name, replicaOf }) => [name, replicaOf ?? name]),
    }),
    onFailure: () => (file === undefined ? undefined : { folder: root, error: `${file} cannot be read` }),
  })
})

/** `Sessions.find` among these sessions. With `archived`, they must include the archived ones. */
export const findAmong = Effect.fnUntraced(function* (
  listed: ReadonlyArray<Info>,
  { name, workspace, archived, caller: from }: FindRequest,
): Effect.fn.Return<ReadonlyArray<Info>, SessionNotFound> {
  const all = workspace === undefined ? listed : listed.filter((info) => isInWorkspace(info, workspace))
  const byId = all.find(({ id }) => id === name)
  if (byId) return archived && !byId.archived ? [] : [byId]
  // An archived session stands for its name only where no later session does.
  const holders = archived
    ? [...new Map(all.map((info) => [nameKeyOf(info), info])).values()]
    : all.filter((info) => !info.archived)

  const caller = from && callerIn(from.folder)
  let found = resolveNames(holders, name, caller)
  const isAtHand = ({ workspaceFolder, source }: Info) =>
    workspaceFolder === caller?.workspaceFolder && (!source || caller.depthIn(source.folder) !== undefined)
  const isCertain = !(found instanceof SessionNotFound) && found.every(isAtHand)
  if (caller && !isCertain)
    found = resolveNames(holders, name, { ...caller, declared: yield* readDeclared(from.folder, from.env) })
  if (found instanceof SessionNotFound) return yield* found
  if (!archived) return found
  const keys = new Set(found.map(nameKeyOf))
  return all.filter((info) => info.archived && keys.has(nameKeyOf(info)))
})
