// Runs a probe's check once. A failure is described by a short clause, such as "connection refused".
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

/** The folder, whole environment and limits of a process. Its probe, hook and stop commands run with these too. */
export type CommandContext = Omit<Launch, "command" | "args">

export const commandContextOf = ({ cwd = "/", baseEnv, env, inherit }: Program = {}): CommandContext => ({
  cwd,
  env: { ...baseEnv, ...env },
  inherit,
})

type Check = Effect.Effect<void, string>

const refused = "connection refused"

/** A server bound to `localhost` may listen on either address, however this process resolves that name. */
const loopbacks = ["127.0.0.1", "::1"]
const localNames = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"]

const describe = ({ code = "", message }: NodeJS.ErrnoException): string =>
  ["ECONNREFUSED", "EADDRNOTAVAIL", "EAFNOSUPPORT", "ENETUNREACH"].includes(code) ? refused : message || code

const onEitherLoopback = (check: (host: string) => Check): Check =>
  Effect.catchCause(Effect.raceAll(loopbacks.map(check)), (cause) => {
    const failure = cause.reasons.filter(Cause.isFailReason).map(({ error }) => error)
    return failure.length === 0
      ? Effect.failCause(cause)
      : Effect.fail(failure.find((each) => each !== refused) ?? refused)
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

const succeeds = ([command, ...args]: readonly [string, ...Array<string>], context: CommandContext): Check =>
  Effect.flatMap(runCommand({ command, args, ...context }), ({ exitCode, output }) => {
    if (exitCode === 0) return Effect.void
    const last = printable(stripVTControlCharacters(output).trim().split("\n").at(-1) ?? "").slice(0, 200)
    return Effect.fail(`exit code ${exitCode}${last && `, ${last}`}`)
  })

const untimed = (probe: Health, context: CommandContext): Check => {
  const { port, exec, cwd = "." } = probe
  if (port !== undefined) return onEitherLoopback((host) => portAt(host, port))
  if (exec !== undefined) return succeeds(exec, { ...context, cwd: resolve(context.cwd, cwd) })
  const url = new URL(probe.http ?? "")
  return localNames.includes(url.hostname)
    ? onEitherLoopback((host) => answerAt(url, probe, host))
    : answerAt(url, probe)
}

/** The port on this machine that a probe connects to, if it does. */
export const localPortOf = ({ port, http: address }: Health = {}): number | undefined => {
  if (address === undefined) return port
  // Until a stack is up, the port in an address may be a reference.
  if (!URL.canParse(address)) return undefined
  const url = new URL(address)
  return localNames.includes(url.hostname) ? Number(url.port || (url.protocol === "https:" ? 443 : 80)) : undefined
}

/** Checks a port, a URL or a command once. Gives undefined if the check passed, and otherwise why it failed. */
export const check = (
  probe: Health,
  context: CommandContext,
  limit?: Duration.Input,
): Effect.Effect<string | undefined> => failureWithin(untimed(probe, context), limit)

/** Runs any check for at most `limit`, and gives why it failed, if it did. */
export const failureWithin = (untimedCheck: Check, limit: Duration.Input = 5000): Effect.Effect<string | undefined> =>
  untimedCheck.pipe(
    Effect.timeoutOrElse({
      duration: limit,
      orElse: () => Effect.fail(`no answer within ${formatDuration(Duration.toMillis(limit))}`),
    }),
    Effect.match({ onSuccess: () => undefined, onFailure: (failure) => failure }),
  )
