import { Sessions } from "@ptyard/core"
import * as Command from "effect/cli/Command"
import * as Stream from "effect/Stream"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { printJson } from "../output.ts"

export const events = Command.make(
  "events",
  {
    listed: flags.toggle("listed", "Begin with a pty.listed event that has all sessions"),
    json: flags.toggle("json", "Print JSON, as it does anyway"),
  },
  ({ listed }) => withSessions(Sessions.use((sessions) => Stream.runForEach(sessions.events({ listed }), printJson))),
).pipe(
  Command.withDescription("Follow events, as JSON lines"),
  Command.withExamples([{ command: "ptyard events | grep pty.exited" }]),
)
