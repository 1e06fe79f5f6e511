import * as Effect from "effect/Effect"
import { Duplex, PassThrough } from "node:stream"
import { Unreachable } from "../domain/errors.ts"
import { spawnMasked } from "../process/masked.ts"
import { DaemonGreeting, readGreeting } from "./greeting.ts"
import type { Transport } from "./link.ts"
import type { ProxyCommand } from "./proxy-command.ts"

const connectTimeout = "30 seconds"

/** How long a command's last words may take. A child of it, such as a shared ssh connection, can keep the pipes open. */
const lastWordsMs = 500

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

export const commandTransport = ({
  argv: [program = "", ...args],
  host = program,
  prompts = false,
}: ProxyCommand): Transport => {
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
            // Without the terminal, it cannot write a prompt across a dashboard.
            const child = spawnMasked(program, args, { detached: !prompting, stdio: ["pipe", "pipe", "pipe"] })
            let stderr = ""
            child.stderr?.setEncoding("utf8").on("data", (text: string) => (stderr = (stderr + text).slice(-2000)))
            const ended = new Promise<string>((resolve) => {
              child.on("error", (error) => resolve(cannotRun(program, error)))
              const report = () => resolve(explain(program, child.exitCode ?? child.signalCode, stderr))
              child.on("close", report).on("exit", () => setTimeout(report, lastWordsMs).unref())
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
            child.kill()
          }),
      )
      const greeted = Effect.flatMap(readGreeting(stream, DaemonGreeting), (greeting) =>
        greeting
          ? Effect.succeed({ stream, greeting })
          : Effect.flatMap(
              Effect.promise(() => (stream.destroy(), ended)),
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
