import { Agent, Sessions } from "@ptyard/core"
import { withPatterns } from "@ptyard/core/internal/logs"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { printJson } from "../output.ts"
import { loadSettings } from "../settings.ts"

export const agent = Command.make(
  "agent",
  { id: flags.name, json: flags.toggle("json", "Print JSON, as it does anyway") },
  Effect.fnUntraced(function* ({ id }) {
    const { profiles } = yield* loadSettings
    const screen = yield* (yield* Sessions).screen({ id, scrollback: true })
    yield* printJson(yield* withPatterns(() => Agent.read(screen, { profiles })))
  }, withSessions),
).pipe(
  Command.withDescription("Print a coding agent's name, state and latest reply, read from its screen"),
  Command.withExamples([{ command: "ptyard agent claude | jq -r .state" }]),
)
