import { printable } from "@ptyard/core/internal"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { noHost } from "../connection.ts"
import * as flags from "../flags.ts"
import { print, printJson } from "../output.ts"
import { fileFlag, loadStack } from "../stack/file.ts"

export const check = Command.make(
  "check",
  { file: fileFlag, json: flags.json },
  Effect.fnUntraced(function* ({ file, json }) {
    yield* noHost("check")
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
