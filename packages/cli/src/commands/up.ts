import { ProcessSupervisor, type UpResult } from "@ptyard/core"
import { printable } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import { refuseHostFlag, withDaemon, withLocalSessions } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { print, printJson, warn } from "../output.ts"
import { fileFlag, loadStack } from "../stack/file.ts"
import { runInForeground } from "../stack/foreground.ts"
import { awaitReady, readyTable } from "../stack/readiness.ts"
import { isInsideSession, openDashboard } from "./dashboard.ts"

/**
 * Of a stack's variables, only the ports are printed. The other variables come from its env files, and may be secrets.
 */
const withOnlyPorts = ({ env = {}, ...result }: UpResult): UpResult => {
  const ports = result.processes.flatMap(({ port }) => (port === undefined ? [] : `${port}`))
  const variables = Object.entries(env).filter(([name, value]) => name.endsWith("_PORT") && ports.includes(value))
  return variables.length > 0 ? { ...result, env: Object.fromEntries(variables) } : result
}

const changeLine = ({ name, change, port }: UpResult["processes"][number]) =>
  `${change.padEnd(9)}  ${printable(name)}${port ? `  port ${port}` : ""}`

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
    names: flags.names(0, "Only these processes, and what they depend on; or scripts of a package.json"),
  },
  Effect.fnUntraced(function* ({ file, detach, plain, wait, timeout, detachKey, json, names }) {
    yield* refuseHostFlag("up")
    if (plain && (detach || wait)) return yield* usageError("--plain goes with neither -d nor --wait")
    if (timeout !== undefined && !wait) return yield* usageError("--timeout goes with --wait")
    const { stack, source, warnings } = yield* loadStack(file, names)
    const request = { stack, source, names: names.length > 0 ? names : undefined }
    const start = ProcessSupervisor.use((supervisor) => supervisor.up({ ...request, awaitStops: detach || wait }))
    const opensDashboard = !plain && !json && process.stdin.isTTY && process.stdout.isTTY
    if (!detach && !wait && !(opensDashboard && (yield* isInsideSession))) {
      const options = { detachKey, sessionsOutlive: true, warnings: warnings.map((each) => `warning: ${each}`) }
      return yield* !opensDashboard
        ? withLocalSessions(runInForeground(request, json))
        : withDaemon(Effect.andThen(start, openDashboard(options)))
    }
    const startAndReport = Effect.gen(function* () {
      const result = yield* start
      for (const { name, killed } of result.processes)
        if (killed) warn(`killed ${killed.join(", ")} of "${name}", which had not ended when the grace period ran out`)
      // A rolling change is waited for even with -d, since the command must fail if the change does.
      const rolling = result.processes.flatMap((each) => (each.rolling ? each.name : []))
      if (rolling.length > 0 && !wait) yield* awaitReady(result.stack, rolling, undefined)
      if (wait) yield* awaitReady(result.stack, request.names && [...request.names, ...rolling], timeout)
      if (json) return yield* printJson(withOnlyPorts(result))
      if (result.stack !== stack.name) warn(`this folder's stack is up as "${result.stack}"`)
      yield* print((wait ? yield* readyTable(result) : result.processes.map(changeLine)).join("\n"))
    })
    yield* withDaemon(startAndReport)
  }),
).pipe(
  Command.withDescription("Start a stack of processes from its file or package.json, or apply changes to the file"),
  Command.withExamples([
    { command: "ptyard up", description: "Start this folder's stack, and open the dashboard" },
    { command: "ptyard up -d --wait && npm test", description: "Run tests once it is ready" },
  ]),
)
