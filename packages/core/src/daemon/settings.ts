import * as Effect from "effect/Effect"
import { statSync } from "node:fs"
import { profiles as builtIn } from "../agent/profiles.ts"
import { defaultKeep } from "../domain/keep.ts"
import type { ProfileSource } from "../session/actor/screen-activity.ts"
import { scrollbackRows } from "../terminal/emulator/grid.ts"

/** What tells one state of a file from the next; empty if there is none. */
const stampOf = (path: string) => {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path)
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`
  } catch {
    return ""
  }
}

/** The daemon's view of the user's settings. `refresh` reads the file if it has changed; a bad one changes nothing. */
export const followSettings = (path: string, log: (message: string) => void) => {
  let stamp = ""
  let current = builtIn
  let shellIntegration = true
  let sharedServers: ReadonlyArray<string> = []
  let scrollback = scrollbackRows
  let keep = defaultKeep
  let onAttention: string | undefined

  // The YAML reader is large, and most daemons never need it.
  const load = Effect.promise(() => import("../settings/file.ts")).pipe(
    Effect.flatMap((settings) => settings.loadForDaemon(path)),
    Effect.match({
      onSuccess: (loaded) => {
        current = loaded.profiles
        shellIntegration = loaded.shellIntegration
        sharedServers = loaded.sharedServers
        scrollback = loaded.scrollback
        keep = loaded.keep
        onAttention = loaded.onAttention
      },
      onFailure: ({ message }) => {
        // The file may ask for a longer time than the default.
        keep = { days: Infinity, size: Infinity }
        log(`keeping the settings as they were, and deleting no ended session: ${message}`)
      },
    }),
    Effect.ignoreCause({ log: "Error" }),
  )

  const profiles: ProfileSource = {
    current: () => current,
    giveUp: (why) => {
      current = builtIn
      log(`using only the built-in profiles until ${path} changes: ${why}`)
    },
  }

  return {
    profiles,
    shellIntegration: () => shellIntegration,
    sharedServers: () => sharedServers,
    scrollback: () => scrollback,
    keep: () => keep,
    onAttention: () => onAttention,
    refresh: Effect.suspend(() => {
      const before = stamp
      stamp = stampOf(path)
      return stamp === before ? Effect.void : load
    }),
  }
}
