import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { createRequire } from "node:module"
import { spawnMasked } from "./masked.ts"

/** Ends process trees if this process dies without doing so, as it does on SIGKILL. */
export interface Watchdog {
  /** Call it before the spawn, and again with the pid, so that no moment is uncovered. */
  watch(tag: string, leader?: number): void
  forget(tag: string): void
}

// A shell waits for the end of the pipe, because it costs 1 MiB where an idle Node costs 40.
const script = `trap '' HUP INT
left=$(awk '$1 == "+" { t[$2] = $2 ":" $3 } $1 == "-" { delete t[$2] } END { for (k in t) print t[k] }')
[ -z "$left" ] || exec "$0" "$1" $left`

export const makeWatchdog: Effect.Effect<Watchdog, never, Scope> = Effect.gen(function* () {
  const { child } = yield* Effect.acquireRelease(
    Effect.sync(() => {
      const reaper = createRequire(import.meta.url).resolve("#reaper")
      const child = spawnMasked("/bin/sh", ["-c", script, process.execPath, reaper], {
        cwd: "/",
        env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      })
      // Sessions do not depend on the watchdog while this process lives, so its death is no failure of theirs.
      child.stdin?.on("error", () => {})
      const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve))
      return { child, ended }
    }),
    ({ child, ended }) =>
      Effect.promise(() => {
        child.stdin?.end()
        return ended
      }),
  )
  return {
    watch: (tag, leader) => void child.stdin?.write(`+ ${tag} ${leader ?? ""}\n`),
    forget: (tag) => void child.stdin?.write(`- ${tag}\n`),
  }
})
