import { printable } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag } from "../connection.ts"
import * as flags from "../flags.ts"
import { requireCurrentFolder } from "../folder.ts"
import { print, printJson } from "../output.ts"
import { stackFiles } from "../stack/file.ts"

export const init = Command.make(
  "init",
  { json: flags.json },
  Effect.fnUntraced(function* ({ json }) {
    yield* refuseHostFlag("init")
    yield* requireCurrentFolder
    const { path, processes, notes } = yield* (yield* stackFiles).init(".")
    if (json) return yield* printJson({ file: path, processes, notes })
    const content = processes.length > 0 ? processes.join(", ") : "an example to replace"
    yield* print(printable(`Wrote ptyard.yaml, with ${content}. "ptyard up" starts it.`))
    for (const note of notes) yield* print(note)
  }),
).pipe(
  Command.withDescription("Write a ptyard.yaml from this folder's package.json or Procfile"),
  Command.withExamples([{ command: "ptyard init" }]),
)
