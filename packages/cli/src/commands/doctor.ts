import { defaultHome } from "@ptyard/core/internal/daemon"
import { printable } from "@ptyard/core/internal/text"
import { settingsPath } from "@ptyard/core/internal/viewer"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag } from "../connection.ts"
import { daemon, keeper } from "../doctor/daemon.ts"
import { type Finding, findingsOf } from "../doctor/finding.ts"
import * as system from "../doctor/system.ts"
import { shells, terminals } from "../doctor/trials.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, paint, print, printJson } from "../output.ts"
import { loadSettings } from "../settings.ts"

const settings = Effect.suspend(() => {
  const { ok, failed } = findingsOf("settings")
  return Effect.match(loadSettings, {
    onSuccess: ({ path, exists, shellIntegration }) => ({
      finding: ok(exists ? path : `the defaults; there is no ${path}`),
      shellIntegration,
    }),
    onFailure: ({ message }) => ({
      finding: failed(message ?? settingsPath(), "Mend the file: until then none of it is used."),
      shellIntegration: true,
    }),
  })
})

const trials = Effect.fnUntraced(function* (shellIntegration: boolean) {
  const { LocalSessions } = yield* Effect.promise(() => import("@ptyard/core/local"))
  const both = Effect.gen(function* () {
    const first = yield* terminals
    return first.status === "failed" ? [first] : [first, ...(yield* shells(shellIntegration))]
  })
  return yield* both.pipe(
    Effect.provide(LocalSessions.layer),
    Effect.provideService(LocalSessions.ShellIntegration, () => shellIntegration),
  )
})

const colours = { ok: "green", warning: "yellow", failed: "red" } as const

const linesOf = (findings: ReadonlyArray<Finding>) => {
  const width = Math.max(...findings.map(({ check }) => check.length))
  return findings.flatMap(({ check, status, found, advice }) => {
    const [first, ...more] = [...found.split("\n"), ...(advice === null ? [] : [advice])].map(printable)
    const heading = `${paint(colours[status], status.padEnd(8))} ${printable(check).padEnd(width)}`
    return [`${heading}  ${first}`, ...more.map((line) => `${" ".repeat(width + 11)}${line}`)]
  })
}

export const doctor = Command.make(
  "doctor",
  { json: flags.json },
  Effect.fnUntraced(function* ({ json }) {
    yield* refuseHostFlag("doctor")
    const { finding, shellIntegration } = yield* settings
    const findings = [
      system.platform(),
      system.libc(),
      system.systemCalls(),
      system.limits(),
      system.home(defaultHome()),
      finding,
      ...(yield* trials(shellIntegration)),
      yield* daemon(defaultHome()),
      ...(yield* keeper(defaultHome())),
    ]
    yield* ignoringClosedPipe(json ? printJson(findings) : print(linesOf(findings).join("\n")))
    if (findings.some(({ status }) => status === "failed")) return yield* new Finished({ exitCode: 1 })
  }),
).pipe(
  Command.withDescription("Say what works on this machine, what does not, and what to do"),
  Command.withExamples([{ command: "ptyard doctor" }]),
)
