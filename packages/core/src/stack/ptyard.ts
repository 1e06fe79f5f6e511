// ptyard.yaml
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import type { Env } from "../domain/basics.ts"
import { portReference } from "../supervisor/ports.ts"
import { maxProcesses, type Need, Port, type ProcessSpec, tooManyProcesses } from "../supervisor/spec.ts"
import { decodeYaml, type Dialect, locator } from "./decode.ts"
import { expand, readEnvFile, references } from "./env-file.ts"
import { type Budget, makeBudget } from "./limits.ts"
import { File, type Process } from "./ptyard-schema.ts"
import { programOf, type ParsedStack, refuse, type Diagnostic, type Source, warn } from "./source.ts"
import type { Yaml } from "./yaml.ts"

type Entry = typeof Process.Type

const dialect: Dialect = { processes: "processes", otherKeys: "error" }

const readyWords = { auto: { auto: true }, completed: { completed: true } } as const

const isList = (value: unknown): value is ReadonlyArray<unknown> => Array.isArray(value)

/** Makes a diagnostic for the key at `path`. */
type DiagnosticAt = (path: ReadonlyArray<string>, message: string) => Diagnostic

/** What the processes of one file are read with. */
interface Context {
  readonly source: Source
  readonly problems: Array<Diagnostic>
  readonly budget: Budget
}

/** Fills in variables from `env`, to which `set` adds. */
const makeScope = ({ source, problems, budget }: Context, start: Env, diagnostic: DiagnosticAt) => {
  const env = { ...start }
  const filled = (text: string, ...path: ReadonlyArray<string>) =>
    expand(text, references.ptyard, {
      scopes: [env, source.env],
      warn: (message) => warn(source, diagnostic(path, message)),
      refuse: (message) => problems.push(diagnostic(path, message)),
      budget,
    })
  const set = (variables: Entry["env"] = {}) => {
    for (const [variable, value] of Object.entries(variables)) env[variable] = filled(value ?? "", "env", variable)
  }
  return { env, filled, set }
}

/** One process of an entry: the entry itself, or one of its replicas. */
interface Instance {
  readonly name: string
  readonly written: string
  readonly entry: Entry
  readonly replica: number | undefined
}

const problemsOf = (
  given: NonNullable<Entry["problems"]>,
  complain: (message: string) => void,
): ProcessSpec["problems"] => {
  if (given === false) return false
  const all = [given].flat()
  if (all.some(({ on, off }) => on === undefined && off !== undefined)) complain('"off" needs an "on"')
  const rules = all.flatMap(({ on, off }) => (on === undefined ? [] : { on, off }))
  return { rules, without: all.flatMap(({ without = [] }) => without) }
}

const specOf = (
  context: Context,
  shared: Env,
  instance: Instance,
  all: ReadonlyArray<Instance>,
  diagnostic: DiagnosticAt,
): ProcessSpec => {
  const { name, written, entry, replica } = instance
  const {
    command,
    cwd = ".",
    env: own,
    dependsOn = {},
    ready,
    health,
    port,
    problems,
    schedule,
    replicas: _,
    ...rest
  } = entry
  const { env, filled, set } = makeScope(context, shared, diagnostic)
  const complain = (path: ReadonlyArray<string>, message: string) => {
    context.problems.push(diagnostic(path, message))
  }

  const numberOf = (given: string, path: ReadonlyArray<string>, more = 0) => {
    const text = filled(given, ...path)
    if (!/^\d+$/.test(text) || !Schema.is(Port)(Number(text) + more))
      complain(path, `a port is a number from 1 to 65535${text === given ? "" : `, and ${given} is "${text}"`}`)
    return Number(text) + more
  }
  // Replicas that do not share their port count up from it.
  const ownPort = port === undefined || port === "auto" ? port : numberOf(port, ["port"], entry.sharePort ? 0 : replica)
  // PORT is a reference by name until the port is chosen.
  if (ownPort === "auto" && /[{}]/.test(name)) complain(["port"], "auto needs a process whose name has no { or }")
  if (ownPort !== undefined) env.PORT = ownPort === "auto" ? portReference(name) : String(ownPort)
  if (replica !== undefined) env.PTYARD_REPLICA = String(replica)
  set(own)

  const probeOf = <P extends { port?: string; http?: string }>({ port: given, http, ...others }: P, probe: string) => {
    const portOf = given && /^\$\{([^{}]+)\.port\}$/.exec(filled(given, probe, "port"))?.[1]
    return {
      ...others,
      ...(given !== undefined && (portOf ? { portOf } : { port: numberOf(given, [probe, "port"]) })),
      ...(http !== undefined && { http: filled(http, probe, "http") }),
    }
  }
  const needs: ReadonlyArray<readonly [string, Need]> = isList(dependsOn)
    ? dependsOn.map((on) => [on, "ready"])
    : Object.entries(dependsOn)
  const namesOf = (on: string) =>
    all.some((each) => each.written === on) ? all.flatMap((each) => (each.written === on ? each.name : [])) : [on]
  return {
    name,
    ...programOf(command),
    cwd: resolve(context.source.folder, cwd),
    env,
    dependsOn: Object.fromEntries(needs.flatMap(([on, need]) => namesOf(on).map((each) => [each, need]))),
    ...(ownPort !== undefined && { port: ownPort }),
    ...(ready && { ready: typeof ready === "string" ? readyWords[ready] : probeOf(ready, "ready") }),
    ...(health && { health: probeOf(health, "health") }),
    ...(problems !== undefined && { problems: problemsOf(problems, (message) => complain(["problems"], message)) }),
    ...(schedule !== undefined && { schedule: typeof schedule === "string" ? { cron: schedule } : schedule }),
    ...(replica !== undefined && { replicaOf: written }),
    ...rest,
  }
}

/** Reads a ptyard.yaml. */
export const readPtyard = Effect.fnUntraced(function* (source: Source, yaml: Yaml) {
  const file = yield* decodeYaml(source, yaml, File, dialect)
  const line = yaml.lineOf(["envFile"])
  let fromFiles: Env = {}
  for (const name of file.envFile ?? [undefined]) {
    const read = yield* readEnvFile(source, { name, line, syntax: references.ptyard, earlier: fromFiles })
    fromFiles = { ...fromFiles, ...read }
  }
  const context: Context = { source, problems: [], budget: makeBudget() }
  const { env, set } = makeScope(context, fromFiles, (path, message) => ({
    line: yaml.lineOf(path),
    message: `${path.join(".")}: ${message}`,
  }))
  set(file.env)

  const instances = Object.entries(file.processes).flatMap(([written, given]): Array<Instance> => {
    const entry = "command" in given ? given : { command: given }
    if (entry.replicas === undefined) return [{ name: written, written, entry, replica: undefined }]
    return Array.from({ length: entry.replicas }, (_, replica) => ({
      name: `${written}-${replica}`,
      written,
      entry,
      replica,
    }))
  })
  if (instances.length > maxProcesses)
    return yield* refuse(source.path, [{ message: tooManyProcesses(instances.length) }])
  const locate: ParsedStack["locate"] = ([name = "", ...path]) =>
    locator(yaml, dialect)([instances.find((each) => each.name === name)?.written ?? name, ...path])
  const processes = instances.map((instance) =>
    specOf(context, env, instance, instances, (path, message) => {
      const { label, ...location } = locate([instance.name, ...path])
      return { ...location, message: `${label}: ${message}` }
    }),
  )
  if (context.problems.length > 0) return yield* refuse(source.path, context.problems)
  return { name: file.name, processes, env, locate } satisfies ParsedStack
})
