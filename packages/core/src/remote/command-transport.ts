import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { ChildProcess } from "node:child_process"
import { Duplex, PassThrough } from "node:stream"
import { Unreachable } from "../domain/errors.ts"
import { spawnMasked } from "../process/masked.ts"
import { DaemonGreeting, readGreeting } from "../protocol/greeting.ts"
import type { ProxyCommand } from "./proxy-command.ts"
import type { Transport } from "./transport.ts"

const connectTimeout = "30 seconds"

/** How long to wait for output after a command's exit. A child, such as a shared ssh link, can keep the pipes open. */
const lastOutputMs = 500

/** Calls `listener`, perhaps twice, when a command has ended and what it printed has been read. */
export const onEnded = (child: ChildProcess, listener: () => void): void => {
  child.on("close", listener).on("exit", () => setTimeout(listener, lastOutputMs).unref())
}

/** Ends a detached command that still runs, with what it has started, such as a helper that fetches credentials. */
export const endGroup = ({ pid, exitCode, signalCode }: ChildProcess): void => {
  if (pid !== undefined && (exitCode ?? signalCode) === null) Result.try(() => process.kill(-pid))
}

export const lastLines = (stderr: string) =>
  stderr
    .trim()
    .split(/[\r\n]+/)
    .slice(-3)
    .join("; ")

export const cannotRun = (program: string, error: NodeJS.ErrnoException): string =>
  `cannot run ${program}: ${error.code === "ENOENT" ? "it is not installed here, or not on the PATH" : error.message}`

/** How sh, zsh, fish, csh, `env` and container runtimes say that ptyard, or the Node that it needs, is missing. */
const notInstalled = /\b(ptyard|node)\b.*(not found|no such file)|(not found|unknown command).*\bptyard\b/i

const explain = (program: string, code: number | string | null, stderr: string) => {
  const said = lastLines(stderr) || `${program} ended (${code}) without a greeting`
  const advice = "install ptyard and Node there, on the PATH of a shell that is not interactive"
  return notInstalled.test(said) ? `${said}; ${advice}` : said
}

/** Reaches a daemon through a command. The default `end` spares its children, which may carry a shared ssh connection. */
export const commandTransport = (
  { argv: [program = "", ...args], host = program, prompts = false }: ProxyCommand,
  end = (child: ChildProcess): void => {
    child.kill()
  },
): Transport => {
  let mayPrompt = prompts
  const unreachable = (why: string) => new Unreachable({ message: `cannot reach ${host}: ${why}` })
  return {
    name: `the daemon on ${host}`,
    stopCommand: `ptyard daemon stop, on ${host}`,
    open: Effect.fnUntraced(function* () {
      const prompting = mayPrompt
      mayPrompt = false
      const { stream, ended, said } = yield* Effect.acquireRelease(
        Effect.try({
          try: () => {
            // Without the terminal, the command cannot write a prompt across a dashboard.
            const child = spawnMasked(program, args, { detached: !prompting, stdio: ["pipe", "pipe", "pipe"] })
            let stderr = ""
            child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-2000)))
            const ended = new Promise<string>((resolve) => {
              child.on("error", (error) => resolve(cannotRun(program, error)))
              onEnded(child, () => resolve(explain(program, child.exitCode ?? child.signalCode, stderr)))
            })
            const stream = Duplex.from({
              readable: child.stdout ?? new PassThrough(),
              writable: child.stdin ?? new PassThrough(),
            })
            return { child, ended, said: () => lastLines(stderr), stream: stream.on("error", () => {}) }
          },
          catch: (error) => unreachable((error as Error).message),
        }),
        ({ child, stream }) =>
          Effect.sync(() => {
            stream.destroy()
            child.stderr?.destroy()
            end(child)
          }),
      )
      const greeted = Effect.flatMap(readGreeting(stream, DaemonGreeting), (greeting) =>
        greeting
          ? Effect.succeed({ stream, greeting })
          : Effect.flatMap(
              Effect.promise(() => {
                stream.destroy()
                return ended
              }),
              unreachable,
            ),
      )
      const duration = prompting ? Infinity : connectTimeout
      return yield* Effect.timeoutOrElse(greeted, {
        duration,
        orElse: () => unreachable([`no answer in ${connectTimeout}`, said()].filter(Boolean).join("; ")),
      })
    }),
  }
}
