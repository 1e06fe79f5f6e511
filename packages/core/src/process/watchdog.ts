import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { ownFile } from "../runtime/own-files.ts"
import { spawnMasked } from "./masked.ts"
import { platformEnv } from "./platform.ts"
import type { TreeSweep } from "./tree.ts"

/** A tree for the reaper to end. The grace period is the default unless one is given. */
export interface WatchedTree extends Partial<TreeSweep> {
  readonly tag: string
  readonly leader?: number | undefined
}

/** Ends process trees if this process dies without doing so, as it does on SIGKILL. */
export interface Watchdog {
  /** Call this before the spawn, and again with the leader's pid, so that the tree is watched at every moment. */
  watch(tree: WatchedTree): void
  forget(tag: string): void
}

// A shell waits for the end of the pipe, because a shell costs 1 MiB where an idle Node costs 40.
const script = `trap '' HUP INT TERM
left=$(awk '$1 == "+" { t[$2] = $3 } $1 == "-" { delete t[$2] } END { for (k in t) print t[k] }')
[ -z "$left" ] || exec "$0" "$1" $left`

const start = () => {
  const reaper = ownFile("#reaper")
  const child = spawnMasked("/bin/sh", ["-c", script, process.execPath, reaper], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`, ...platformEnv() },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  })
  // Sessions do not depend on the watchdog while this process lives, so the watchdog's death must not fail them.
  child.stdin?.on("error", () => {})
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve))
  return { input: child.stdin, ended, users: 0 }
}

let running: ReturnType<typeof start> | undefined

/** This process's watchdog, which runs for as long as any scope uses it. */
export const useWatchdog: Effect.Effect<Watchdog, never, Scope> = Effect.acquireRelease(
  Effect.sync(() => {
    running ??= start()
    running.users++
    return running
  }),
  (used) =>
    Effect.promise(async () => {
      if (--used.users > 0) return
      running = undefined
      used.input?.end()
      await used.ended
    }),
).pipe(
  Effect.map(({ input }) => ({
    watch: (tree) => {
      input?.write(`+ ${tree.tag} ${Buffer.from(JSON.stringify(tree)).toString("base64url")}\n`)
    },
    forget: (tag) => {
      input?.write(`- ${tag}\n`)
    },
  })),
)
