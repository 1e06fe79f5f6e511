import { ProcessSupervisor, type StackNotReady, type UpRequest } from "@ptyard/core"
import { printable } from "@ptyard/core/internal"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { noHost, withDaemon, withLocalSessions } from "../connection.ts"
import { Finished, usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { lastLinesOf } from "../logs/merge.ts"
import { print, printJson, warn } from "../output.ts"
import { fileFlag, loadStack } from "../stack/file.ts"
import { runInForeground } from "../stack/foreground.ts"
import { showProgress } from "../stack/progress.ts"
import { openDashboard } from "./dashboard.ts"

const explainFailure = Effect.fnUntraced(function* ({ id, process: name, reason, message }: StackNotReady) {
  warn(message)
  const lines = yield* lastLinesOf(id)
  const shown = [`--- the last lines of ${name} ---`, ...lines]
  if (lines.length > 0) process.stderr.write(`${shown.map(printable).join("\n")}\n`)
  return yield* new Finished({ exitCode: reason === "timeout" ? 124 : 1 })
})

const awaitReady = ({ stack: { name: stack }, names }: UpRequest, timeout: number | undefined) =>
  showProgress(stack, ["waiting", "starting", "ready", "backoff", "completed", "blocked"]).pipe(
    Effect.andThen(ProcessSupervisor.use((supervisor) => supervisor.awaitReady({ stack, names, timeout }))),
    Effect.scoped,
    Effect.catchTag("StackNotReady", explainFailure),
  )

export const up = Command.make(
  "up",
  {
    file: fileFlag,
    detach: flags.toggle("detach", "Start it in the daemon, and return").pipe(Flag.withAlias("d")),
    plain: flags.toggle("plain", "Run it in the foreground with merged logs, as without a terminal"),
    wait: flags.toggle("wait", "As -d, but return when all are ready or have completed"),
    timeout: flags.duration("timeout", "For --wait: give up after this long (default: when a probe does)"),
    detachKey: flags.detachKey,
    json: flags.json,
    names: flags.names(0, "Only these processes, and what they depend on"),
  },
  Effect.fnUntraced(function* ({ file, detach, plain, wait, timeout, detachKey, json, names }) {
    yield* noHost("up")
    if (plain && (detach || wait)) return yield* usageError("--plain goes with neither -d nor --wait")
    if (timeout !== undefined && !wait) return yield* usageError("--timeout goes with --wait")
    const request = { stack: (yield* loadStack(file)).stack, names: names.length > 0 ? names : undefined }
    const start = ProcessSupervisor.use((supervisor) => supervisor.up(request))
    if (!detach && !wait) {
      return yield* plain || json || !process.stdin.isTTY || !process.stdout.isTTY
        ? withLocalSessions(runInForeground(request, json))
        : withDaemon(Effect.andThen(start, openDashboard({ detachKey, sessionsOutlive: true })))
    }
    const result = yield* withDaemon(Effect.tap(start, wait ? awaitReady(request, timeout) : Effect.void))
    if (json) return yield* printJson(result)
    const lines = result.processes.map(({ name, change }) => `${change.padEnd(9)}  ${printable(name)}`)
    yield* print(lines.join("\n"))
  }),
).pipe(
  Command.withDescription("Start a stack of processes from its file, or apply changes to the file"),
  Command.withExamples([
    { command: "ptyard up", description: "Start this folder's stack, and open the dashboard" },
    { command: "ptyard up -d --wait && npm test", description: "Run tests once it is ready" },
  ]),
)
