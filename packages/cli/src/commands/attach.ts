import { Sessions } from "@ptyard/core"
import { type AttachOptions, attachTerminal, printable, terminalSize } from "@ptyard/core/internal"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { warn } from "../output.ts"

/** Attaches, and afterwards says why the terminal came back. */
export const attachTo = Effect.fnUntraced(function* (options: AttachOptions) {
  const { id, name, cols, rows } = yield* (yield* Sessions).get({ id: options.id })
  // The session has left the cursor anywhere, so what follows starts on a new line.
  const { reason, exit } = yield* attachTerminal({ ...options, id }).pipe(
    Effect.tapErrorTag("Unreachable", () => Effect.sync(() => process.stderr.write("\n"))),
  )
  const ending = exit ? `exited with code ${exit.exitCode}` : "was removed"
  process.stderr.write(
    `\n[${reason === "detached" ? `detached from ${printable(name)}` : `${printable(name)} ${ending}`}]\n`,
  )
  // Said afterwards, because the session's screen would wipe it out at once.
  const own = terminalSize()
  if (options.readOnly && own && (own.cols < cols || own.rows < rows))
    warn(
      `the session is ${cols}x${rows} and this terminal ${own.cols}x${own.rows}, so it may have looked garbled; the dashboard shows it cropped`,
    )
})

export const attach = Command.make(
  "attach",
  {
    id: flags.name,
    readOnly: flags.toggle("read-only", "Watch without typing or resizing"),
    detachKey: flags.detachKey,
  },
  (options) => withSessions(attachTo(options)),
).pipe(
  Command.withDescription("Hand this terminal to a session; Ctrl-\\ detaches"),
  Command.withExamples([{ command: "ptyard attach api" }]),
)
