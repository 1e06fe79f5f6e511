import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withDaemon } from "../connection.ts"

export const mcp = Command.make("mcp", {}, () =>
  withDaemon(
    Effect.flatMap(
      Effect.promise(() => import("../mcp/server.ts")),
      ({ serve }) => serve,
    ),
  ),
).pipe(
  Command.withDescription("Serve the daemon's sessions to an agent, as MCP on stdio"),
  Command.withExamples([{ command: "claude mcp add ptyard -- ptyard mcp" }]),
)
