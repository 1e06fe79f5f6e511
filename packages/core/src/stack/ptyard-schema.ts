// The keys of ptyard.yaml.
import type { JsonSchema } from "effect/JsonSchema"
import * as Schema from "effect/Schema"
import { Name, Signal, Size } from "../domain/basics.ts"
import { LogLimit } from "../domain/requests.ts"
import { maxProcesses, Need, Port, RestartPolicy, watcherNames } from "../supervisor/spec.ts"
import { notADuration, parseBytes, parseDuration, parseSize } from "../text/units.ts"
import { Count, Flag, jsonSchemaOf, key, readAs, Text, Texts } from "./decode.ts"
import { inShell } from "./source.ts"

/** A filter's JSON Schema. A filter without one is left out of the file's schema, with its key's description. */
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

const expectedBytes = "a size with a unit (KiB, MiB or GiB), such as 500MiB"
export const bytesOf = (limit: Schema.Codec<number>) =>
  readAs(
    Schema.String.annotate({ expected: expectedBytes }).check(
      Schema.makeFilter((text) => Boolean(parseBytes(text)), {
        expected: expectedBytes,
        ...matching("^[0-9.]+ ?[kKmMgG](i?[bB])?$"),
      }),
    ),
    limit,
    (text) => parseBytes(text) ?? 0,
  )

const Command = readAs(
  Schema.Union([Text, Schema.NonEmptyArray(Text)]),
  Schema.NonEmptyArray(Schema.String),
  (command) => (typeof command !== "string" ? command : command.trim() === "" ? ([""] as const) : inShell(command)),
)

const expectedPort = "a port from 1 to 65535, or ${NAME}"

/** A port, or what is to become one when its variable is filled in. */
const portText = (pattern: RegExp, expected: string) =>
  readAs(
    Schema.Union([Port, Schema.String.check(Schema.isPattern(pattern, { expected }))]).annotate({ expected }),
    Schema.String,
    String,
  )

const PortText = portText(/^\d+$|\$\{/, expectedPort)

const checks = {
  port: key(PortText, "A TCP port that takes connections on 127.0.0.1 or ::1, or ${NAME}."),
  http: key(Schema.String, "A URL that answers a GET with a status from 200 to 399. ${NAME} is filled in."),
  exec: key(Command, "A command that exits with 0."),
  delay: key(Time, "The time before the first check."),
}

const Ready = Schema.Struct({
  log: key(Text, "A regular expression that the output matches."),
  ...checks,
  owner: key(Schema.Literals(["self", "any"]), "With any, a local port counts whoever listens on it. Default: self."),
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
  max: key(
    readAs(
      Schema.Union([Count, Schema.Literal("unlimited")]).annotate({ expected: "a whole number, or unlimited" }),
      Schema.Number,
      (max) => (max === "unlimited" ? Infinity : max),
    ),
    "More restarts than this within the period are a failure. Default: 5.",
  ),
  within: key(Time, "The period for max. Default: 1m."),
  backoff: key(Time, "The delay before the first restart; it doubles with each. Default: 200ms."),
  maxBackoff: key(Time, "The longest delay. Default: 30s."),
})

const Stop = Schema.Struct({
  signal: key(
    readAs(Text, Signal, String),
    "Sent to the process tree. Default: SIGTERM, or SIGHUP for an interactive shell.",
  ),
  keys: key(Texts, "Pressed instead of sending a signal, such as [C-c]."),
  command: key(Command, "Run first, for at most the grace period."),
  grace: key(Time, "The time until SIGKILL. Default: 10s."),
})

const Rule = Schema.Struct({
  on: key(Text, "A regular expression for a line that says that it is broken."),
  off: key(Text, "The same for a line that says that it has recovered. Default: the problem lasts until a restart."),
  without: key(Schema.Array(Schema.Literals(watcherNames)), "Built-in rules to leave out."),
})

const Timetable = Schema.Struct({
  cron: key(Text, "Five fields, or six with the seconds first."),
  timezone: key(Text, "For cron: a name such as Europe/Paris. Default: your TZ, or else the machine's."),
  every: key(Time, "The time between runs, instead of cron."),
  atStart: key(Flag, "Also run it when it is brought up."),
})

const Hooks = Schema.Struct({
  ready: key(Command, "Run when it has become ready."),
  problem: key(Command, "Run when it shows a problem, and lives on."),
  failed: key(Command, "Run when it has failed with no restart to come, and once for a crash loop."),
})

const Variables = Schema.Record(Schema.String, Schema.NullOr(Text))

export const Process = Schema.Struct({
  command: Command.pipe(
    Schema.annotateEncoded({ description: "Text for /bin/sh, or a list that runs without a shell." }),
  ),
  cwd: key(Text, "The working folder, relative to this file."),
  env: key(Variables, "Environment variables. ${NAME} and ${PROCESS.port} are filled in."),
  port: key(
    portText(/^(auto|\d+)$|\$\{/, `auto, ${expectedPort}`),
    "A number, or auto for a free one. It sets PORT, and is the probe unless ready is given.",
  ),
  sharePort: key(Flag, "All replicas get the same port. The program must listen with SO_REUSEPORT."),
  size: key(SizeText, "The terminal's size, such as 120x40. Default: that of the dashboard's pane."),
  dependsOn: key(
    Schema.Union([Schema.Array(Text), Schema.Record(Schema.String, Need)]),
    "What must come first. A list waits for each to be ready.",
  ),
  ready: key(
    Schema.Union([Schema.Literals(["auto", "completed"]), Ready]),
    "How to tell that it is ready: one of log, port, http and exec; completed, for a job; or auto, for when it listens or has built. Default: its port, or else it need only run.",
  ),
  health: key(Health, "How to tell that it hangs: one of port, http and exec."),
  restart: key(Schema.Union([RestartPolicy, Restart]), "When it is run again. Default: never."),
  stop: key(Stop, "How it is stopped."),
  watch: key(Texts, "Files, folders and globs, relative to cwd. A change in one restarts the process."),
  autostart: key(Flag, "With false, it runs only when it is named or another needs it."),
  problems: key(
    Schema.Union([Schema.Literal(false), Rule, Schema.Array(Rule)]),
    "Lines that say that it is broken, beside those of well-known watchers. With false, there are no rules at all.",
  ),
  schedule: key(Schema.Union([Schema.String, Timetable]), "When it runs, as in cron. Runs never overlap."),
  replicas: key(
    readAs(
      Count,
      Schema.Int.check(
        Schema.isBetween({ minimum: 1, maximum: maxProcesses }, { message: `is a number from 1 to ${maxProcesses}` }),
      ),
      Number,
    ),
    "Run this many, as NAME-0, NAME-1 and so on.",
  ),
  memory: key(bytesOf(Schema.Int), "The most memory of its whole tree, such as 500MiB. Past that it is restarted."),
  logFile: key(
    Schema.Union([Text, Schema.Struct({ path: Text, timestamps: key(Flag, "Begin each line with its time.") })]),
    "A file that gets its output as plain lines, relative to this file.",
  ),
  logLimit: key(bytesOf(LogLimit), "The limit of its log, and the size at which logFile is rotated. Default: 16MiB."),
  on: key(Hooks, "Commands for its events. They get PTYARD_NAME, PTYARD_EVENT and PTYARD_EVIDENCE."),
})

export const File = Schema.Struct({
  name: key(readAs(Text, Name, String), "The stack's name. Default: the folder's name."),
  envFile: key(Texts, "Files of variables for every process; a later one wins. Default: .env, if it exists."),
  env: key(Variables, "Environment variables for every process. ${NAME} and ${PROCESS.port} are filled in."),
  processes: Schema.Record(Schema.String, Schema.Union([Command, Process])),
})

/** The JSON Schema of ptyard.yaml, for editors. */
export const jsonSchema = (): JsonSchema => jsonSchemaOf(File, "ptyard.yaml")
