import type { DashboardOptions } from "@ptyard/dashboard"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import { areSeveral, HostFlag, refuseHostFlag, withLocalSessions, withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { requireCurrentFolder } from "../folder.ts"
import { warn } from "../output.ts"
import { viewerFile } from "../viewer-file.ts"
import { settingsOrWarning } from "../settings.ts"

/** Opens the dashboard over whichever sessions are provided. */
export const openDashboard = Effect.fnUntraced(function* (options: Omit<DashboardOptions, "host">) {
  // Ink asks for the current folder as it loads.
  yield* requireCurrentFolder
  const { Dashboard } = yield* Effect.promise(() => import("@ptyard/dashboard"))
  const hosts = yield* HostFlag
  const { settings, warning } = yield* settingsOrWarning
  const { keys, theme, notify } = settings ?? {}
  const warnings = [...(options.warnings ?? []), ...(warning === undefined ? [] : [warning])]
  const layoutFile = options.sessionsOutlive ? yield* viewerFile : undefined
  yield* Dashboard.run({
    ...options,
    keys,
    theme,
    notify,
    warnings,
    layoutFile,
    host: areSeveral(hosts) ? undefined : hosts[0],
  })
})

/**
 * Opens the dashboard over sessions in this process. They end after the dashboard closes, and a stack's process may
 * take its whole grace period, so a long wait is explained.
 */
const openLocalDashboard = Effect.fnUntraced(function* (detachKey: string | undefined) {
  yield* refuseHostFlag("--local")
  const closed = yield* Latch.make()
  const explain = Effect.sync(() => warn("waiting for the sessions to end"))
  yield* Effect.forkChild(closed.whenOpen(Effect.delay(explain, "1 second")))
  yield* withLocalSessions(Effect.tap(openDashboard({ detachKey }), closed.open))
})

export const dashboard = Command.make(
  "ptyard",
  {
    local: flags.toggle("local", "Run the dashboard's sessions in this process, without the daemon"),
    detachKey: flags.detachKey,
  },
  Effect.fnUntraced(function* ({ local, detachKey }) {
    yield* local ? openLocalDashboard(detachKey) : withSessions(openDashboard({ detachKey, sessionsOutlive: true }))
  }),
).pipe(
  Command.withDescription(
    "Terminal sessions that are attachable, scriptable and supervised. With no command: the dashboard",
  ),
  Command.withExamples([
    { command: "ptyard", description: "Open the dashboard" },
    { command: "ptyard start -n api -- npm run dev", description: "Start a session that outlives this terminal" },
  ]),
)
