import { isOver, Sessions, Workspaces } from "@ptyard/core"
import { type AttachOptions, attachTerminal, terminalSize } from "@ptyard/core/internal/terminal"
import { describeExit, printable } from "@ptyard/core/internal/text"
import { allNotifications, makeNotifier, readViewerState, writeViewerState } from "@ptyard/core/internal/viewer"
import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { withSessions } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { warn } from "../output.ts"
import { settingsOrWarning } from "../settings.ts"
import { viewerFile } from "../viewer-file.ts"

/** Attaches, and afterwards says why the terminal came back. */
export const attachTo = Effect.fnUntraced(function* (options: AttachOptions) {
  const { id, name, cols, rows } = yield* (yield* Sessions).get({ id: options.id })
  const { settings, warning: settingsWarning } = yield* settingsOrWarning
  const detachKey = options.detachKey ?? settings?.keys.detach
  const notifier = makeNotifier(settings?.notify ?? allNotifications)
  writeViewerState(yield* viewerFile, { attached: id })
  // The session has left the cursor anywhere, so what follows starts on a new line.
  const { reason, exit, warning } = yield* attachTerminal({ ...options, id, detachKey, notifier }).pipe(
    Effect.tapErrorTag("Unreachable", () => Effect.sync(() => process.stderr.write("\n"))),
  )
  const ending = exit ? describeExit({ ...exit, signal: null }) : "was removed"
  process.stderr.write(
    `\n[${reason === "detached" ? `detached from ${printable(name)}` : `${printable(name)} ${ending}`}]\n`,
  )
  if (warning) warn(warning)
  // The warnings below are printed after the attach, because the session's screen would wipe them out at once.
  if (settingsWarning) warn(settingsWarning)
  const own = terminalSize()
  if (options.readOnly && own && (own.cols < cols || own.rows < rows))
    warn(
      `the session is ${cols}x${rows} and this terminal ${own.cols}x${own.rows}, so it may have looked garbled; the dashboard shows it cropped`,
    )
})

/** The session that was last attached to, if it still runs, or else the newest running session. The caller's workspace comes first. */
const lastSession = Effect.gen(function* () {
  const { attached } = readViewerState(yield* viewerFile)
  const sessions = yield* Sessions
  const all = yield* sessions.list()
  const live = all.filter(
    (info) => info.status !== "pending" && !isOver(info) && info.id !== process.env.PTYARD_SESSION,
  )
  const here = Workspaces.folderOf()
  const own = sessions.isRemoteHost ? [] : live.filter(({ workspaceFolder }) => workspaceFolder === here)
  const among = own.length > 0 ? own : live
  const found = among.find(({ id }) => id === attached) ?? among.at(-1)
  return (
    found?.id ?? (yield* new Finished({ exitCode: 3, message: 'no session is running; "ptyard start -a" makes one' }))
  )
})

export const attach = Command.make(
  "attach",
  {
    name: Argument.String("name").pipe(
      Argument.withDescription("A session's name or id (default: the last one)"),
      Argument.optional,
    ),
    readOnly: flags.toggle("read-only", "Watch without typing or resizing"),
    detachKey: flags.detachKey,
  },
  ({ name, ...options }) =>
    withSessions(
      Effect.flatMap(Option.isSome(name) ? Effect.succeed(name.value) : lastSession, (id) =>
        attachTo({ ...options, id }),
      ),
    ),
).pipe(
  Command.withDescription("Hand this terminal to a session; Ctrl-\\ detaches"),
  Command.withExamples([{ command: "ptyard attach api" }]),
)
