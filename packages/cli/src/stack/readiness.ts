// What a command says while it waits for a stack, and when that goes wrong.
import { ProcessSupervisor, type StackNotReady } from "@ptyard/core"
import { printable } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { Finished } from "../finished.ts"
import { lastLinesOf } from "../logs/merge.ts"
import { warn } from "../output.ts"
import { showProgress } from "./progress.ts"

export const showLastLines = Effect.fnUntraced(function* (id: string, name: string) {
  const lines = yield* lastLinesOf(id)
  const shown = [`--- the last lines of ${name} ---`, ...lines]
  if (lines.length > 0) process.stderr.write(`${shown.map(printable).join("\n")}\n`)
})

const explainFailure = Effect.fnUntraced(function* ({ id, process: name, reason, message }: StackNotReady) {
  warn(message)
  yield* showLastLines(id, name)
  return yield* new Finished({ exitCode: reason === "timeout" ? 124 : 1 })
})

/** Waits until a stack is ready, with its progress on stderr. */
export const awaitReady = (stack: string, names: ReadonlyArray<string> | undefined, timeout: number | undefined) =>
  showProgress(stack, ["waiting", "starting", "ready", "backoff", "completed", "blocked"]).pipe(
    Effect.andThen(ProcessSupervisor.use((supervisor) => supervisor.awaitReady({ stack, names, timeout }))),
    Effect.scoped,
    Effect.catchTag("StackNotReady", explainFailure),
  )
