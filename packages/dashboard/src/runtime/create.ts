// Where the sessions that the dashboard starts are placed, and with which environment.
import { type CreateRequest, type SessionsApi, Workspaces } from "@ptyard/core"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { isAbsolute, join } from "node:path"
import type { Request } from "../model/messages.ts"
import { baseEnvFor } from "./environment.ts"

type Create = Extract<Request, { kind: "create" }>

/** The folder that a session's foreground program is in now, or else the folder that the session started in. */
const folderNow = (sessions: SessionsApi, { id, cwd }: NonNullable<Create["near"]>) =>
  Effect.map(sessions.usage({ id }), ([usage]) => usage?.folder ?? cwd).pipe(Effect.orElseSucceed(() => cwd))

/** Fills in a new session's folder, its workspace and its environment. */
export const placed = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  { request, workspace, near }: Create,
): Effect.fn.Return<CreateRequest> {
  const isLocal = !sessions.isRemoteHost && request.host === undefined
  const own = isLocal ? Workspaces.folderOf() : null
  const folder = workspace ? workspace.folder : own
  // On another host, a relative folder starts at home.
  const top = isLocal && folder === own ? "." : (folder ?? (isLocal ? homedir() : "."))
  if (request.cwd !== undefined) {
    // A folder that is named decides the workspace, as it does for `ptyard start`.
    const cwd = isAbsolute(request.cwd) || !isLocal ? request.cwd : join(top, request.cwd)
    return { ...request, cwd, baseEnv: isLocal ? baseEnvFor(Workspaces.folderOf(cwd)) : undefined }
  }
  const current = near && (yield* folderNow(sessions, near))
  const cwd = current !== undefined && (!isLocal || existsSync(current)) ? current : top
  return { ...request, cwd, workspaceFolder: folder ?? "/", baseEnv: isLocal ? baseEnvFor(folder) : undefined }
})

/** The `baseEnv` for a restart. Only a session that has lost its environment, with an earlier daemon, uses it. */
export const baseEnvToRestart = (sessions: SessionsApi, id: string) =>
  Effect.map(sessions.get({ id }), ({ host, workspaceFolder }) =>
    sessions.isRemoteHost || host !== undefined ? undefined : baseEnvFor(workspaceFolder),
  )
