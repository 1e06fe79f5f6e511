// One process of process-compose.yaml as a spec.
import { resolve } from "node:path"
import type { Health, ProcessSpec } from "../supervisor/spec.ts"
import { escapeRegex } from "../text/literal-pattern.ts"
import { type File, type Probe, type Process, signalNamed } from "./process-compose-file.ts"
import { timetableOf } from "./process-compose-triggers.ts"
import { programOf, type Source } from "./source.ts"

type Argv = readonly [string, ...Array<string>]

/** What the parts of one replica are read with. */
export interface Context {
  readonly source: Source
  readonly file: File
  readonly number: number
  /** Fills in the template of the value at these keys. */
  readonly render: (text: string, ...keys: ReadonlyArray<string>) => string
  readonly warn: (keys: ReadonlyArray<string>, message: string) => void
}

/**
 * Runs a daemon's launcher and then sleeps. A daemon counts as running until it is stopped, and its launcher's exit
 * must not get the process tree cleaned up.
 */
const asDaemon = (argv: Argv): Argv => ["/bin/sh", "-c", '"$@" && exec sleep 2147483647', "sh", ...argv]

/** Runs a program, and exits with 0 for these codes. The trap leaves it to the program whether Ctrl-C ends it. */
const succeedingWith = (codes: ReadonlyArray<number>, argv: Argv): Argv => {
  const script = `trap : INT; "$@"; code=$?; case $code in ${codes.join("|")}) exit 0;; esac; exit $code`
  return codes.length === 0 ? argv : ["/bin/sh", "-c", script, "sh", ...argv]
}

const shellLine = ({ source, file }: Context, line: string): Argv => [
  file.shell?.shell_command ?? source.env.COMPOSE_SHELL ?? "bash",
  file.shell?.shell_argument ?? "-c",
  line,
]

const checkOf = (context: Context, { exec, http_get }: typeof Probe.Type, key: string) => {
  if (exec?.command) {
    const folder = exec.working_dir && context.render(exec.working_dir, key, "exec", "working_dir")
    return {
      exec: shellLine(context, context.render(exec.command, key, "exec", "command")),
      cwd: folder && resolve(context.source.folder, folder),
    }
  }
  if (http_get === undefined) return {}
  const part = (name: "scheme" | "host" | "port" | "path") =>
    context.render(http_get[name] ?? "", key, "http_get", name)
  const [host, port] = [part("host") || "127.0.0.1", part("port")]
  const address = `${host.includes(":") ? `[${host}]` : host}${port && `:${port}`}`
  const headers = Object.entries(http_get.headers ?? {}).map(
    ([name, value]) => [name, context.render(value, key, "http_get", "headers", name)] as const,
  )
  return {
    http: `${part("scheme") || "http"}://${address}/${part("path").replace(/^\//, "")}`,
    status: http_get.status_code || 200,
    headers: http_get.headers && Object.fromEntries(headers),
  }
}

const healthOf = (context: Context, probe: typeof Probe.Type, key: string) =>
  ({
    ...checkOf(context, probe, key),
    delay: (probe.initial_delay_seconds ?? 0) * 1000,
    interval: (probe.period_seconds || 10) * 1000,
    timeout: (probe.timeout_seconds || 1) * 1000,
    failures: probe.failure_threshold || 3,
  }) satisfies Health

const restartOf = ({ availability = {} }: Process): Pick<ProcessSpec, "restart" | "endsStack"> => {
  const { restart = "no", backoff_seconds, max_restarts, exit_on_end } = availability
  const backoff = (backoff_seconds || 1) * 1000
  const limits = {
    max: max_restarts || Infinity,
    within: Infinity,
    pastMax: "last-exit",
    backoff,
    maxBackoff: backoff,
  } as const
  return {
    restart:
      restart === "no" || restart === "exit_on_failure"
        ? "never"
        : { policy: restart === "always" ? restart : "on-failure", ...limits },
    endsStack: exit_on_end ? "always" : restart === "exit_on_failure" ? "on-failure" : undefined,
  }
}

const probesOf = (context: Context, entry: Process): Pick<ProcessSpec, "ready" | "health"> => {
  // process-compose never ends an ordinary process over its liveness probe, so that is done only to restart it.
  const acts = entry.is_daemon || restartOf(entry).restart !== "never"
  if (entry.liveness_probe && !acts)
    context.warn(["liveness_probe"], "does nothing without is_daemon or a restart policy")
  const liveness = acts && entry.liveness_probe ? healthOf(context, entry.liveness_probe, "liveness_probe") : undefined
  if (entry.readiness_probe === undefined) {
    const log = escapeRegex(context.render(entry.ready_log_line ?? "", "ready_log_line"))
    return { ready: log ? { log, timeout: Infinity } : undefined, health: liveness }
  }
  if (entry.ready_log_line) context.warn(["ready_log_line"], "is ignored, because there is a readiness_probe")
  const { interval, timeout, failures, ...check } = healthOf(context, entry.readiness_probe, "readiness_probe")
  return {
    ready: { ...check, checkTimeout: timeout, timeout: check.delay + interval * failures },
    health: liveness ?? { ...check, delay: interval, interval, timeout, failures },
  }
}

const escapes: Readonly<Record<string, number>> = {
  0: 0,
  a: 7,
  b: 8,
  t: 9,
  n: 10,
  v: 11,
  f: 12,
  r: 13,
  e: 27,
  "\\": 92,
}
const keyNames: Readonly<Record<number, string>> = {
  9: "Tab",
  13: "Enter",
  27: "Escape",
  32: "Space",
  127: "Backspace",
}

/** The keys that type `send_keys`, which has escapes such as `\r` and `\x03`. */
const keysOf = (text: string): ReadonlyArray<string> =>
  Array.from(text.matchAll(/\\x([\da-fA-F]{2})|\\([0abtnvfre\\])|./gsu), ([all, hex, letter = ""]) => {
    const code = hex ? parseInt(hex, 16) : (escapes[letter] ?? all.codePointAt(0) ?? 0)
    return (
      keyNames[code] ?? (code < 32 ? `C-${String.fromCharCode(code + 64).toLowerCase()}` : String.fromCodePoint(code))
    )
  })

const commandsOf = (context: Context, entry: Process): Pick<ProcessSpec, "command" | "args" | "stop"> => {
  const render: Context["render"] = entry.is_template_disabled ? (text) => text : context.render
  const [program, ...args] = entry.command ? [] : (entry.entrypoint ?? []).map((word) => render(word, "entrypoint"))
  const own: Argv =
    program === undefined ? shellLine(context, render(entry.command ?? "", "command")) : [program, ...args]
  const argv = succeedingWith(entry.success_exit_codes ?? [], own)
  const { command, signal, send_keys, timeout_seconds } = entry.shutdown ?? {}
  return {
    ...programOf(entry.is_daemon ? asDaemon(argv) : argv),
    stop: {
      ...(send_keys ? { keys: keysOf(send_keys) } : { signal: signalNamed(signal) }),
      grace: (timeout_seconds || 10) * 1000,
      command: command ? shellLine(context, render(command, "shutdown", "command")) : undefined,
    },
  }
}

/** A process's own log file, with a number for each replica, or else the one that all share. */
const logOf = ({ file, number, render }: Context, entry: Process): Pick<ProcessSpec, "logFile" | "logLimit"> => {
  const own = render(entry.log_location ?? "", "log_location")
  const marker = "{PC_REPLICA_NUM}"
  const numbered = own.includes(marker) || (entry.replicas ?? 1) <= 1 ? own : `${own}.${marker}`
  const logFile = own ? numbered.replaceAll(marker, String(number)) : file.log_location
  // /dev/stdout and its kin would be the daemon's, and cannot be rotated.
  if (!logFile || /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)\b/.test(logFile)) return {}
  const mebibytes = (own ? entry : file).log_configuration?.rotation?.max_size_mb
  return { logFile, logLimit: mebibytes ? mebibytes * 1024 * 1024 : undefined }
}

/** The parts of a spec that need no other process and no other file. */
export const settingsOf = (context: Context, entry: Process) =>
  ({
    ...commandsOf(context, entry),
    title: entry.description && context.render(entry.description, "description").slice(0, 1024),
    cwd: resolve(context.source.folder, context.render(entry.working_dir ?? ".", "working_dir")),
    ...probesOf(context, entry),
    ...restartOf(entry),
    ...logOf(context, entry),
    schedule: timetableOf(entry.schedule),
  }) satisfies Partial<ProcessSpec>
