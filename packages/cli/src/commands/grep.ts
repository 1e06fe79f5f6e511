import { linesMatching } from "@ptyard/core/internal/logs"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { escape } from "effect/RegExp"
import * as Stream from "effect/Stream"
import { withSessions } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { mergeLogs } from "../logs/merge.ts"
import { searchPattern } from "../logs/pattern.ts"
import { printLines, warnOfLogErrors } from "../logs/print.ts"
import { failingIfIncomplete, sessionsEverNamed } from "../selection.ts"

export const grep = Command.make(
  "grep",
  {
    pattern: Argument.String("pattern").pipe(Argument.withDescription("A JavaScript regular expression")),
    names: flags.names(0, "Sessions, by name or id, or STACK/ for all of a stack (default: all)"),
    ignoreCase: flags.toggle("ignore-case", "Ignore case").pipe(Flag.withAlias("i")),
    fixed: flags.toggle("fixed-strings", "Take the pattern as plain text").pipe(Flag.withAlias("F")),
    timestamps: flags.toggle("timestamps", "Show when each line was printed"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ pattern, names, ignoreCase, fixed, timestamps, json }) {
    const regex = yield* searchPattern({ pattern, ignoreCase, fixed }, "; -F searches for plain text")
    const { infos, isWhole } = yield* sessionsEverNamed(names)
    warnOfLogErrors(infos)
    const containing = fixed || escape(pattern) === pattern ? pattern : undefined
    let found = false
    const hits = Stream.fromIterable(infos).pipe(
      Stream.flatMap((info) => mergeLogs([info], { containing })),
      linesMatching(regex),
      Stream.map((line) => {
        if (line.kind === "output") found = true
        return line
      }),
    )
    yield* failingIfIncomplete(isWhole, printLines(hits, { prefixes: infos, timestamps, json }))
    if (!found) return yield* new Finished({ exitCode: 1 })
  }, withSessions),
).pipe(
  Command.withDescription("Search the logs of all sessions, archived ones too; exits with 1 if nothing matches"),
  Command.withExamples([{ command: "ptyard grep -i 'error|timeout'" }]),
)
