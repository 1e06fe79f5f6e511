import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import * as SchemaGetter from "effect/SchemaGetter"
import { Env, Name, Size, Time } from "../domain/basics.ts"
import type { ExitStatus } from "../domain/info.ts"
import { LogLimit, StopOptions } from "../domain/requests.ts"

/** The most processes that a stack can have. Each takes a PTY, of which macOS has 511 by default. */
export const maxProcesses = 500

/** The error message for a stack with more than `maxProcesses`. */
export const tooManyProcesses = (count: number): string =>
  `a stack has at most ${maxProcesses} processes, and this has ${count}`

/** A program and its arguments, run without a shell. */
const Argv = Schema.NonEmptyArray(Schema.String)

/** A TCP port. */
export const Port = Schema.Int.check(
  Schema.isBetween({ minimum: 1, maximum: 65_535 }, { message: "a port is a number from 1 to 65535" }),
)

const Positive = Schema.Int.check(Schema.isGreaterThan(0))

/** When a process that ended is run again. */
export const RestartPolicy = Schema.Literals(["never", "on-failure", "always"])
export type RestartPolicy = typeof RestartPolicy.Type

/** The delays before restarts. It is given each exit, and its end is the end of restarting. */
export type Backoff = Schedule.Schedule<unknown, ExitStatus>

const scheduleStaysLocal =
  "a Schedule cannot be sent to a daemon; give backoff and maxBackoff, or use Process.start or Process.stack"

const refused = SchemaGetter.forbidden<never, unknown>(() => scheduleStaysLocal)
const Backoff = Schema.Null.pipe(
  Schema.decodeTo(
    Schema.declare((value): value is Backoff => Schedule.isSchedule(value), { expected: "a Schedule" }),
    { decode: refused, encode: refused },
  ),
)

/** A restart policy with its limits. */
export const RestartOptions = Schema.Struct({
  policy: RestartPolicy,
  /** The most restarts `within` the period; it may be `Infinity`. Defaults: 5, and 1 minute. */
  max: optional(Schema.Number.check(Schema.isGreaterThanOrEqualTo(0))),
  within: optional(Time),
  /** Past `max`, a process has `failed` (the default), or is judged by its `last-exit`. */
  pastMax: optional(Schema.Literals(["failed", "last-exit"])),
  /** A run that is shorter than this is not restarted. */
  minUptime: optional(Time),
  /** The first delay, which doubles up to `maxBackoff`. Defaults: 200 ms, and 30 seconds. */
  backoff: optional(Time),
  maxBackoff: optional(Time),
  /** Replaces `backoff` and `maxBackoff`. It works in-process only. */
  schedule: optional(Backoff),
  /** For `Process`: each delay is asked of the program that follows `nextQuestion`. */
  askOwner: optional(Schema.Literal(true)),
})

/** A restart policy with its limits, or just the policy. */
export const Restart = Schema.Union([RestartPolicy, RestartOptions])
export type Restart = typeof Restart.Type

const checks = {
  /** Passes when the port takes a connection on 127.0.0.1 or ::1. */
  port: optional(Port),
  /** The same for the `port` of the process with this name. */
  portOf: optional(Schema.String),
  /** With `any`, a local port counts whoever listens on it. Default: only if that is the process, or for it. */
  owner: optional(Schema.Literals(["self", "any"])),
  /** Passes when a GET of this URL answers with `status`; by default, with any from 200 to 399. */
  http: optional(Schema.String),
  status: optional(Schema.Int),
  headers: optional(Schema.Record(Schema.String, Schema.String)),
  /** Passes when this exits with 0. It gets the process's environment and, unless `cwd` is given, its folder. */
  exec: optional(Argv),
  cwd: optional(Schema.String),
  /** The time before the first check, and between two. */
  delay: optional(Time),
  interval: optional(Time),
}

/** How to tell that a process is ready: by one of `log`, `port`, `portOf`, `http`, `exec`, `auto` and `completed`. */
export const Readiness = Schema.Struct({
  /** A regular expression, matched on the plain text of the run's output. */
  log: optional(Schema.Union([Schema.String, Schema.RegExp])),
  /** For `Process`: the program that follows `nextQuestion` makes each check or, with `log`, is given the match. */
  askOwner: optional(Schema.Literal(true)),
  /** Waits for evidence, as for a dependency without a probe. After 20 seconds without any, it counts as running. */
  auto: optional(Schema.Literal(true)),
  /** For a job: it is ready only when it has exited with 0. It has no `timeout` unless one is given. */
  completed: optional(Schema.Literal(true)),
  ...checks,
  /** How long one check may take. Default: 5 seconds. */
  checkTimeout: optional(Time),
  /** A run that is not ready by then is stopped, and counts as a failure. Default: 1 minute. */
  timeout: optional(Time),
})
export type Readiness = typeof Readiness.Type

/** How to tell that a ready process hangs: by one of `port`, `http` and `exec`. */
export const Health = Schema.Struct({
  ...checks,
  /** How long one check may take. Default: 5 seconds. */
  timeout: optional(Time),
  /** After this many failed checks in a row the process is restarted. Default: 3. */
  failures: optional(Positive),
})
export type Health = typeof Health.Type

/** What a dependency must be. `completed` is exit code 0; `ended` is any exit with no restart to come. */
export const Need = Schema.Literals(["started", "ready", "completed", "ended"])
export type Need = typeof Need.Type

/** The watchers whose lines are known. */
export const watcherNames = ["tsc", "vitest", "jest", "vite", "node", "nodemon"] as const

/** Which lines of its output say that a process is broken, beside or instead of those of well-known watchers. */
export const Problems = Schema.Struct({
  /** Regular expressions. A line that matches `on` begins a problem, which lasts until one matches `off`. */
  rules: optional(Schema.Array(Schema.Struct({ on: Schema.String, off: optional(Schema.String) }))),
  /** Built-in rules to leave out. */
  without: optional(Schema.Array(Schema.Literals(watcherNames))),
})
export type Problems = typeof Problems.Type

/** When a job runs: by one of `cron` and `every`. A run that is due while the last one goes on is skipped. */
export const Timetable = Schema.Struct({
  /** Five fields, or six with the seconds first. */
  cron: optional(Schema.String),
  /** For `cron`: an IANA name. Default: the machine's. */
  timezone: optional(Schema.String),
  every: optional(Time),
  /** Also run it when it is brought up. */
  atStart: optional(Schema.Boolean),
})
export type Timetable = typeof Timetable.Type

/** Commands to run when a process becomes ready, has a problem, or has failed. */
export const Hooks = Schema.Struct({ ready: optional(Argv), problem: optional(Argv), failed: optional(Argv) })
export type Hooks = typeof Hooks.Type

/** A process to keep running. */
export const ProcessSpec = Schema.Struct({
  name: Name,
  command: Schema.String,
  args: optional(Schema.Array(Schema.String)),
  title: optional(Schema.String),
  /** Default, and the base of a relative one: the stack's folder. */
  cwd: optional(Schema.String),
  env: optional(Env),
  /** Variables to take out of the caller's environment. */
  unsetEnv: optional(Schema.Array(Schema.String)),
  /** Without one, a dashboard fits the session to its pane. */
  size: optional(Size),
  dependsOn: optional(Schema.Record(Schema.String, Need)),
  /**
   * Without a probe, a process need only be running. If another needs it `ready`, it must show that: by listening on a
   * port, by a known watcher's line, or by exiting with 0.
   */
  ready: optional(Readiness),
  health: optional(Health),
  /** Default: `never`; but a process with `health` that hangs is restarted, unless `never` is spelled out. */
  restart: optional(Restart),
  /** `command` is run first, for at most `grace`. What is left of the process afterwards is stopped as usual. */
  stop: optional(Schema.Struct({ ...StopOptions.fields, command: optional(Argv) })),
  /** Files, folders and globs, relative to `cwd`. A change in one restarts the process. */
  watch: optional(Schema.Array(Schema.String)),
  /** `false` leaves it stopped until it is named, or needed by another. */
  autostart: optional(Schema.Boolean),
  /** Takes the whole stack down when this process has failed, or (`always`) failed or completed. */
  endsStack: optional(Schema.Literals(["on-failure", "always"])),
  /** Sets `PORT`, and is the probe unless `ready` is given. In other processes, `${NAME.port}` stands for it. */
  port: optional(Schema.Union([Port, Schema.Literal("auto")])),
  /** Its replicas all have the same `port`, with SO_REUSEPORT. Each is ready only when it listens there itself. */
  sharePort: optional(Schema.Boolean),
  /** `false` turns the built-in rules off. */
  problems: optional(Schema.Union([Schema.Literal(false), Problems])),
  schedule: optional(Timetable),
  /** A name that stands for this process and its like: that of its script, or of its replicas `NAME-0` and so on. */
  replicaOf: optional(Schema.String),
  /** The most memory of its whole tree, in bytes. Past that it is restarted, as one that hangs is. */
  memory: optional(Positive),
  /** A file that gets its output as plain lines, relative to the stack's folder. Processes may share one. */
  logFile: optional(
    Schema.Union([Schema.String, Schema.Struct({ path: Schema.String, timestamps: optional(Schema.Boolean) })]),
  ),
  /** In bytes: the limit of its session's log, and the size at which `logFile` is rotated. Default: 16 MiB. */
  logLimit: optional(LogLimit),
  on: optional(Hooks),
})
export type ProcessSpec = typeof ProcessSpec.Type

/** Whether a process has a probe that it must pass, also if it completes. */
export const hasProbe = ({ ready }: ProcessSpec): boolean => ready !== undefined && !ready.auto && !ready.completed

/** The name of the replicas that a process is one of. The workspaces of a script have a `replicaOf` too, but are none. */
export const replicaSetOf = ({ name, replicaOf }: ProcessSpec): string | undefined =>
  replicaOf !== undefined && name.replace(/-\d+$/, "") === replicaOf && name !== replicaOf ? replicaOf : undefined

/** Processes that are brought up and down together. */
export const StackSpec = Schema.Struct({
  name: Name,
  /** Where the stack is from. While it is up, no other folder can use its name. Default: the caller's folder. */
  folder: optional(Schema.String),
  processes: Schema.Array(ProcessSpec),
  /** Variables for a program that uses the stack, such as its tests. Each process has its own `env`. */
  env: optional(Env),
  /** If the name is in use by another folder, take `NAME@FOLDER` instead of failing. */
  sideBySide: optional(Schema.Boolean),
})
export type StackSpec = typeof StackSpec.Type
