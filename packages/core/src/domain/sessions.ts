import type { Clock } from "effect/Clock"
import * as Context from "effect/Context"
import type { Effect } from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Stream } from "effect/Stream"
import type { AgentTurn, AgentTurnRequest } from "./agent-turn.ts"
import type { Env, Size } from "./basics.ts"
import type { EvalResult, ExecResult, ShellCommand } from "./command.ts"
import type * as E from "./errors.ts"
import type { SessionEvent } from "./events.ts"
import type { ExitStatus, Info, Usage, Workspace } from "./info.ts"
import type { AttachMessage, LogRecord, OutputChunk } from "./output.ts"
import type * as R from "./requests.ts"
import type { ScreenState } from "./screen.ts"
import type { Match } from "./wait.ts"

/** How any request about one session can fail. */
export type LookupError = E.SessionNotFound | E.InvalidRequest | E.Unreachable
/** How typing into a session can fail. */
export type InputError = LookupError | E.SessionExited | E.InputQueueFull
/** How running a command can fail. An exit code other than 0 is no failure. */
export type ExecError = LookupError | E.SessionExited | E.ExecFailed
/** How making a session can fail. */
export type CreateError = E.CannotSpawn | E.NameTaken | E.InvalidRequest | E.Unreachable

/** Keys that are numbered, so that they can be sent again until they are acknowledged. */
export interface NumberedKeys {
  readonly data: Uint8Array
  readonly run: number
  readonly origin: R.InputOrigin
}

/** Hands keys on. `done` is called once they would survive a crash of the daemon, or with the reason why not. */
export type WriteKeys = (keys: NumberedKeys, done: (error?: InputError) => void) => void

/** An attached terminal's two-way link to a session. The last to type or resize decides the session's size. */
export interface TerminalLink {
  /** Types into the run that `watch` last showed, exactly once. False asks the caller to await `settled` before more. */
  type(data: Uint8Array): boolean
  /** For a relay, whose keys have been numbered by the link at its far end. */
  readonly write: WriteKeys
  resize(size: Size): void
  /**
   * Gives `show` the messages of `attach`. Where it gives an effect back, that is awaited before it gets more. `onLost`
   * is given words for the person whose keys could not be typed.
   */
  watch(
    show: (message: AttachMessage) => Effect<void> | void,
    onLost?: (message: string) => void,
  ): Effect<void, LookupError>
  /** Waits until all that was typed has been acknowledged, or given up. */
  readonly settled: Effect<void>
  /** Whether some keys are still neither acknowledged nor given up. */
  isTyping(): boolean
}

/** The operations of the `Sessions` service. */
export interface SessionsApi {
  /** The clock that the programs run on, and that times every call. Without one, it is the caller's. */
  readonly clock?: Clock | undefined
  /** The sessions are on other machines, of which this process's folders say nothing. */
  readonly isRemoteHost?: boolean | undefined
  /** Starts a program in a new session, which lives until it is removed. */
  readonly create: (request?: R.CreateRequest) => Effect<Info, CreateError>
  /** The sessions, oldest first; with `all`, after the archived ones. */
  readonly list: (request?: R.ListRequest) => Effect<ReadonlyArray<Info>, E.Unreachable>
  readonly get: (request: R.Target) => Effect<Info, LookupError>
  /** The sessions that a name means to its caller: one, the replicas of a process, or all of a stack. */
  readonly find: (request: R.FindRequest) => Effect<ReadonlyArray<Info>, LookupError>
  /** The workspaces that have sessions, in the order of their oldest. */
  readonly workspaces: (request?: Readonly<Record<string, never>>) => Effect<ReadonlyArray<Workspace>, E.Unreachable>
  /** The variables of the running stack that a session is in: the stack's own, and each port as `NAME_PORT`. */
  readonly stackEnv: (request: R.Target) => Effect<Env, LookupError>
  readonly update: (request: R.UpdateRequest) => Effect<Info, LookupError | E.NameTaken | E.SessionExited>
  readonly resize: (request: R.ResizeRequest) => Effect<Info, LookupError | E.SessionExited>
  /** Types bytes as a person would. Unlike `send` and `keys`, it does not move the point that waits start from. */
  readonly write: (request: R.WriteRequest) => Effect<void, InputError>
  readonly send: (request: R.SendRequest) => Effect<void, InputError>
  /** Waits until the program has turned the terminal's echo off, and then types a secret. */
  readonly sendSecret: (request: R.SecretRequest) => Effect<void, InputError | E.WaitFailed>
  readonly keys: (request: R.KeysRequest) => Effect<void, InputError>
  readonly signal: (request: R.SignalRequest) => Effect<void, LookupError | E.SessionExited>
  /** Ends the run and its whole process tree, and returns when they are gone or named in `survivors`. A run may have ended already. */
  readonly stop: (request: R.StopRequest) => Effect<Info, LookupError>
  /** Stops the run, if there is one, and begins the next. */
  readonly restart: (request: R.RestartRequest) => Effect<Info, LookupError | E.CannotSpawn>
  /** Restarts processes of a stack in the order of their dependencies, waits until they are ready, and gives them. */
  readonly restartStack: (
    request: R.RestartStackRequest,
  ) => Effect<ReadonlyArray<Info>, LookupError | E.CannotSpawn | E.WaitFailed>
  /** Stops the session, closes its readers, and forgets it and its logs. */
  readonly remove: (request: R.StopRequest) => Effect<void, LookupError>
  /** Waits for the end of the current run; of the first run, if there has been none. */
  readonly awaitExit: (request: R.Target) => Effect<ExitStatus, LookupError>
  readonly wait: (request: R.WaitRequest) => Effect<Match, LookupError | E.WaitFailed>
  /** Runs a command in the session's shell. Calls take turns, and one that is interrupted interrupts its command. */
  readonly exec: (request: R.ExecRequest) => Effect<ExecResult, ExecError>
  /** Gives text to the session's REPL, and reads its answer. Calls take turns, and one that is interrupted presses Ctrl-C. */
  readonly eval: (request: R.EvalRequest) => Effect<EvalResult, ExecError>
  /** The last 1,000 commands that the session's shells have run, oldest first. */
  readonly commands: (request: R.Target) => Effect<ReadonlyArray<ShellCommand>, LookupError>
  /** Reads a turn of the session's coding agent from the agent's own record. `Agent.ask` is built on it. */
  readonly agentTurn: (request: AgentTurnRequest) => Effect<AgentTurn, LookupError>
  readonly screen: (request: R.ScreenRequest) => Effect<ScreenState, LookupError>
  /** The screen now and after each change, until the session is removed. A slow reader skips screens. */
  readonly view: (request: R.ViewRequest) => Stream<ScreenState, LookupError>
  /** Every byte, to the end of the current run. A slow reader holds the program back. */
  readonly output: (request: R.OutputRequest) => Stream<OutputChunk, LookupError | E.OutputLost>
  /** A viewer's stream, until the session is removed or ends with no restart to come. It never slows anyone. */
  readonly attach: (request: R.AttachRequest) => Stream<AttachMessage, LookupError>
  /** `attach` and `write` in one, with less delay for each key. A service that has nothing quicker leaves it out. */
  readonly link?: (request: R.AttachRequest) => Effect<TerminalLink, LookupError, Scope>
  /** The session's history over all runs: from its log on disk, or from the buffer if it has none. */
  readonly logs: (request: R.LogsRequest) => Stream<LogRecord, LookupError>
  /**
   * Takes turns with other callers. It gives one item when the turn has come, and keeps the turn until the stream is
   * closed or its client is gone. It keeps nobody from typing.
   */
  readonly lock: (request: R.Target) => Stream<Info, LookupError>
  readonly events: (request?: R.EventsRequest) => Stream<SessionEvent, E.Unreachable>
  /** What each running session's process tree uses now. With an `id` (not a name), only that one, if it runs. */
  readonly usage: (request?: R.UsageRequest) => Effect<ReadonlyArray<Usage>, E.Unreachable>
}

/** Terminal sessions, in this process (`LocalSessions`) or in a daemon (`RemoteSessions`). */
export class Sessions extends Context.Service<Sessions, SessionsApi>()("@ptyard/core/Sessions") {}
