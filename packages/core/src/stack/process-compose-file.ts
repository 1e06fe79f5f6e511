// The keys of process-compose.yaml that are supported, and the expansion of variables in its values.
import * as Schema from "effect/Schema"
import { constants } from "node:os"
import { Name } from "../domain/basics.ts"
import { Count, Flag, readAs, Text } from "./decode.ts"
import { type Source, warn } from "./source.ts"
import { isMapping, rewrite, type Yaml } from "./yaml.ts"

const { optionalKey: key } = Schema

/** A key that asks for what ptyard does in any case. */
const moot = key(Schema.Unknown)

const Environment = readAs(
  Schema.Union([
    Schema.Array(Schema.String.check(Schema.isPattern(/^[^=]+=/, { expected: "NAME=value" }))),
    Schema.Record(Schema.String, Text),
  ]),
  Schema.Record(Schema.String, Schema.String),
  (entries) =>
    isMapping(entries) ? entries : Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s).slice(0, 2))),
)

const signalNamed = (number: number) => Object.entries(constants.signals).find(([, each]) => each === number)?.[0]
const SignalNumber = readAs(
  Count.check(Schema.makeFilter((number) => signalNamed(number) !== undefined, { expected: "a signal's number" })),
  Schema.String,
  (number) => signalNamed(number) ?? "",
)

export const Probe = Schema.Struct({
  exec: key(Schema.Struct({ command: Text, working_dir: key(Text) })),
  http_get: key(
    Schema.Struct({
      host: key(Text),
      scheme: key(Text),
      path: key(Text),
      port: key(Text),
      headers: key(Schema.Record(Schema.String, Text)),
      status_code: key(Count),
    }),
  ),
  initial_delay_seconds: key(Count),
  period_seconds: key(Count),
  timeout_seconds: key(Count),
  failure_threshold: key(Count),
  success_threshold: moot,
})

export const Condition = Schema.Literals([
  "process_started",
  "process_healthy",
  "process_log_ready",
  "process_completed",
  "process_completed_successfully",
])

const Vars = Schema.Record(Schema.String, Text)

export const Process = Schema.Struct({
  command: key(Text),
  entrypoint: key(Schema.NonEmptyArray(Text)),
  description: key(Text),
  working_dir: key(Text),
  environment: key(Environment),
  env_file: key(Text),
  is_dotenv_disabled: key(Flag),
  vars: key(Vars),
  replicas: key(Count),
  disabled: key(Flag),
  is_foreground: key(Flag),
  is_daemon: key(Flag),
  is_tty: moot,
  is_interactive: moot,
  depends_on: key(
    Schema.Record(Schema.String, Schema.Union([Schema.Null, Condition, Schema.Struct({ condition: key(Condition) })])),
  ),
  availability: key(
    Schema.Struct({
      restart: key(Schema.Literals(["no", "always", "on_failure", "on-failure", "exit_on_failure"])),
      backoff_seconds: key(Count),
      max_restarts: key(Count),
      exit_on_end: key(Flag),
    }),
  ),
  ready_log_line: key(Text),
  readiness_probe: key(Probe),
  liveness_probe: key(Probe),
  shutdown: key(Schema.Struct({ command: key(Text), signal: key(SignalNumber), timeout_seconds: key(Count) })),
}).check(Schema.makeFilter((each) => Boolean(each.command || each.entrypoint) || "needs a command or an entrypoint"))

export const File = Schema.Struct({
  version: moot,
  ordered_shutdown: moot,
  disable_env_expansion: key(Flag),
  name: key(readAs(Text, Name, String)),
  shell: key(Schema.Struct({ shell_command: Text, shell_argument: Text })),
  environment: key(Environment),
  vars: key(Vars),
  processes: Schema.Record(Schema.String, Process),
})

const reference = /\$\$|\$([A-Za-z_]\w*)|\$\{(\w+)(?:(?::-|:?=)([^{}]*))?\}|\$\{/g

/**
 * The file's content without the keys that have no value, and with `${NAME}`, `${NAME:-default}`, `$NAME` and `$$`
 * expanded. In a command, `$NAME` is left to the shell, which also knows the process's own variables.
 */
export const expanded = (source: Source, yaml: Yaml, env: Source["env"]): unknown => {
  const literal = isMapping(yaml.value) && yaml.value.disable_env_expansion === true
  return rewrite(yaml.value, (part, path) => {
    if (isMapping(part) && path.at(-1) !== "depends_on" && path.at(-1) !== "processes") {
      return Object.fromEntries(Object.entries(part).filter(([, value]) => value !== null))
    }
    if (typeof part !== "string" || literal) return part
    return part.replace(reference, (all, bare?: string, braced?: string, fallback?: string) => {
      if (all === "$$") return "$"
      if (bare !== undefined) return path.at(-1) === "command" ? all : (env[bare] ?? "")
      if (braced !== undefined) return env[braced] || (fallback ?? "")
      warn(source, {
        line: yaml.lineOf(path),
        message: "only ${NAME} and ${NAME:-default} are expanded; this ${ is left",
      })
      return all
    })
  })
}
