import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import { Env, Inheritance, Name, Signal, Size, TerminalColors, Time } from "./basics.ts"
import { Attention, ProcessState, StackSource } from "./info.ts"
import { Condition, Pattern } from "./wait.ts"

const flag = optional(Schema.Boolean)
const Title = Schema.String.check(Schema.isMaxLength(1024, { message: "a title has at most 1024 characters" }))

const Offset = Schema.Int.check(Schema.isGreaterThanOrEqualTo(0, { message: "an offset is not negative" }))

/** The cap on a log, in bytes. */
export const LogLimit = Schema.Int.check(
  Schema.isGreaterThanOrEqualTo(64 * 1024, { message: "a log's limit is at least 64 KiB" }),
)

/** A session's id, its exact name, `STACK/NAME` or `WORKSPACE/NAME`. */
const id = Schema.String

/** With `all`, a list also has the archived sessions. */
export const ListRequest = Schema.Struct({ all: flag })
export type ListRequest = typeof ListRequest.Type

/** Names one session. */
export const Target = Schema.Struct({ id })
export type Target = typeof Target.Type

/** A name to look up. `STACK/` stands for all of a stack, and `./` for the stack that the caller's folder is in. */
export const FindRequest = Schema.Struct({
  name: Schema.String,
  /** Look in this workspace only. It is given by its name, or by its folder. */
  workspace: optional(Schema.String),
  /** Give the archived sessions that had this name, oldest first, instead of those that have it. */
  archived: flag,
  /** The caller's folder, and the environment to read its stack file with. Default: this process's, on its own machine. */
  caller: optional(Schema.Struct({ folder: Schema.String, env: Env })),
})
export type FindRequest = typeof FindRequest.Type

/** What to run. */
export const Program = Schema.Struct({
  /** Default: the user's shell. A shell with no arguments is started as a login shell. */
  command: optional(Schema.String),
  args: optional(Schema.Array(Schema.String)),
  /** Default, and the base of a relative one: the caller's folder. */
  cwd: optional(Schema.String),
  /** Laid over `baseEnv` and `TERM=xterm-256color`. */
  env: optional(Env),
  /** Default: the caller's environment. */
  baseEnv: optional(Env),
  /** Default: the caller's umask, limits, priority and processors. */
  inherit: optional(Inheritance),
})
export type Program = typeof Program.Type

/** A new session. */
export const CreateRequest = Schema.Struct({
  ...Program.fields,
  /** Default: made from the command. It is unique in its workspace, and an ended session of this name is archived. */
  name: optional(Name),
  /** A folder of the workspace that the session is to belong to. Default: `cwd`. */
  workspaceFolder: optional(Schema.String),
  title: optional(Title),
  size: optional(Size),
  /** Let a dashboard fit the session to its pane. */
  autoSize: flag,
  /** The colours that it reports to a program that asks, until a terminal attaches. */
  colors: optional(TerminalColors),
  /** `false` keeps the output off the disk. */
  log: flag,
  /** The cap on its log, in bytes. Default: 16 MiB. */
  logLimit: optional(LogLimit),
  /** Where to run it, in a view over several hosts. Default: the first. */
  host: optional(Schema.String),
  /** Remove the session when this client's connection to the daemon ends, in whatever way. */
  owned: flag,
  /** Drop no output before the first lossless reader comes: hold the program back instead. */
  hold: flag,
  /** Do not run it yet: `restart` begins the first run. */
  pending: flag,
  /** For supervisors: the first `state`. Whenever a supervised program ends, its whole tree is swept. */
  state: optional(ProcessState),
  /** For supervisors: names need only be unique within a stack. */
  stack: optional(Name),
})
export type CreateRequest = typeof CreateRequest.Type

/** Changes to a session. */
export const UpdateRequest = Schema.Struct({
  id,
  name: optional(Name),
  title: optional(Title),
  size: optional(Size),
  autoSize: flag,
  colors: optional(TerminalColors),
  /** A new cap on its log, in bytes. It holds from the log's next file. */
  logLimit: optional(LogLimit),
  /** Whether the terminal of the current run echoes what is typed. The program can change that again. */
  echo: flag,
  /** A person has looked at the session, which clears its attention. */
  seen: flag,
  /** For supervisors. Each field of `Info` that is given is replaced. */
  supervision: optional(
    Schema.Struct({
      state: optional(Schema.NullOr(ProcessState)),
      why: optional(Schema.NullOr(Schema.String)),
      /** With the state `ready` or `completed`: false if a wait for readiness must not pass. Default: true. */
      ready: flag,
      onlyRunning: flag,
      restarts: optional(Schema.Int),
      resumable: flag,
      attention: optional(Schema.NullOr(Attention)),
      /** What shows that the current run is broken. It has the activity `error` until this is null, or it ends. */
      problem: optional(Schema.NullOr(Schema.String)),
      source: optional(Schema.NullOr(StackSource)),
      port: optional(Schema.NullOr(Schema.Int)),
      nextRunAt: optional(Schema.NullOr(Schema.Finite)),
      replicaOf: optional(Schema.NullOr(Schema.String)),
      /** The grace period of what the program leaves behind when it ends by itself. It goes with `state`. */
      grace: optional(Time),
    }),
  ),
})
export type UpdateRequest = typeof UpdateRequest.Type

/** A new size. */
export const ResizeRequest = Schema.Struct({ id, size: Size })
export type ResizeRequest = typeof ResizeRequest.Type

/** A place in one typist's input to one run. `typist` is a random number, and `offset` counts its bytes from 0. */
export const InputOrigin = Schema.Struct({ typist: Schema.Int.check(Schema.isGreaterThan(0)), offset: Offset })
export type InputOrigin = typeof InputOrigin.Type

/** Raw input. An attached terminal gives its `size`, so that the last to type decides the session's. */
export const WriteRequest = Schema.Struct({
  id,
  data: Schema.Union([Schema.Uint8Array, Schema.String]),
  size: optional(Size),
  /** When the input queue is full, wait until it has room instead of failing. Writes keep their order. */
  wait: flag,
  /** The run that the input is meant for. Any other refuses it. Default: the current one. */
  run: optional(Schema.Int),
  /** Makes the write safe to send again: bytes that the run has had from this typist are not typed twice. */
  origin: optional(InputOrigin),
})
export type WriteRequest = typeof WriteRequest.Type

/** Text to type. `paste` brackets it if the program asked for that; `enter` submits it. */
export const SendRequest = Schema.Struct({
  id,
  text: Schema.String,
  enter: flag,
  paste: flag,
  /** For a text that is sent in pieces: the bytes of its longest line, so that it is refused before any is typed. */
  longestLine: optional(Offset),
})
export type SendRequest = typeof SendRequest.Type

/** A secret to type. It fails if the program has not begun to read one within `timeout`, by default 30 seconds. */
export const SecretRequest = Schema.Struct({
  id,
  secret: Schema.RedactedFromValue(Schema.String),
  enter: flag,
  timeout: optional(Time),
})
export type SecretRequest = typeof SecretRequest.Type

/** Keys to press, such as `Enter`, `Up`, `F5`, `C-c` or `ctrl+c`. */
export const KeysRequest = Schema.Struct({ id, keys: Schema.Array(Schema.String) })
export type KeysRequest = typeof KeysRequest.Type

/** A command for a session's shell. */
export const ExecRequest = Schema.Struct({
  id,
  /** As one would type it. It may have several lines. */
  command: Schema.String,
  /** After this long the command is interrupted. It counts from the call. Default: no limit. */
  timeout: optional(Time),
})
export type ExecRequest = typeof ExecRequest.Type

/** Text for a session's REPL. */
export const EvalRequest = Schema.Struct({
  id,
  /** It may have several lines, each typed at its own prompt. Without it, the call only waits for the prompt. */
  text: optional(Schema.String),
  /** What the REPL shows when it is ready, such as `">>> "`. */
  prompt: Pattern,
  /** The whole line that it shows when it wants more of a statement. Default: the common ones, such as `... `. */
  continuation: optional(Pattern),
  /** For a REPL that cannot be seen to read: a prompt counts once this long has passed without more output. */
  quiet: optional(Time),
  /** After this long the REPL is interrupted. It counts from the call. Default: 30 seconds for the first prompt only. */
  timeout: optional(Time),
})
export type EvalRequest = typeof EvalRequest.Type

/** A signal for the program's process group. SIGHUP and SIGUSR1/2 go only to programs that handle them, if any do. */
export const SignalRequest = Schema.Struct({ id, signal: Signal })
export type SignalRequest = typeof SignalRequest.Type

/** How to end a run. */
export const StopOptions = Schema.Struct({
  /** Sent to the whole process tree. Default: SIGTERM, and SIGHUP to an interactive shell. SIGKILL ends it at once. */
  signal: optional(Signal),
  /** Pressed instead of sending a signal. */
  keys: optional(Schema.Array(Schema.String)),
  /** How long until SIGKILL. Default: 10 seconds. */
  grace: optional(Time),
  /** Also end the shared servers that it started, such as tmux's. A supervised or `owned` session always does. */
  shared: flag,
})
export type StopOptions = typeof StopOptions.Type

/** A session to stop or remove. */
export const StopRequest = Schema.Struct({
  id,
  ...StopOptions.fields,
  /** Its removal is to follow. If that would be refused, so is this stop. */
  toRemove: flag,
  /** For `remove`: archive the session, so that its name is free and its log is kept. */
  keepLog: flag,
})
export type StopRequest = typeof StopRequest.Type

/** A session to run again; with `program`, that replaces what it runs. */
export const RestartRequest = Schema.Struct({
  id,
  ...StopOptions.fields,
  program: optional(Program),
  /** Reopen the conversation that its coding agent was in, and send it nothing. It fails if that cannot be done. */
  resume: flag,
  /** Used only by a session that ended under an earlier daemon, and so has none any more. Default: the caller's. */
  baseEnv: optional(Env),
  /** Used only by a stack's process whose stack has to be read from its file again. Default: the caller's. */
  inherit: optional(Inheritance),
})
export type RestartRequest = typeof RestartRequest.Type

/** How to restart a session. */
export type RestartOptions = StopOptions & Pick<RestartRequest, "resume">

/** Processes to restart together, in the stack that the session `id` belongs to. */
export const RestartStackRequest = Schema.Struct({
  id,
  ...StopOptions.fields,
  /** Names of processes, or of sets of replicas, which then take turns. Default: all that are running, all at once. */
  names: optional(Schema.Array(Schema.String)),
  /** Also restart what needs them, jobs included. */
  dependents: flag,
  /** For the wait until they are ready. Default: none but each probe's own. */
  timeout: optional(Time),
  baseEnv: RestartRequest.fields.baseEnv,
  inherit: RestartRequest.fields.inherit,
})
export type RestartStackRequest = typeof RestartStackRequest.Type

/** A screen to read. */
export const ScreenRequest = Schema.Struct({ id, scrollback: flag, cells: flag })
export type ScreenRequest = typeof ScreenRequest.Type

/** A screen to follow, at most once each `interval` (default 33 ms). */
export const ViewRequest = Schema.Struct({
  id,
  interval: optional(Time),
  /** The session has this size while the stream is open and no terminal is attached, and then its own again. */
  size: optional(Size),
  /** With `size`: it is only made smaller, where it would not fit. */
  onlyShrink: flag,
})
export type ViewRequest = typeof ViewRequest.Type

/** Output to read. Default `from`: the start of the current run. */
export const OutputRequest = Schema.Struct({
  id,
  from: optional(Schema.Int),
  /** Leave out what the buffer no longer has, instead of reading that from the log or failing. */
  skip: flag,
  /** For supervisors: this is not the reader that `hold: true` waits for. */
  passive: flag,
})
export type OutputRequest = typeof OutputRequest.Type

/** A session to attach to. */
export const AttachRequest = Schema.Struct({
  id,
  /** The viewer's size, which the session takes. A read-only viewer gives none. */
  size: optional(Size),
  /** Start from a snapshot (`screen`, the default) or from the buffered output. */
  replay: optional(Schema.Literals(["screen", "buffer"])),
  /** With `buffer`: the offset to start from, as far as the buffer has it. Output then says where it stands. */
  from: optional(Schema.Int),
  /** Nobody may be looking, so it does not count among the `viewers`, and leaves attention as it is. */
  passive: flag,
  /** How many rows of scrollback the first snapshot has. Default: all. */
  history: optional(Schema.Int),
  /** The id of the session that the viewer itself runs in. It is refused if that would close a loop. */
  within: optional(Schema.String),
  /** The viewer's `SSH_AUTH_SOCK`, which the daemon's session uses from now on. */
  sshAgent: optional(Schema.String),
})
export type AttachRequest = typeof AttachRequest.Type

/** A log to read. `follow` goes on through later runs, until the session is removed. */
export const LogsRequest = Schema.Struct({
  id,
  follow: flag,
  /** With `follow`: end as soon as the program has ended, and no restart is to come. */
  untilOver: flag,
  /** Only the output between these offsets, such as those of a command. */
  from: optional(Offset),
  to: optional(Offset),
  /** Only the output since this long ago, or since this date. */
  since: optional(Schema.Union([Schema.Date, Time])),
  /** Only about this many bytes at the end of the log are needed. What is older may be given as a gap. */
  lastBytes: optional(Offset),
  /** Only the lines that hold this text are needed, in any case of its letters. Others may be left out, with no gap. */
  containing: optional(Schema.String),
  /** Give each record's place in the output. */
  offsets: flag,
})
export type LogsRequest = typeof LogsRequest.Type

/** With `listed`, events start with a `pty.listed` that nothing can slip past, and repeat it after `pty.missed`. */
export const EventsRequest = Schema.Struct({ listed: flag })
export type EventsRequest = typeof EventsRequest.Type

/** A wait for the first of some conditions. */
export const WaitRequest = Schema.Struct({
  id,
  conditions: Schema.Array(Condition),
  /** Default: 30 seconds, or no limit when the only condition is the exit. */
  timeout: optional(Time),
  /** Match output past this offset (0: the whole run) instead of the output since the last `send` or `keys`. */
  after: optional(Schema.Int),
  /** Also give the output before the match. The wait then fails if the buffer no longer has all of that. */
  before: flag,
  /** A message that asks a person to act. The session needs attention for as long as the wait lasts. */
  handOver: optional(Title),
})
export type WaitRequest = typeof WaitRequest.Type

/** Whose usage to measure. Default: that of every running session. */
export const UsageRequest = Schema.Struct({
  id: optional(id),
  /** Also measure sessions whose program has ended, for what it has left running. */
  ended: flag,
})
export type UsageRequest = typeof UsageRequest.Type
