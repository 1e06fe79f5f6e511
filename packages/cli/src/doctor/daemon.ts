import { askKeeperStatus, findDaemon, protocol } from "@ptyard/core/internal/daemon"
import { fromCaller, kernelFile, limitsOf } from "@ptyard/core/internal/system"
import { formatDuration, version } from "@ptyard/core/internal/text"
import { settingsPath } from "@ptyard/core/internal/viewer"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { existsSync, readFileSync } from "node:fs"
import { getPriority } from "node:os"
import { join } from "node:path"
import { findingsOf } from "./finding.ts"

const { ok, warning, failed } = findingsOf("daemon")

const restart = 'When its sessions can end, run "ptyard daemon stop": the next command starts a new one.'

/**
 * The restrictions that the daemon with this pid would impose on a session, and that the calling process does not have.
 */
const restrictionsOf = (pid: number) => {
  const { limits = {}, nice = 0 } = fromCaller({}).inherit
  const theirs = limitsOf(pid)
  const lower = Object.entries(limits).flatMap(([name, [soft]]) => {
    const hard = theirs[name]?.hard ?? Infinity
    return hard < (soft ?? Infinity) ? `a hard limit ${name}=${hard}` : []
  })
  const theirNice = Result.getOrElse(
    Result.try(() => getPriority(pid)),
    () => nice,
  )
  const [isConfined, isCallerConfined] = [pid, "self"].map((each) =>
    /^NoNewPrivs:\s*1/m.test(kernelFile(`/proc/${each}/status`)),
  )
  return [
    ...lower,
    ...(theirNice > nice ? [`nice ${theirNice}`] : []),
    ...(isConfined && !isCallerConfined ? ["no_new_privs"] : []),
  ]
}

/** Checks the daemon of a home, without starting one. */
export const daemon = (home: string) =>
  findDaemon(home).pipe(
    Effect.map((link) => {
      if (!link) return ok("not running; the first command that needs it starts it")
      const { greeting } = link
      const found = `ptyard ${greeting.ptyard}, pid ${greeting.pid}`
      const replace = greeting.keeper ? 'Run "ptyard daemon restart": its sessions go on.' : restart
      if (greeting.protocol !== protocol)
        return failed(`${found}, speaks protocol ${greeting.protocol}, and this command ${protocol}`, replace)
      if (greeting.ptyard !== version) return warning(`${found}, while this command is ${version}`, replace)
      if (greeting.unwritten)
        return failed(
          `${found}, cannot write its files: ${greeting.unwritten}`,
          "See to the disk, or logs will have gaps.",
        )
      if (greeting.keeper?.unkept) {
        const loss = `${greeting.keeper.unkept} of its sessions have lost their keeper`
        return warning(
          `${found}; ${loss}`,
          "They will end with it, and their exit codes are lost. Restart them when you can.",
        )
      }
      if (greeting.settings !== settingsPath())
        return warning(`${found}, follows the settings in ${greeting.settings}, not ${settingsPath()}`, replace)
      const restrictions = restrictionsOf(greeting.pid)
      if (restrictions.length > 0) return warning(`${found}, was started with ${restrictions.join(" and ")}`, restart)
      return ok(found)
    }),
    Effect.catch(({ message }) =>
      Effect.succeed(failed(message, "See to the home folder, or to the daemon's process.")),
    ),
    Effect.scoped,
  )

/** Crashes that are older than this are not reported. */
const recentMs = 60 * 60 * 1000

/** The last thing in the daemon's log that looks like a cause. */
const lastError = (home: string) => {
  const path = join(home, "daemon.log")
  const lines = existsSync(path) ? readFileSync(path, "utf8").trimEnd().split("\n").slice(-200) : []
  return lines.findLast((line) => /^(?:FATAL|\w*Error\b)|\] (?:failed|defect)/.test(line))?.slice(0, 300)
}

export const keeper = Effect.fnUntraced(function* (home: string) {
  const findings = findingsOf("keeper")
  const asked = yield* Effect.result(askKeeperStatus(home))
  if (Result.isFailure(asked))
    return [findings.failed(asked.failure.message, "Until it answers, no session can start.")]
  const status = asked.success
  if (!status) return []
  const found = `pid ${status.pid}, with ${status.runs} running sessions`
  const crashes = status.crashes.filter(({ time }) => Date.now() - time < recentMs)
  const last = crashes.at(-1)
  if (!last) return [findings.ok(found)]
  const times = crashes.length === 1 ? "once" : `${crashes.length} times`
  const ago = formatDuration(Math.ceil((Date.now() - last.time) / 1000) * 1000)
  const lines = [
    `${found}; the daemon has crashed ${times}, last ${ago} ago: ${last.how}`,
    lastError(home) ?? [],
  ].flat()
  const advice = `See ${join(home, "daemon.log")}. Once the cause is mended, "ptyard daemon restart" starts a daemon at once.`
  return [findings[status.daemon === null ? "failed" : "warning"](lines.join("\n"), advice)]
})
