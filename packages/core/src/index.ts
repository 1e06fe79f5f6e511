export { Inheritance } from "./domain/basics.ts"
export { EvalResult, ExecResult, ShellCommand } from "./domain/command.ts"
export * from "./domain/errors.ts"
export { SessionEvent } from "./domain/events.ts"
export { Hosts, type HostStatus } from "./domain/hosts.ts"
export {
  Activity,
  ActivityState,
  Attention,
  EndedBy,
  ExitStatus,
  Info,
  isOver,
  ProcessState,
  StackSource,
  Usage,
  Workspace,
} from "./domain/info.ts"
export { AttachMessage, LogRecord, OutputChunk } from "./domain/output.ts"
export type * from "./domain/requests.ts"
export * from "./domain/sessions.ts"
export { Condition, Match } from "./domain/wait.ts"
export type { Cell, Color, Cursor, Link, Modes, ScreenState, Size, TerminalColors } from "./terminal/types.ts"
export { ProcessSupervisor, StackConflict, StackNotFound, StackNotReady, StackReader } from "./supervisor/service.ts"
export type {
  AwaitReadyRequest,
  DownRequest,
  ProcessSupervisorApi,
  StackEnd,
  StackLookupError,
  StackTarget,
  StartRequest,
  SupervisorError,
  UpRequest,
  UpResult,
} from "./supervisor/service.ts"
export type {
  Backoff,
  Health,
  Hooks,
  Need,
  Problems,
  ProcessSpec,
  Readiness,
  Restart,
  StackSpec,
  Timetable,
} from "./supervisor/spec.ts"
export { RestartPolicy } from "./supervisor/spec.ts"
export type { ClickOptions, ClickTarget } from "./client/click.ts"
/** Supervised processes as scoped resources and layers. */
export * as Process from "./supervisor/process/index.ts"
export { ProcessNotReady } from "./supervisor/process/not-ready.ts"
export type { Awaitable, Expected, ExpectOptions } from "./client/expect.ts"
export type { RunError, RunRequest, RunResult } from "./client/run.ts"
export { type HandOverOptions, Session, type WaitOptions } from "./client/session.ts"
export { Repl, type ReplOptions } from "./client/repl.ts"
/** Runs Effect's `ChildProcess` commands in sessions. */
export * as PtySpawner from "./spawner/layer.ts"
/** The projects that sessions belong to. */
export * as Workspaces from "./workspace/index.ts"
/** Renders terminal output from anywhere, and draws screens. */
export * as Screen from "./screen.ts"
/** Writes, reads and plays asciicast recordings. */
export * as Recording from "./recording/index.ts"
/** Runs a program, or follows a session, until it goes quiet, and gives its output as frames. */
export * as Capture from "./capture/capture.ts"
/** Reads the screens of coding agents, and prompts them. */
export * as Agent from "./agent/index.ts"
