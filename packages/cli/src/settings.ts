import { printable, settingsPath } from "@ptyard/core/internal"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { usageError } from "./finished.ts"
import { warn } from "./output.ts"

/** Reads the user's settings. The reader is large, so it is loaded late. */
export const loadSettings = Effect.gen(function* () {
  const { Settings } = yield* Effect.promise(() => import("@ptyard/core/settings"))
  const path = Settings.defaultPath()
  const exists = existsSync(path)
  if (process.env.PTYARD_CONFIG && !exists)
    warn(`warning: PTYARD_CONFIG names ${printable(path)}, which does not exist`)
  return { path, exists, ...(yield* Effect.mapError(Settings.load(path), ({ message }) => usageError(message))) }
})

const defaults = { shellIntegration: true, sharedServers: [] }

/** The settings for sessions that this process owns. Like the daemon, it goes on without a file that is bad. */
export const localSettings = Effect.suspend(() =>
  existsSync(settingsPath())
    ? Effect.match(loadSettings, {
        onSuccess: ({ shellIntegration, sharedServers }) => ({ shellIntegration, sharedServers }),
        onFailure: ({ message }) => (warn(`warning: ignoring the settings: ${message}`), defaults),
      })
    : Effect.succeed(defaults),
)
