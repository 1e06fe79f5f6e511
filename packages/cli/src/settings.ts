import { printable } from "@ptyard/core/internal/text"
import { settingsPath } from "@ptyard/core/internal/viewer"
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

/** The user's settings, if there is a file. As in the daemon, a bad file is ignored, and gives a warning instead. */
export const settingsOrWarning = Effect.gen(function* () {
  if (!existsSync(settingsPath())) return { settings: undefined, warning: undefined }
  return yield* Effect.match(loadSettings, {
    onSuccess: (settings) => ({ settings, warning: undefined }),
    onFailure: ({ message }) => ({ settings: undefined, warning: `warning: ignoring the settings: ${message}` }),
  })
})

/** The settings of `settingsOrWarning`, with the warning printed. */
export const ownSettings = Effect.map(settingsOrWarning, ({ settings, warning }) => {
  if (warning !== undefined) warn(warning)
  return settings
})
