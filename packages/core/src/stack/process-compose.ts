// process-compose.yaml: which processes there are, which of them start, and what each waits for.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import type { Env } from "../domain/basics.ts"
import { maxProcesses, type Need, type ProcessSpec, tooManyProcesses } from "../supervisor/spec.ts"
import { readEnvFile, references } from "./env-file.ts"
import { makeBudget } from "./limits.ts"
import type { Condition, Process } from "./process-compose-file.ts"
import { type Project, readProject } from "./process-compose-merge.ts"
import { readPcEnv } from "./process-compose-settings.ts"
import { type Context, settingsOf } from "./process-compose-spec.ts"
import { renderedParts } from "./process-compose-template.ts"
import { timetableOf, watchPatterns } from "./process-compose-triggers.ts"
import { type ParsedStack, refuse, type Diagnostic, type Source, warn } from "./source.ts"
import type { Yaml } from "./yaml.ts"

type Path = ReadonlyArray<string>

/** The format's names for a spec's keys. */
const keys = new Map([
  ["dependsOn", "depends_on"],
  ["cwd", "working_dir"],
  ["env", "environment"],
  ["ready", "readiness_probe"],
  ["health", "liveness_probe"],
  ["stop", "shutdown"],
  ["logFile", "log_location"],
])

const needs: Readonly<Record<typeof Condition.Type, Need>> = {
  process_started: "started",
  process_healthy: "ready",
  process_log_ready: "ready",
  process_completed: "ended",
  process_completed_successfully: "completed",
}

/** One running copy of a process. */
interface Replica {
  readonly name: string
  /** The process's name in the file. */
  readonly of: string
  readonly number: number
  readonly entry: Process
  readonly disabled: boolean
}

const replicaNames = (name: string, count = 1): ReadonlyArray<string> =>
  count <= 1 ? [name] : Array.from({ length: count }, (_, n) => `${name}-${`${n}`.padStart(`${count}`.length, "0")}`)

const hasProgram = (entry: Process) => Boolean(entry.command || entry.entrypoint?.length)

/** An MCP tool runs only when it is called. */
const isDisabled = (entry: Process) => entry.mcp !== undefined || (entry.is_disabled ?? entry.disabled ?? false)

const replicasOf = ({ processes }: Project, env: Source["env"]): ReadonlyArray<Replica> => {
  const switchedOff = env.PC_DISABLED_PROCESSES?.split(",") ?? []
  return [...processes].flatMap(([of, entry]) =>
    replicaNames(of, entry.replicas).map((name, number) => {
      const disabled = isDisabled(entry) || switchedOff.includes(name)
      return { name, of, number, entry, disabled }
    }),
  )
}

const startsItself = ({ entry, disabled }: Replica) => !disabled && !entry.is_foreground

/** Why process-compose would not wait for a dependency: it waits only for what it has started. */
const whyNotAwaited = (on: Replica): string | undefined => {
  const schedule = timetableOf(on.entry.schedule)
  if (on.disabled) return "is disabled"
  if (on.entry.is_foreground) return "runs only when it is named"
  return schedule && !schedule.atStart ? "runs on a schedule" : undefined
}

const dependenciesOf = (
  project: Project,
  replicas: ReadonlyMap<string, Replica>,
  waiter: Replica,
  diagnostic: (keys: Path, message: string) => void,
): Record<string, Need> => {
  const written = waiter.entry.depends_on ?? {}
  const entries = Object.entries(written).flatMap(([name, given]) => {
    const condition = (typeof given === "string" ? given : given?.condition) ?? "process_started"
    return replicaNames(name, project.processes.get(name)?.replicas).flatMap((each) => {
      // A replica that is named has its own condition.
      if (each !== name && Object.hasOwn(written, each)) return []
      const on = replicas.get(each)
      const why = on && !waiter.disabled ? whyNotAwaited(on) : undefined
      if (why !== undefined) diagnostic(["depends_on"], `${each} ${why}, so it is not waited for`)
      return why === undefined ? [[each, needs[condition]] as const] : []
    })
  })
  return Object.fromEntries(entries)
}

/** The keys that decide what runs, and that ptyard has no equal for. */
function* refusalsOf({ file, processes }: Project): Generator<readonly [Path, string]> {
  if (Object.keys(file.env_cmds ?? {}).length > 0) {
    yield [["env_cmds"], "is not supported, because reading a file runs nothing; export the variables before up"]
  }
  for (const [name, entry] of processes) {
    const path = ["processes", name]
    if (!hasProgram(entry)) yield [path, "needs a command or an entrypoint"]
    if (entry.is_elevated) yield [[...path, "is_elevated"], "is not supported; start the command with sudo instead"]
    if (entry.watch?.cascade) {
      yield [[...path, "watch", "cascade"], "is not supported; give each dependent its own watch instead"]
    }
  }
}

/** The keys that are ignored, though they would change something else. */
function* ignoredOf({ file, processes }: Project): Generator<readonly [Path, string]> {
  if (file.mcp_server !== undefined) yield [["mcp_server"], "is ignored; `ptyard mcp` serves ptyard's own tools"]
  for (const [name, entry] of processes) {
    const path = ["processes", name]
    if (entry.shutdown?.parent_only)
      yield [[...path, "shutdown", "parent_only"], "is ignored; children get the signal too"]
    if (entry.truncate_log) yield [[...path, "truncate_log"], "is ignored; the log file is added to"]
  }
}

/** Leaves out the processes that only hold settings for others to extend. */
const withoutBases = (project: Project): Project => {
  const bases = new Set([...project.processes.values()].map((entry) => entry.extends))
  const processes = [...project.processes].filter(([name, entry]) => hasProgram(entry) || !bases.has(name))
  return { ...project, processes: new Map(processes) }
}

/** For `exit_on_skipped`: the processes whose failure keeps one of `waiters` from starting. */
const blockersOf = (specs: ReadonlyArray<ProcessSpec>, waiters: ReadonlyArray<string>): ReadonlySet<string> => {
  const needed = (name: string) =>
    Object.entries(specs.find((spec) => spec.name === name)?.dependsOn ?? {}).flatMap(([on, need]) =>
      need === "completed" || need === "ready" ? on : [],
    )
  const blockers = new Set(waiters.flatMap(needed))
  for (const name of blockers) for (const on of needed(name)) blockers.add(on)
  return blockers
}

/** Adds to each spec what follows from the others. */
const linked = (specs: ReadonlyArray<ProcessSpec>, replicas: ReadonlyMap<string, Replica>) => {
  const waiters = [...replicas.values()].filter((it) => it.entry.availability?.exit_on_skipped && startsItself(it))
  const blockers = blockersOf(
    specs,
    waiters.map(({ name }) => name),
  )
  return specs.map((spec): ProcessSpec => {
    const watch = watchPatterns(replicas.get(spec.name)?.entry.watch)
    return {
      ...spec,
      endsStack: spec.endsStack ?? (blockers.has(spec.name) ? "on-failure" : undefined),
      watch: watch.length > 0 ? watch : undefined,
    }
  })
}

/** Reads a process-compose.yaml. */
export const readProcessCompose = Effect.fnUntraced(function* (opened: Source, yaml: Yaml) {
  const pcEnv = yield* readPcEnv(opened)
  const source = { ...opened, env: { ...opened.env, ...pcEnv } }
  const syntax = references.compose
  const budget = makeBudget()
  const dotenv = source.env.PC_DISABLE_DOTENV === undefined ? yield* readEnvFile(source, { syntax }) : {}
  const project = withoutBases(yield* readProject(source, yaml, { ...source.env, ...dotenv }, budget))
  const { file, locationOf } = project
  const diagnosticAt = (path: Path, message: string): Diagnostic => ({
    ...locationOf(path),
    message: `${path.join(".")}: ${message}`,
  })

  const count = [...project.processes.values()].reduce((sum, { replicas }) => sum + (replicas || 1), 0)
  if (count > maxProcesses) return yield* refuse(source.path, [{ message: tooManyProcesses(count) }])
  const problems = Array.from(refusalsOf(project), ([path, message]) => diagnosticAt(path, message))
  for (const [path, message] of ignoredOf(project)) warn(source, diagnosticAt(path, message))

  // In `${NAME}` the env file wins over the caller's environment, but in a process's own environment it loses.
  const defaults = Object.fromEntries(Object.entries(dotenv).filter(([name]) => source.env[name] === undefined))
  const replicas = replicasOf(project, source.env)
  const byName = new Map(replicas.map((replica) => [replica.name, replica]))
  const specs: Array<ProcessSpec> = []
  for (const replica of replicas) {
    if (problems.length > 0) break
    const { name, of, number, entry } = replica
    const note: Context["warn"] = (at, message) => warn(source, diagnosticAt(["processes", of, ...at], message))
    const vars = { ...file.vars, ...entry.vars, PC_REPLICA_NUM: number }
    const render: Context["render"] = (text, ...at) => {
      if (!text.includes("{{")) return text
      // Replicas differ only in their number, so the first one's warnings stand for all.
      const parts = renderedParts(text, vars, (message) => {
        if (number === 0) note(at, message)
      })
      return budget.join(parts, (message) => problems.push(diagnosticAt(["processes", of, ...at], message)))
    }
    const settings = settingsOf({ source, file, number, render, warn: note }, entry)

    let fromFile: Env = {}
    if (entry.env_file) {
      const { file: path = source.path, line } = locationOf(["processes", of, "env_file"])
      const envFile = resolve(settings.cwd, render(entry.env_file, "env_file"))
      fromFile = yield* readEnvFile({ ...source, path }, { name: envFile, line, syntax, earlier: defaults })
    }
    const own = Object.entries(entry.environment ?? {}).map(
      ([variable, value]) =>
        [render(variable, "environment", variable), render(value, "environment", variable)] as const,
    )
    specs.push({
      name,
      ...settings,
      env: {
        ...pcEnv,
        PC_PROC_NAME: of,
        PC_REPLICA_NUM: String(number),
        ...(entry.is_dotenv_disabled ? {} : defaults),
        ...file.environment,
        ...fromFile,
        ...Object.fromEntries(own),
      },
      dependsOn: dependenciesOf(project, byName, replica, number === 0 ? note : () => {}),
      autostart: startsItself(replica),
      replicaOf: name === of ? undefined : of,
    })
  }
  if (problems.length > 0) return yield* refuse(source.path, problems)

  return {
    name: file.name,
    processes: linked(specs, byName),
    locate: ([name = "", ...rest]) => {
      const inFile = rest.map((key, index) => (index === 0 && keys.get(key)) || key)
      const path = ["processes", byName.get(name)?.of ?? name, ...inFile]
      return { ...locationOf(path), label: path.join(".") }
    },
    startsLater: ({ dependsOn = {}, autostart, schedule }) =>
      Object.keys(dependsOn).length > 0 || !autostart || schedule !== undefined,
  } satisfies ParsedStack
})
