import { printable } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson } from "../output.ts"
import { loadSettings } from "../settings.ts"
import { fileFlag, loadStack } from "../stack/file.ts"

const checkSettings = Effect.fnUntraced(function* (json: boolean) {
  const { path, exists, profiles } = yield* loadSettings
  const agents = profiles.map(({ name }) => name)
  if (json) return yield* printJson({ file: path, exists, agents })
  const verdict = exists ? `${path} is valid.` : `There is no ${path}, so the defaults apply.`
  yield* print(printable(`${verdict} Agents: ${agents.join(", ")}`))
})

export const check = Command.make(
  "check",
  { file: fileFlag, settings: flags.toggle("settings", "Check your settings file instead"), json: flags.json },
  Effect.fnUntraced(function* ({ file, settings, json }) {
    yield* refuseHostFlag("check")
    if (settings && file.length > 0) return yield* usageError("--settings takes no --file; set PTYARD_CONFIG")
    if (settings) return yield* checkSettings(json)
    const { stack, order, warnings } = yield* loadStack(file)
    if (json) return yield* printJson({ stack: stack.name, folder: stack.folder, order, warnings })
    const off = new Set(stack.processes.flatMap(({ name, autostart }) => (autostart === false ? name : [])))
    const steps = order.map((wave, index) => {
      const names = wave.map((name) => (off.has(name) ? `${name} (autostart off)` : name))
      return `  ${index + 1}. ${names.join(", ")}`
    })
    yield* print([`The stack "${stack.name}" is valid. Start order:`, ...steps].map(printable).join("\n"))
  }),
).pipe(
  Command.withDescription("Validate a stack file and print its start order, without running anything"),
  Command.withExamples([{ command: "ptyard check -f process-compose.yaml" }]),
)
