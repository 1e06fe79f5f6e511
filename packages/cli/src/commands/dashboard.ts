import { Sessions, Workspaces } from "@ptyard/core"
import { currentFolder } from "@ptyard/core/internal/system"
import type { DashboardOptions } from "@ptyard/dashboard"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import {
  areSeveral,
  ChosenWorkspace,
  HostFlag,
  refuseHostFlag,
  withLocalSessions,
  withSessions,
} from "../connection.ts"
import * as flags from "../flags.ts"
import { warn } from "../output.ts"
import { viewerFile } from "../viewer-file.ts"
import { settingsOrWarning } from "../settings.ts"

/** Whether this command runs in a session of the daemon that it talks to, where a dashboard is probably open already. */
export const isInsideSession = Effect.gen(function* () {
  const id = process.env.PTYARD_SESSION
  return id ? yield* Effect.isSuccess(withSessions(Sessions.use((sessions) => sessions.get({ id })))) : false
})

/** Moves from a deleted folder to the top of its workspace, or else home. Ink asks for the current folder as it loads. */
const leaveDeletedFolder = Effect.sync(() => {
  if (currentFolder() !== undefined) return
  process.chdir([Workspaces.folderOf(), homedir()].find((folder) => folder && existsSync(folder)) ?? "/")
})

/** Opens the dashboard over whichever sessions are provided. */
export const openDashboard = Effect.fnUntraced(function* (options: Omit<DashboardOptions, "host">) {
  yield* leaveDeletedFolder
  const { Dashboard } = yield* Effect.promise(() => import("@ptyard/dashboard"))
  const hosts = yield* HostFlag
  const { settings, warning } = yield* settingsOrWarning
  const { keys, theme, notify } = settings ?? {}
  const warnings = [...(options.warnings ?? []), ...(warning === undefined ? [] : [warning])]
  const layoutFile = options.sessionsOutlive ? yield* viewerFile : undefined
  const chosen = yield* ChosenWorkspace
  // This machine's folder says nothing about another host.
  const own = hosts.length === 0 ? Workspaces.folderOf() : undefined
  yield* Dashboard.run({
    ...options,
    workspace: chosen ? chosen.folder : own,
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
