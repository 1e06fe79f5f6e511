// process-compose.yaml
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { resolve } from "node:path"
import type { Env } from "../domain/basics.ts"
import { type Health, maxProcesses, type Need, type ProcessSpec } from "../supervisor/spec.ts"
import { tooMany } from "../supervisor/validate.ts"
import { decodeYaml, type Dialect, locator } from "./decode.ts"
import { readEnvFile, references } from "./env-file.ts"
import { type Condition, expanded, File, type Probe, type Process } from "./process-compose-file.ts"
import { programOf, type Reading, refuse, type Source, warn } from "./source.ts"
import type { Yaml } from "./yaml.ts"

type Entry = typeof Process.Type

const dialect: Dialect = {
  processes: "processes",
  otherKeys: "warning",
  keys: {
    dependsOn: "depends_on",
    cwd: "working_dir",
    env: "environment",
    ready: "readiness_probe",
    health: "liveness_probe",
  },
}

const needs: Readonly<Record<typeof Condition.Type, Need>> = {
  process_started: "started",
  process_healthy: "ready",
  process_log_ready: "ready",
  process_completed: "ended",
  process_completed_successfully: "completed",
}

/** Runs a launcher and then stays: a daemon counts as running until it is stopped, and must not be swept before. */
const asDaemon = ["/bin/sh", "-c", '"$@" && exec sleep 2147483647', "sh"] as const

/** What the parts of one process are read with. */
interface Context {
  readonly source: Source
  readonly file: typeof File.Type
  /** Fills in the template of a value. */
  readonly render: (text: string) => string
  readonly warn: (key: string, message: string) => void
}

const replicaNames = (name: string, count = 1): ReadonlyArray<string> =>
  count <= 1 ? [name] : Array.from({ length: count }, (_, n) => `${name}-${`${n}`.padStart(`${count}`.length, "0")}`)

const shellLine = ({ source, file }: Context, line: string): readonly [string, ...Array<string>] => [
  file.shell?.shell_command ?? source.env.COMPOSE_SHELL ?? "bash",
  file.shell?.shell_argument ?? "-c",
  line,
]

const healthOf = (context: Context, probe: typeof Probe.Type) => {
  const { render, source } = context
  const { host = "127.0.0.1", scheme = "http", path = "/", port, headers, status_code } = probe.http_get ?? {}
  const address = `${host.includes(":") ? `[${host}]` : host}${port === undefined ? "" : `:${port}`}`
  const folder = probe.exec?.working_dir
  return {
    ...(probe.exec && {
      exec: shellLine(context, render(probe.exec.command)),
      cwd: folder && resolve(source.folder, folder),
    }),
    ...(probe.http_get && {
      http: render(`${scheme}://${address}/${path.replace(/^\//, "")}`),
      status: status_code || 200,
      headers,
    }),
    delay: (probe.initial_delay_seconds ?? 0) * 1000,
    interval: (probe.period_seconds || 10) * 1000,
    timeout: (probe.timeout_seconds || 1) * 1000,
    failures: probe.failure_threshold || 3,
  } satisfies Health
}

const restartOf = ({ availability = {} }: Entry): Pick<ProcessSpec, "restart" | "endsStack"> => {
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

const probesOf = (context: Context, entry: Entry): Pick<ProcessSpec, "ready" | "health"> => {
  // process-compose never ends an ordinary process over its liveness probe, so that is done only to restart it.
  const acts = entry.is_daemon || restartOf(entry).restart !== "never"
  if (entry.liveness_probe && !acts)
    context.warn("liveness_probe", "does nothing without is_daemon or a restart policy")
  const liveness = acts && entry.liveness_probe ? healthOf(context, entry.liveness_probe) : undefined
  if (entry.readiness_probe === undefined) {
    const log = entry.ready_log_line?.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    return { ready: log ? { log, timeout: Infinity } : undefined, health: liveness }
  }
  if (entry.ready_log_line) context.warn("ready_log_line", "is ignored, because there is a readiness_probe")
  const { interval, timeout, failures, ...check } = healthOf(context, entry.readiness_probe)
  return {
    ready: { ...check, checkTimeout: timeout, timeout: check.delay + interval * failures },
    health: liveness ?? { ...check, delay: interval, interval, timeout, failures },
  }
}

const dependenciesOf = (context: Context, entry: Entry): Record<string, Need> =>
  Object.fromEntries(
    Object.entries(entry.depends_on ?? {}).flatMap(([name, given]) => {
      const on = context.file.processes[name]
      if (on?.disabled && !entry.disabled) {
        context.warn("depends_on", `${name} is disabled, so it is not waited for`)
        return []
      }
      const condition = (typeof given === "string" ? given : given?.condition) ?? "process_started"
      return replicaNames(name, on?.replicas).map((replica) => [replica, needs[condition]])
    }),
  )

const specOf = (context: Context, name: string, entry: Entry, env: Env): ProcessSpec => {
  const { command, signal, timeout_seconds } = entry.shutdown ?? {}
  const argv =
    entry.command || !entry.entrypoint ? shellLine(context, context.render(entry.command ?? "")) : entry.entrypoint
  return {
    name,
    ...programOf(entry.is_daemon ? [...asDaemon, ...argv] : argv),
    title: entry.description && context.render(entry.description).slice(0, 1024),
    cwd: resolve(context.source.folder, context.render(entry.working_dir ?? ".")),
    env,
    dependsOn: dependenciesOf(context, entry),
    ...probesOf(context, entry),
    ...restartOf(entry),
    stop: { signal, grace: (timeout_seconds || 10) * 1000, command: command ? shellLine(context, command) : undefined },
    autostart: !entry.disabled && !entry.is_foreground,
  }
}

/** Fills in `{{.NAME}}` and `{{"text"}}`, the two forms of Go's templates that are supported. */
const rendered = (text: string, vars: Env, unsupported: (form: string) => void): string =>
  text.replace(/\{\{\s*(?:\.(\w+)|"([^"\\]*)"|[^{}]*)\s*\}\}/g, (form, name?: string, literal?: string) => {
    const value = name !== undefined && Object.hasOwn(vars, name) ? vars[name] : literal
    if (value === undefined) unsupported(form)
    return value ?? form
  })

/** Reads a process-compose.yaml. */
export const readProcessCompose = Effect.fnUntraced(function* (source: Source, yaml: Yaml) {
  const syntax = references.compose
  const dotenv = yield* readEnvFile(source, { syntax })
  const value = expanded(source, yaml, { ...source.env, ...dotenv })
  const file = yield* decodeYaml(source, { ...yaml, value }, File, dialect)
  const count = Object.values(file.processes).reduce((sum, { replicas }) => sum + (replicas || 1), 0)
  if (count > maxProcesses) return yield* refuse(source.path, [{ message: tooMany(count) }])
  const override = ["yml", "yaml"]
    .map((ending) => resolve(source.folder, `process-compose.override.${ending}`))
    .find(existsSync)
  if (override) warn(source, { message: "override files are not supported, and this one is ignored" }, override)

  // In `${NAME}` the env file wins over the caller's environment, but in a process's own environment it loses.
  const defaults = Object.fromEntries(Object.entries(dotenv).filter(([name]) => source.env[name] === undefined))
  const locate = locator(yaml, dialect)
  const origins = new Map<string, string>()
  const processes: Array<ProcessSpec> = []
  for (const [name, entry] of Object.entries(file.processes)) {
    const note: Context["warn"] = (key, message) => {
      const { line, label } = locate(key === "" ? [name] : [name, key])
      warn(source, { line, message: `${label}: ${message}` })
    }
    for (const [number, replica] of replicaNames(name, entry.replicas).entries()) {
      const given = { PC_PROC_NAME: name, PC_REPLICA_NUM: String(number) }
      const vars = { ...file.vars, ...entry.vars, PC_REPLICA_NUM: given.PC_REPLICA_NUM }
      const render = (text: string) =>
        rendered(text, vars, (form) => note("", `the template ${form} is not supported, and is left as it is`))
      const envFile = entry.env_file && resolve(source.folder, render(entry.working_dir ?? "."), entry.env_file)
      const { line } = locate([name, "env_file"])
      const own = envFile ? yield* readEnvFile(source, { name: envFile, line, syntax, earlier: defaults }) : {}
      const env = {
        ...given,
        ...(entry.is_dotenv_disabled ? {} : defaults),
        ...file.environment,
        ...own,
        ...entry.environment,
      }
      origins.set(replica, name)
      processes.push(specOf({ source, file, render, warn: note }, replica, entry, env))
    }
  }
  return {
    name: file.name,
    processes,
    locate: (path) => locate(path.map((key, index) => (index === 0 && origins.get(key)) || key)),
  } satisfies Reading
})
