// ptyard.yaml
import * as Effect from "effect/Effect"
import type { JsonSchema } from "effect/JsonSchema"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { type Env, Name, Signal, Size } from "../domain/basics.ts"
import { Need, Port, type ProcessSpec, RestartPolicy } from "../supervisor/spec.ts"
import { notADuration, parseDuration, parseSize } from "../text/units.ts"
import { Count, decodeYaml, type Dialect, Flag, jsonSchemaOf, key, locator, readAs, Text, Texts } from "./decode.ts"
import { expand, readEnvFile, references } from "./env-file.ts"
import { type Budget, makeBudget } from "./limits.ts"
import { inShell, programOf, type Reading, refuse, type Remark, type Source, warn } from "./source.ts"
import type { Yaml } from "./yaml.ts"

/** Without this, a filter has no JSON Schema, and takes the key's description with it. */
const matching = (pattern: string) => ({ toJsonSchema: () => ({ pattern }) })

const Time = readAs(
  Schema.String.annotate({ expected: "a duration with a unit (ms, s, m or h), such as 2s" }).check(
    Schema.makeFilter(
      (text) => parseDuration(text) !== undefined || notADuration(text),
      matching("^[0-9.]+(ms|s|m|h)$"),
    ),
  ),
  Schema.Finite,
  (text) => parseDuration(text) ?? 0,
)

const expectedSize = "columns and rows, such as 120x40"
const SizeText = readAs(
  Schema.String.annotate({ expected: expectedSize }).check(
    Schema.makeFilter((text) => parseSize(text) !== undefined, {
      expected: expectedSize,
      ...matching("^[0-9]+[xX×][0-9]+$"),
    }),
  ),
  Size,
  (text) => parseSize(text) ?? { cols: 0, rows: 0 },
)

const Command = readAs(
  Schema.Union([Text, Schema.NonEmptyArray(Text)]),
  Schema.NonEmptyArray(Schema.String),
  (command) => (typeof command !== "string" ? command : command.trim() === "" ? ([""] as const) : inShell(command)),
)

const expectedPort = "a port from 1 to 65535, or ${NAME}"

/** A port, or what is to become one when its variable is filled in. */
const PortText = readAs(
  Schema.Union([Port, Schema.String.check(Schema.isPattern(/^\d+$|\$\{/, { expected: expectedPort }))]).annotate({
    expected: expectedPort,
  }),
  Schema.String,
  String,
)

const checks = {
  port: key(PortText, "A TCP port that takes connections on 127.0.0.1 or ::1, or ${NAME}."),
  http: key(Schema.String, "A URL that answers a GET with a status from 200 to 399. ${NAME} is filled in."),
  exec: key(Command, "A command that exits with 0."),
  delay: key(Time, "The time before the first check."),
}

const Ready = Schema.Struct({
  log: key(Text, "A regular expression that the output matches."),
  ...checks,
  interval: key(Time, "The time between checks. Default: from 25ms up to 500ms."),
  timeout: key(Time, "A run that is not ready by then is stopped, and counts as a failure. Default: 60s."),
})

const Health = Schema.Struct({
  ...checks,
  interval: key(Time, "The time between checks. Default: 10s."),
  timeout: key(Time, "How long one check may take. Default: 5s."),
  failures: key(
    readAs(Count, Schema.Int.check(Schema.isGreaterThan(0)), Number),
    "This many failed checks in a row restart the process. Default: 3.",
  ),
})

const Restart = Schema.Struct({
  policy: RestartPolicy,
  max: key(Count, "More restarts than this within the period are a failure. Default: 5."),
  within: key(Time, "The period for max. Default: 1m."),
  backoff: key(Time, "The delay before the first restart; it doubles with each. Default: 200ms."),
  maxBackoff: key(Time, "The longest delay. Default: 30s."),
})

const Stop = Schema.Struct({
  signal: key(readAs(Text, Signal, String), "Sent to the process tree. Default: SIGTERM."),
  keys: key(Texts, "Pressed instead of sending a signal, such as [C-c]."),
  command: key(Command, "Run first, for at most the grace period."),
  grace: key(Time, "The time until SIGKILL. Default: 2s."),
})

const Process = Schema.Struct({
  command: Command.pipe(
    Schema.annotateEncoded({ description: "Text for /bin/sh, or a list that runs without a shell." }),
  ),
  cwd: key(Text, "The working folder, relative to this file."),
  env: key(Schema.Record(Schema.String, Schema.NullOr(Text)), "Environment variables. ${NAME} is filled in."),
  size: key(SizeText, "The terminal's size, such as 120x40. Default: that of the dashboard's pane."),
  dependsOn: key(
    Schema.Union([Schema.Array(Text), Schema.Record(Schema.String, Need)]),
    "What must come first. A list waits for each to be ready.",
  ),
  ready: key(Ready, "How to tell that it is ready: one of log, port, http and exec. Default: it has run for 500ms."),
  health: key(Health, "How to tell that it hangs: one of port, http and exec."),
  restart: key(Schema.Union([RestartPolicy, Restart]), "When it is run again. Default: never."),
  stop: key(Stop, "How it is stopped."),
  watch: key(Texts, "Files, folders and globs, relative to cwd. A change in one restarts the process."),
  autostart: key(Flag, "With false, it runs only when it is named or another needs it."),
})

const File = Schema.Struct({
  name: key(readAs(Text, Name, String), "The stack's name. Default: the folder's name."),
  envFile: key(Texts, "Files of variables for every process; a later one wins. Default: .env, if it exists."),
  processes: Schema.Record(Schema.String, Schema.Union([Command, Process])),
})

const dialect: Dialect = { processes: "processes", otherKeys: "error" }

/** The JSON Schema of ptyard.yaml, for editors. */
export const jsonSchema = (): JsonSchema => jsonSchemaOf(File, "ptyard.yaml")

const isList = (value: unknown): value is ReadonlyArray<unknown> => Array.isArray(value)

/** What the processes of one file are read with. */
interface Context {
  readonly source: Source
  readonly locate: Reading["locate"]
  /** The variables of the env files. */
  readonly shared: Env
  readonly problems: Array<Remark>
  readonly budget: Budget
}

const specOf = (
  { source, locate, shared, problems, budget }: Context,
  name: string,
  entry: typeof Process.Type,
): ProcessSpec => {
  const { command, cwd = ".", env: own = {}, dependsOn = {}, ready, health, ...rest } = entry
  const env = { ...shared }
  const remark = (path: ReadonlyArray<string>, message: string): Remark => {
    const { line, label } = locate([name, ...path])
    return { line, message: `${label}: ${message}` }
  }
  const filled = (text: string, ...path: ReadonlyArray<string>) =>
    expand(text, references.ptyard, {
      scopes: [env, source.env],
      warn: (message) => warn(source, remark(path, message)),
      refuse: (message) => problems.push(remark(path, message)),
      budget,
    })
  for (const [variable, value] of Object.entries(own)) env[variable] = filled(value ?? "", "env", variable)

  const portOf = (written: string, probe: string) => {
    const text = filled(written, probe, "port")
    if (!/^\d+$/.test(text) || !Schema.is(Port)(Number(text))) {
      const found = text === written ? "" : `, and ${written} is "${text}"`
      problems.push(remark([probe, "port"], `a port is a number from 1 to 65535${found}`))
    }
    return Number(text)
  }
  const probeOf = <P extends { port?: string; http?: string }>({ port, http, ...others }: P, probe: string) => ({
    ...others,
    ...(port !== undefined && { port: portOf(port, probe) }),
    ...(http !== undefined && { http: filled(http, probe, "http") }),
  })
  return {
    name,
    ...programOf(command),
    cwd: resolve(source.folder, cwd),
    env,
    dependsOn: isList(dependsOn) ? Object.fromEntries(dependsOn.map((on) => [on, "ready"])) : dependsOn,
    ...(ready && { ready: probeOf(ready, "ready") }),
    ...(health && { health: probeOf(health, "health") }),
    ...rest,
  }
}

/** Reads a ptyard.yaml. */
export const readPtyard = Effect.fnUntraced(function* (source: Source, yaml: Yaml) {
  const file = yield* decodeYaml(source, yaml, File, dialect)
  const line = yaml.lineOf(["envFile"])
  let shared: Env = {}
  for (const name of file.envFile ?? [undefined]) {
    shared = { ...shared, ...(yield* readEnvFile(source, { name, line, syntax: references.ptyard, earlier: shared })) }
  }
  const context: Context = { source, locate: locator(yaml, dialect), shared, problems: [], budget: makeBudget() }
  const processes = Object.entries(file.processes).map(([name, entry]) =>
    specOf(context, name, "command" in entry ? entry : { command: entry }),
  )
  if (context.problems.length > 0) return yield* refuse(source.path, context.problems)
  return { name: file.name, processes, locate: context.locate } satisfies Reading
})
