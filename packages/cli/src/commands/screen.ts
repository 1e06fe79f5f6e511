import { Sessions } from "@ptyard/core"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { print, printJson } from "../output.ts"

export const screen = Command.make(
  "screen",
  {
    id: flags.name,
    format: Flag.Literals("format", ["text", "ansi", "json", "svg"]).pipe(
      Flag.withDescription("How to print the screen (default text)"),
      Flag.withDefault("text"),
    ),
    scrollback: flags.toggle("scrollback", "Include the lines that have scrolled off"),
    cells: flags.toggle("cells", "Include each cell's colours and attributes in JSON"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ id, format, scrollback, cells, json }) {
    const state = yield* (yield* Sessions).screen({ id, scrollback, cells: cells || format === "svg" })
    if (json || format === "json") return yield* printJson(state)
    if (format !== "svg") return yield* print(state[format])
    const { toSvg } = yield* Effect.promise(() => import("../render.ts"))
    yield* print(toSvg(state))
  }, withSessions),
).pipe(
  Command.withDescription("Print a session's rendered screen"),
  Command.withExamples([{ command: "ptyard screen api --format svg > api.svg" }]),
)
