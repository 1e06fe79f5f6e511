import { Daemon } from "@ptyard/core/internal/daemon"
import { printable } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withDaemon } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, print, printJson, warn } from "../output.ts"

/** Resumes the stored sessions, prints the results, and returns whether all of them could be started. */
export const resumeAll = Effect.fnUntraced(function* (json: boolean) {
  const results = yield* (yield* Daemon)?.resume({}) ?? Effect.succeed([])
  if (json) yield* ignoringClosedPipe(printJson(results))
  else if (results.length === 0) warn("there is nothing to resume")
  for (const { name, stack, error } of results) {
    const label = printable(stack === null ? name : `${stack}/${name}`)
    if (error !== null) warn(`cannot resume ${label}: ${error}`)
    else if (!json) yield* ignoringClosedPipe(print(`resumed ${label}`))
  }
  return results.every(({ error }) => error === null)
})

export const resume = Command.make("resume", { json: flags.json }, ({ json }) =>
  Effect.flatMap(withDaemon(resumeAll(json)), (allStarted) =>
    allStarted ? Effect.void : new Finished({ exitCode: 1 }),
  ),
).pipe(
  Command.withDescription(
    "Bring back the stacks, supervised sessions, shells and agents that ran when the daemon stopped",
  ),
  Command.withExamples([{ command: "ptyard resume" }]),
)
