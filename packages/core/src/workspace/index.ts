import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { Workspace } from "../domain/info.ts"
import { Sessions } from "../domain/sessions.ts"
import { absolute } from "../process/caller.ts"
import { locateWorkspace } from "../process/folders.ts"
import { boundsOf } from "./bounds.ts"
import { within } from "./scoped.ts"

/** The workspaces that have sessions. */
export const list: Effect.Effect<ReadonlyArray<Workspace>, Unreachable, Sessions> = Sessions.use((sessions) =>
  sessions.workspaces(),
)

/** The top of the workspace that a folder of this machine is in, by default the current one. Null for the default workspace. */
export const folderOf = (folder?: string): string | null => locateWorkspace(absolute(folder)).workspaceFolder

/** `Sessions` with only those of one workspace, by its name or by a folder in it. New sessions start there. */
export const layer = (nameOrFolder: string): Layer.Layer<Sessions, InvalidRequest | Unreachable, Sessions> =>
  Layer.effect(
    Sessions,
    Sessions.use((sessions) =>
      Effect.map(boundsOf(sessions, nameOrFolder, !sessions.isRemoteHost), (bounds) => within(sessions, bounds)),
    ),
  )
