import * as Schema from "effect/Schema"

/** Where a supervised process stands. */
export const ProcessState = Schema.Literals([
  "waiting",
  "starting",
  "ready",
  "backoff",
  "completed",
  "stopped",
  "failed",
  "blocked",
])
export type ProcessState = typeof ProcessState.Type

/** Why a session needs a person, and what showed it. */
export const Attention = Schema.Struct({
  reason: Schema.Literals(["crashed", "crash-loop", "prompt", "bell", "finished", "problem"]),
  evidence: Schema.String,
})
export type Attention = typeof Attention.Type

/** What a program can be doing. `done` is `idle` with a result to look at. */
export const ActivityState = Schema.Literals(["idle", "working", "blocked", "done", "error"])
export type ActivityState = typeof ActivityState.Type

/** What a session's program is doing, and how that is known. */
export const Activity = Schema.Struct({
  state: ActivityState,
  /** What a blocked program needs. */
  kind: Schema.NullOr(Schema.Literals(["permission", "question", "auth"])),
  /** The program's own words. */
  message: Schema.NullOr(Schema.String),
  /** From 0 to 100. */
  progress: Schema.NullOr(Schema.Int),
  source: Schema.Literals(["report", "shell", "rules", "title", "screen"]),
})
export type Activity = typeof Activity.Type

/** What ended a run: the program itself (or an outsider's signal), a stop, a restart, or the death of the daemon. */
export const EndedBy = Schema.Literals(["program", "stop", "restart", "daemon-crash"])
export type EndedBy = typeof EndedBy.Type

/** Where a stack was read from, so that it can be read again. */
export const StackSource = Schema.Struct({
  /** As its user named it: a link in it is followed anew each time. */
  folder: Schema.String,
  /** The files that were named. With none, it is whichever the folder has. */
  files: Schema.Array(Schema.String),
  /** For a package.json: the scripts that were asked for, beside `dev`. */
  scripts: Schema.optionalKey(Schema.Array(Schema.String)),
})
export type StackSource = typeof StackSource.Type

/** All that is known of a session, but for its output. */
export const Info = Schema.Struct({
  id: Schema.String,
  name: Schema.String,
  title: Schema.String,
  command: Schema.String,
  args: Schema.Array(Schema.String),
  cwd: Schema.String,
  status: Schema.Literals(["pending", "running", "exited"]),
  pid: Schema.NullOr(Schema.Int),
  /** 128 + the signal's number after a signal. Null before the exit, and if the code was lost with the keeper. */
  exitCode: Schema.NullOr(Schema.Int),
  signal: Schema.NullOr(Schema.String),
  cols: Schema.Int,
  rows: Schema.Int,
  /** Null unless supervised. */
  state: Schema.NullOr(ProcessState),
  /** With the state `ready`: it has no probe and has shown no sign of readiness, so all that is known is that it runs. */
  onlyRunning: Schema.optionalKey(Schema.Boolean),
  restarts: Schema.Int,
  attention: Schema.NullOr(Attention),
  /** Null when nothing says what it is doing. */
  activity: Schema.NullOr(Activity),
  /** The name of its workspace, which is that of the folder it started in. A stack's processes have the stack's. */
  workspace: Schema.String,
  /** The top of that checkout, or else the folder of its stack file. Null for the default workspace. */
  workspaceFolder: Schema.NullOr(Schema.String),
  /** For a checkout: the git folder that it shares with the repository's other worktrees. */
  repository: Schema.optionalKey(Schema.String),
  /** The stack that the session belongs to. */
  stack: Schema.NullOr(Schema.String),
  /** The supervisor's explanation of `state`. */
  why: Schema.NullOr(Schema.String),
  /** The number of the current or last run, from 1; 0 while pending. */
  run: Schema.Int,
  /** When the current or last run began and ended, in milliseconds since 1970. */
  startedAt: Schema.NullOr(Schema.Finite),
  endedAt: Schema.NullOr(Schema.Finite),
  endedBy: Schema.NullOr(EndedBy),
  /** Processes that outlived SIGKILL, each as `command (pid)`. If the program is one, the session is still running. */
  survivors: Schema.Array(Schema.String),
  /** The shared servers that its last stop left running, each as `command (pid)`; from `create`, those of the replaced one. */
  spared: Schema.optionalKey(Schema.Array(Schema.String)),
  /** The processes that its last stop had to kill, because they outlasted the grace period; each as `command (pid)`. */
  killed: Schema.optionalKey(Schema.Array(Schema.String)),
  /** It has ended, and `resume` would bring it back. Until then, no retention deletes it. */
  resumable: Schema.optionalKey(Schema.Boolean),
  /** It has ended and given up its name, and is kept only for its log. Lists leave it out unless asked for `all`. */
  archived: Schema.optionalKey(Schema.Boolean),
  /** What its run could not be given of its caller's limits and priority. */
  withheld: Schema.optionalKey(Schema.Array(Schema.String)),
  /** The keeper of its run has died: the run cannot outlive the daemon, and its exit code will not be known. */
  keeperLost: Schema.optionalKey(Schema.Boolean),
  /** What a program has asked a person to do in this session, for as long as it waits for that. */
  handOver: Schema.optionalKey(Schema.NullOr(Schema.String)),
  /** How many viewers are attached. */
  viewers: Schema.Int,
  /** Whether a dashboard may fit the session to its pane while nobody is attached. */
  autoSize: Schema.Boolean,
  /** Why the log on disk is not being written. */
  logError: Schema.NullOr(Schema.String),
  /** For a process of a stack: where that was read from, its `port`, and when its `schedule` next runs it. */
  source: Schema.optionalKey(Schema.NullOr(StackSource)),
  port: Schema.optionalKey(Schema.NullOr(Schema.Int)),
  nextRunAt: Schema.optionalKey(Schema.NullOr(Schema.Finite)),
  /** For a replica such as `web-0`: the name that stands for all the replicas, `web`. */
  replicaOf: Schema.optionalKey(Schema.NullOr(Schema.String)),
  /** The host that runs the session, in a view over several hosts. */
  host: Schema.optionalKey(Schema.String),
})
export interface Info extends Schema.Schema.Type<typeof Info> {}

const liveStates: ReadonlyArray<ProcessState | null> = ["waiting", "starting", "ready", "backoff"]

/** Whether a session has ended with no restart to come. */
export const isOver = (info: Info): boolean =>
  info.status === "exited" && info.endedBy !== "restart" && !liveStates.includes(info.state)

/** Whether a supervised process runs, or is going to. */
export const isUp = (info: Info): boolean =>
  info.state !== null && !isOver(info) && !["stopped", "blocked"].includes(info.state)

/** How a run ended. `exitCode` is 128 + the signal's number after a signal, and null if it is not known. */
export const ExitStatus = Schema.Struct({ exitCode: Schema.NullOr(Schema.Int), signal: Schema.NullOr(Schema.String) })
export type ExitStatus = typeof ExitStatus.Type

/** The status of a program that outlived its keeper, which alone could have learnt how it ended. */
export const unknownExit: ExitStatus = { exitCode: null, signal: null }

/** How a run ended, in words that follow its name. */
export const describeExit = ({ exitCode, signal }: ExitStatus): string => {
  if (signal !== null) return `was ended by ${signal}`
  return exitCode === null ? "ended with an unknown exit code" : `exited with code ${exitCode}`
}

/** What a session's process tree uses. `cpuMs` is a running total: divide a difference by the time between. */
export const Usage = Schema.Struct({
  id: Schema.String,
  cpuMs: Schema.Finite,
  memoryBytes: Schema.Finite,
  /** The TCP ports that it listens on, lowest first. */
  ports: Schema.Array(Schema.Int),
  /** The name and the folder of the program that its keys go to. Null where that cannot be learnt. */
  foreground: Schema.NullOr(Schema.String),
  folder: Schema.NullOr(Schema.String),
  /** The title that the program has set, if it has. */
  title: Schema.optionalKey(Schema.String),
  /** For a program that has ended: what it left running and a stop would end, each as `command (pid)`. */
  leftovers: Schema.optionalKey(Schema.Array(Schema.String)),
})
export type Usage = typeof Usage.Type

/** The name of the workspace of the sessions that start in no checkout and under no stack file. */
export const defaultWorkspace = "default"

/** A project with sessions: one checkout, or the folder of a stack file. */
export const Workspace = Schema.Struct({
  name: Schema.String,
  /** Null for the default workspace. */
  folder: Schema.NullOr(Schema.String),
  /** The start of the commit's hash if it is on no branch. Null if it is no checkout. */
  branch: Schema.NullOr(Schema.String),
  /** How many sessions it has, how many of them run, and how many need a person. */
  sessions: Schema.Int,
  running: Schema.Int,
  attention: Schema.Int,
  /** Its host, in a view over several hosts. */
  host: Schema.optionalKey(Schema.String),
})
export type Workspace = typeof Workspace.Type

/** A session that `resume` has started again, or else why it could not. */
export const Resumed = Schema.Struct({
  id: Schema.String,
  name: Schema.String,
  stack: Schema.NullOr(Schema.String),
  error: Schema.NullOr(Schema.String),
})
export type Resumed = typeof Resumed.Type
