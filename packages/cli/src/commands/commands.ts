import { Sessions, type ShellCommand } from "@ptyard/core"
import { formatDuration } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { print, printJson, warn } from "../output.ts"
import { type Column, table } from "../table.ts"

const columns: ReadonlyArray<Column<ShellCommand>> = [
  { heading: "STARTED", text: ({ startedAt }) => new Date(startedAt).toTimeString().slice(0, 8), spare: 1 },
  {
    heading: "EXIT",
    text: ({ exitCode, endedAt }) => (endedAt === null ? "running" : `${exitCode ?? "lost"}`),
    style: ({ exitCode }) => (exitCode ? "red" : undefined),
  },
  { heading: "TOOK", text: ({ startedAt, endedAt }) => (endedAt === null ? "" : formatDuration(endedAt - startedAt)) },
  { heading: "FROM", text: ({ from }) => `${from}` },
  { heading: "TO", text: ({ to }) => `${to ?? ""}` },
  { heading: "FOLDER", text: ({ cwd }) => cwd, least: 16, spare: 2 },
  { heading: "COMMAND", text: ({ command }) => command.replace(/\s*\n\s*/g, " ⏎ "), least: 24 },
]

export const commands = Command.make(
  "commands",
  { id: flags.name, json: flags.json },
  Effect.fnUntraced(function* ({ id, json }) {
    const all = yield* (yield* Sessions).commands({ id })
    if (json) return yield* printJson(all)
    if (all.length === 0) return warn(`no shell in "${id}" has marked a command`)
    yield* print(table(all, columns).join("\n"))
  }, withSessions),
).pipe(
  Command.withDescription("List what a session's shell has run, with each command's place in the log"),
  Command.withExamples([{ command: "ptyard commands shell" }]),
)
