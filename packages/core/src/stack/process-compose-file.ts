// The keys of a process-compose file. Nearly all are optional, since a file may be laid over another.
import * as Schema from "effect/Schema"
import { optionalKey as key } from "effect/Schema"
import { constants } from "node:os"
import { Name } from "../domain/basics.ts"
import { Count, Flag, readAs, Text } from "./decode.ts"
import { Schedule, Watch } from "./process-compose-triggers.ts"
import { isMapping } from "./yaml.ts"

/** A key that asks for what ptyard does in any case, or that is about process-compose's own screen and log. */
const ignoredKey = key(Schema.Unknown)

const Environment = readAs(
  Schema.Union([
    Schema.Array(Schema.String.check(Schema.isPattern(/^[^=]+=/, { expected: "NAME=value" }))),
    Schema.Record(Schema.String, Text),
  ]),
  Schema.Record(Schema.String, Schema.String),
  (entries) =>
    isMapping(entries) ? entries : Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s).slice(0, 2))),
)

/** The name of a signal's number. 0, which stands for the default, has none. */
export const signalNamed = (number: number | undefined): string | undefined =>
  Object.entries(constants.signals).find(([, each]) => each === number)?.[0]

const SignalNumber = Count.check(
  Schema.makeFilter((number) => number === 0 || signalNamed(number) !== undefined, { expected: "a signal's number" }),
)

export const Probe = Schema.Struct({
  exec: key(Schema.Struct({ command: key(Text), working_dir: key(Text) })),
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
  success_threshold: ignoredKey,
})

export const Condition = Schema.Literals([
  "process_started",
  "process_healthy",
  "process_log_ready",
  "process_completed",
  "process_completed_successfully",
])

const Vars = Schema.Record(Schema.String, Schema.Unknown)

const ExitCode = Count.check(Schema.isLessThanOrEqualTo(255, { expected: "an exit code from 0 to 255" }))

const logs = {
  log_location: key(Text),
  log_configuration: key(
    Schema.Struct({
      rotation: key(
        Schema.Struct({
          max_size_mb: key(Count),
          max_backups: ignoredKey,
          max_age_days: ignoredKey,
          compress: ignoredKey,
          directory: ignoredKey,
          filename: ignoredKey,
        }),
      ),
      fields_order: ignoredKey,
      disable_json: ignoredKey,
      timestamp_format: ignoredKey,
      no_color: ignoredKey,
      no_metadata: ignoredKey,
      add_timestamp: ignoredKey,
      flush_each_line: ignoredKey,
    }),
  ),
}

export const Process = Schema.Struct({
  extends: key(Text),
  command: key(Text),
  entrypoint: key(Schema.Array(Text)),
  description: key(Text),
  working_dir: key(Text),
  environment: key(Environment),
  env_file: key(Text),
  is_dotenv_disabled: key(Flag),
  vars: key(Vars),
  is_template_disabled: key(Flag),
  replicas: key(Count),
  disabled: key(Flag),
  is_disabled: key(Flag),
  is_foreground: key(Flag),
  is_daemon: key(Flag),
  is_elevated: key(Flag),
  mcp: key(Schema.Unknown),
  schedule: key(Schedule),
  watch: key(Watch),
  success_exit_codes: key(Schema.Array(ExitCode)),
  depends_on: key(
    Schema.Record(Schema.String, Schema.Union([Schema.Null, Condition, Schema.Struct({ condition: key(Condition) })])),
  ),
  availability: key(
    Schema.Struct({
      restart: key(Schema.Literals(["no", "always", "on_failure", "on-failure", "exit_on_failure"])),
      backoff_seconds: key(Count),
      max_restarts: key(Count),
      exit_on_end: key(Flag),
      exit_on_skipped: key(Flag),
    }),
  ),
  ready_log_line: key(Text),
  readiness_probe: key(Probe),
  liveness_probe: key(Probe),
  shutdown: key(
    Schema.Struct({
      command: key(Text),
      signal: key(SignalNumber),
      send_keys: key(Text),
      timeout_seconds: key(Count),
      parent_only: key(Flag),
    }),
  ),
  ...logs,
  truncate_log: key(Flag),
  name: ignoredKey,
  namespace: ignoredKey,
  is_tty: ignoredKey,
  is_interactive: ignoredKey,
  disable_ansi_colors: ignoredKey,
  launch_timeout_seconds: ignoredKey,
  monitor_for: ignoredKey,
  monitor_silence_threshold: ignoredKey,
})
export type Process = typeof Process.Type

export const File = Schema.Struct({
  extends: key(Text),
  name: key(readAs(Text, Name, String)),
  is_strict: key(Flag),
  disable_env_expansion: key(Flag),
  shell: key(
    Schema.Struct({
      shell_command: key(Text),
      shell_argument: key(Text),
      elevated_shell_command: ignoredKey,
      elevated_shell_argument: ignoredKey,
    }),
  ),
  environment: key(Environment),
  env_cmds: key(Schema.Record(Schema.String, Text)),
  vars: key(Vars),
  processes: key(Schema.Record(Schema.String, Process)),
  ...logs,
  mcp_server: key(Schema.Unknown),
  version: ignoredKey,
  ordered_shutdown: ignoredKey,
  is_tui_disabled: ignoredKey,
  log_level: ignoredKey,
  log_length: ignoredKey,
  log_format: ignoredKey,
})
export type File = typeof File.Type
