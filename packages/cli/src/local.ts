// In a file of its own, so that a client of the daemon never loads the native addon.
import { ProcessSupervisor, StackReader } from "@ptyard/core"
import { defaultHome, workspacesFolder } from "@ptyard/core/internal/daemon"
import { WorkspaceClaims } from "@ptyard/core/internal/sessions"
import { LocalSessions } from "@ptyard/core/local"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ownSettings } from "./settings.ts"
import { stackFiles } from "./stack/file.ts"

export const localLayer = ProcessSupervisor.layer.pipe(
  Layer.provide(LocalSessions.layer),
  Layer.provide(Layer.sync(WorkspaceClaims, () => workspacesFolder(defaultHome()))),
  Layer.provide(
    Layer.succeed(StackReader, (source, env) => Effect.flatMap(stackFiles, ({ reader }) => reader(source, env))),
  ),
  Layer.provide(
    Layer.effectContext(
      Effect.map(ownSettings, (settings) =>
        Context.make(LocalSessions.ShellIntegration, () => settings?.shellIntegration ?? true).pipe(
          Context.add(LocalSessions.SharedServers, () => settings?.sharedServers ?? []),
        ),
      ),
    ),
  ),
)
