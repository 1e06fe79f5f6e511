import { findDaemon, fromCaller, limitsOf, protocol, settingsPath, version } from "@ptyard/core/internal"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { getPriority } from "node:os"
import { findingsOf } from "./finding.ts"

const { ok, warning, failed } = findingsOf("daemon")

const restart = 'When its sessions can end, run "ptyard daemon stop": the next command starts a new one.'

/** What a session that is started from here would lack, under a daemon with this pid. */
const withheldBy = (pid: number) => {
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
  return theirNice > nice ? [...lower, `nice ${theirNice}`] : lower
}

/** Looks at the daemon of a home. It starts none. */
export const daemon = (home: string) =>
  findDaemon(home).pipe(
    Effect.map((link) => {
      if (!link) return ok("not running; the first command that needs it starts it")
      const { greeting } = link
      const found = `ptyard ${greeting.ptyard}, pid ${greeting.pid}`
      if (greeting.protocol !== protocol)
        return failed(`${found}, speaks protocol ${greeting.protocol}, and this command ${protocol}`, restart)
      if (greeting.ptyard !== version) return warning(`${found}, while this command is ${version}`, restart)
      if (greeting.settings !== settingsPath())
        return warning(`${found}, follows the settings in ${greeting.settings}, not ${settingsPath()}`, restart)
      const withheld = withheldBy(greeting.pid)
      if (withheld.length > 0) return warning(`${found}, was started with ${withheld.join(" and ")}`, restart)
      return ok(found)
    }),
    Effect.catch(({ message }) =>
      Effect.succeed(failed(message, "See to the home folder, or to the daemon's process.")),
    ),
    Effect.scoped,
  )
