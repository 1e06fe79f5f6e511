import type { DashboardOptions } from "@ptyard/dashboard"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { HostFlag, noHost, withLocalSessions, withSessions } from "../connection.ts"
import * as flags from "../flags.ts"

/** Opens the dashboard over whichever sessions are provided. */
export const openDashboard = Effect.fnUntraced(function* (options: Omit<DashboardOptions, "host">) {
  const { Dashboard } = yield* Effect.promise(() => import("@ptyard/dashboard"))
  const hosts = yield* HostFlag
  yield* Dashboard.run({ ...options, host: hosts.length === 1 ? hosts[0] : undefined })
})

export const dashboard = Command.make(
  "ptyard",
  {
    local: flags.toggle("local", "Run the dashboard's sessions in this process, without the daemon"),
    detachKey: flags.detachKey,
  },
  Effect.fnUntraced(function* ({ local, detachKey }) {
    const open = openDashboard({ detachKey, sessionsOutlive: !local })
    yield* local ? Effect.andThen(noHost("--local"), withLocalSessions(open)) : withSessions(open)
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
