// One check of a probe. It fails with what it saw, as a short clause.
import * as Cause from "effect/Cause"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import http from "node:http"
import https from "node:https"
import { connect } from "node:net"
import { resolve } from "node:path"
import { stripVTControlCharacters } from "node:util"
import type { Launch } from "../domain/program.ts"
import type { Program } from "../domain/requests.ts"
import { runCommand } from "../process/child.ts"
import { printable } from "../text/printable.ts"
import { formatDuration } from "../text/units.ts"
import type { Health } from "./spec.ts"

/** The folder, the whole environment and the limits of a process, which its commands share. */
export type Place = Omit<Launch, "command" | "args">

export const placeOf = ({ cwd = "/", baseEnv, env, inherit }: Program = {}): Place => ({
  cwd,
  env: { ...baseEnv, ...env },
  inherit,
})

type Check = Effect.Effect<void, string>

const refused = "connection refused"

/** A server that was told `localhost` may be on either, whatever the name means to us. */
const loopbacks = ["127.0.0.1", "::1"]
const localNames = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"]

const describe = ({ code = "", message }: NodeJS.ErrnoException): string =>
  ["ECONNREFUSED", "EADDRNOTAVAIL", "EAFNOSUPPORT", "ENETUNREACH"].includes(code) ? refused : message || code

const onEitherLoopback = (check: (host: string) => Check): Check =>
  Effect.catchCause(Effect.raceAll(loopbacks.map(check)), (cause) => {
    const seen = cause.reasons.filter(Cause.isFailReason).map(({ error }) => error)
    return seen.length === 0 ? Effect.failCause(cause) : Effect.fail(seen.find((each) => each !== refused) ?? refused)
  })

const portAt = (host: string, port: number): Check =>
  Effect.callback((resume, signal) => {
    const socket = connect({ host, port, signal }, () => {
      // With nobody listening, a socket that happens to be given the same port connects to itself.
      resume(socket.localPort === port ? Effect.fail(refused) : Effect.void)
      socket.destroy()
    }).on("error", (error) => resume(Effect.fail(describe(error))))
  })

const answerAt = (url: URL, { status, headers }: Health, loopback?: string): Check =>
  Effect.callback((resume, signal) => {
    // A certificate on loopback is a developer's own, and nothing secret is read.
    const local = loopback === undefined ? {} : { hostname: loopback, rejectUnauthorized: false }
    const options = { ...local, headers: { host: url.host, ...headers }, agent: false, signal }
    const fail = (error: Error) => resume(Effect.fail(describe(error)))
    try {
      ;(url.protocol === "https:" ? https : http)
        .get(url, options, (response) => {
          const { statusCode = 0 } = response
          const passed = status === undefined ? statusCode >= 200 && statusCode < 400 : statusCode === status
          resume(passed ? Effect.void : Effect.fail(`status ${statusCode}`))
          response.destroy()
        })
        .on("error", fail)
    } catch (error) {
      // A header that HTTP does not allow is thrown, not emitted.
      resume(Effect.fail(String(error)))
    }
  })

const succeeds = ([command, ...args]: readonly [string, ...Array<string>], place: Place): Check =>
  Effect.flatMap(runCommand({ command, args, ...place }), ({ exitCode, output }) => {
    if (exitCode === 0) return Effect.void
    const last = printable(stripVTControlCharacters(output).trim().split("\n").at(-1) ?? "").slice(0, 200)
    return Effect.fail(`exit code ${exitCode}${last && `, ${last}`}`)
  })

const untimed = (probe: Health, place: Place): Check => {
  const { port, exec, cwd = "." } = probe
  if (port !== undefined) return onEitherLoopback((host) => portAt(host, port))
  if (exec !== undefined) return succeeds(exec, { ...place, cwd: resolve(place.cwd, cwd) })
  const url = new URL(probe.http ?? "")
  return localNames.includes(url.hostname)
    ? onEitherLoopback((host) => answerAt(url, probe, host))
    : answerAt(url, probe)
}

/** The port on this machine that a probe connects to, if it does. */
export const localPortOf = ({ port, http: address }: Health = {}): number | undefined => {
  if (address === undefined) return port
  const url = new URL(address)
  return localNames.includes(url.hostname) ? Number(url.port || (url.protocol === "https:" ? 443 : 80)) : undefined
}

/** Checks a port, a URL or a command once. The result is undefined if it passed, and else what was seen. */
export const check = (probe: Health, place: Place, limit: Duration.Input = 5000): Effect.Effect<string | undefined> =>
  untimed(probe, place).pipe(
    Effect.timeoutOrElse({
      duration: limit,
      orElse: () => Effect.fail(`no answer within ${formatDuration(Duration.toMillis(limit))}`),
    }),
    Effect.match({ onSuccess: () => undefined, onFailure: (seen) => seen }),
  )
