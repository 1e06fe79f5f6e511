import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { Scope } from "effect/Scope"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import type { Env, Size } from "../domain/basics.ts"
import type { ExecResult, ShellCommand } from "../domain/command.ts"
import type { CannotSpawn, NameTaken, OutputLost, SessionExited, WaitFailed } from "../domain/errors.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { ExitStatus, Info } from "../domain/info.ts"
import type { AttachMessage } from "../domain/output.ts"
import type * as R from "../domain/requests.ts"
import type { ScreenState } from "../domain/screen.ts"
import {
  type CreateError,
  type ExecError,
  type InputError,
  type LookupError,
  Sessions,
  type SessionsApi,
} from "../domain/sessions.ts"
import type { Condition, Match } from "../domain/wait.ts"
import { withSessionsClock } from "../runtime/sessions-clock.ts"
import { traced } from "../runtime/traced.ts"
import { type Awaitable, conditionOf, conditionsOf, type Expected, type ExpectOptions, makeExpect } from "./expect.ts"
import { click, type ClickOptions, type ClickTarget } from "./click.ts"
import { ifAbsent } from "./if-absent.ts"
import { plainLines } from "./log-lines.ts"
import { portOf } from "./port.ts"
import { type RunError, runJob, type RunRequest, type RunResult } from "./run.ts"
import { backedBy } from "./sessions-of.ts"

/** The limits of a wait. */
export interface WaitOptions {
  /** Default: 30 seconds, or no limit for the exit. */
  readonly timeout?: Duration.Input | undefined
  /** Match output past this offset, such as an earlier match's, instead of the output since the last input. */
  readonly after?: number | undefined
}

/** When a step that a person does is over. */
export interface HandOverOptions extends WaitOptions {
  readonly until: Awaitable | ReadonlyArray<Awaitable>
}

/** One session: the methods of `Sessions`, with its id filled in. */
export interface Session {
  readonly id: string
  readonly info: Effect.Effect<Info, LookupError>
  /** The port that its stack gave it, or else the only one that it listens on. */
  readonly port: Effect.Effect<number, LookupError | SessionExited | WaitFailed>
  /** The variables of its running stack: the stack's own, and each port as `NAME_PORT`. */
  readonly stackEnv: Effect.Effect<Env, LookupError>
  readonly screen: Effect.Effect<ScreenState, LookupError>
  /** The screen with its scrollback, or with its cells. */
  readonly screenWith: (options: Omit<R.ScreenRequest, "id">) => Effect.Effect<ScreenState, LookupError>
  /** Every byte of the current run. It fails with `OutputLost` rather than leave any out. */
  readonly output: Stream.Stream<Uint8Array, LookupError | OutputLost>
  /** The output from an offset on, or with `skip` from the oldest byte that is still in the buffer. */
  readonly outputWith: (
    options: Pick<R.OutputRequest, "from" | "skip">,
  ) => Stream.Stream<Uint8Array, LookupError | OutputLost>
  readonly attach: (options?: Omit<R.AttachRequest, "id">) => Stream.Stream<AttachMessage, LookupError>
  /** This session's events from now on, until it is removed. */
  readonly events: Stream.Stream<SessionEvent, LookupError>
  readonly write: (data: Uint8Array | string) => Effect.Effect<void, InputError>
  /** Types all that a stream has, as fast as the program reads it. */
  readonly input: Sink.Sink<void, Uint8Array | string, never, InputError>
  /** Types text. A `Redacted` one is typed only once the program reads without echo, and the call waits for that. */
  readonly send: {
    (text: string, options?: Pick<R.SendRequest, "enter" | "paste">): Effect.Effect<void, InputError>
    (
      secret: Redacted.Redacted<string>,
      options?: Pick<R.SecretRequest, "enter" | "timeout">,
    ): Effect.Effect<void, InputError | WaitFailed>
  }
  readonly keys: (...keys: ReadonlyArray<string>) => Effect.Effect<void, InputError>
  /** Clicks on a text or a cell, in the mouse mode that the program has asked for. Later waits start from here. */
  readonly click: (target: ClickTarget, options?: ClickOptions) => Effect.Effect<void, InputError | WaitFailed>
  /** Runs a command in the session's shell, and gives its output and exit code. */
  readonly exec: (command: string, options?: Pick<R.ExecRequest, "timeout">) => Effect.Effect<ExecResult, ExecError>
  /** Gives text to the session's REPL, and gives its answer. `Repl.make` remembers the options for you. */
  readonly eval: (
    text: string | undefined,
    options: Omit<R.EvalRequest, "id" | "text">,
  ) => Effect.Effect<string, ExecError>
  /** What its shell has run, for people too. */
  readonly commands: Effect.Effect<ReadonlyArray<ShellCommand>, LookupError>
  /** Its output as plain lines, over all runs or between two offsets. With `follow`, until the program has ended for good. */
  readonly lines: (options?: Omit<R.LogsRequest, "id">) => Stream.Stream<string, LookupError>
  /** Waits for something since the last input. It consumes nothing, so the same wait finds the same text again. */
  readonly waitFor: (
    condition: string | RegExp | (Condition & WaitOptions),
    options?: WaitOptions,
  ) => Effect.Effect<Match, LookupError | WaitFailed>
  /** Waits for the first of several conditions. The match's `index` says which. */
  readonly waitForAny: (
    conditions: ReadonlyArray<Awaitable>,
    options?: WaitOptions,
  ) => Effect.Effect<Match, LookupError | WaitFailed>
  /** Finds the next match after that of the last `expect`, and gives what came between. Typing does not move that point. */
  readonly expect: (
    wanted: Awaitable | ReadonlyArray<Awaitable>,
    options?: ExpectOptions,
  ) => Effect.Effect<Expected, LookupError | WaitFailed>
  /** Asks a person to act in the session, which needs attention until a condition is met. There is no default timeout. */
  readonly handOver: (message: string, options: HandOverOptions) => Effect.Effect<Match, LookupError | WaitFailed>
  readonly awaitExit: Effect.Effect<ExitStatus, LookupError>
  readonly update: (
    changes: Pick<R.UpdateRequest, "name" | "title" | "size">,
  ) => Effect.Effect<Info, LookupError | NameTaken | SessionExited>
  readonly resize: (size: Size) => Effect.Effect<Info, LookupError | SessionExited>
  readonly signal: (signal: string) => Effect.Effect<void, LookupError | SessionExited>
  readonly stop: (options?: R.StopOptions) => Effect.Effect<Info, LookupError>
  readonly restart: (options?: R.RestartOptions) => Effect.Effect<Info, LookupError | CannotSpawn>
  readonly remove: Effect.Effect<void, LookupError>
}

const concerns = (id: string, { type, properties }: SessionEvent) =>
  type === "pty.missed" || ("info" in properties ? properties.info.id : "id" in properties && properties.id) === id

/** Input goes in pieces of this size, each when the session's queue has room for it. */
const pieceBytes = 256 * 1024

function* piecesOf(data: Uint8Array | string) {
  const bytes = typeof data === "string" ? Buffer.from(data) : data
  for (let at = 0; at < bytes.length; at += pieceBytes) yield bytes.subarray(at, at + pieceBytes)
}

const handle = (sessions: SessionsApi, id: string): Session => ({
  ...backedBy(sessions),
  id,
  info: sessions.get({ id }),
  port: portOf(sessions, id),
  stackEnv: sessions.stackEnv({ id }),
  screen: sessions.screen({ id }),
  screenWith: (options) => sessions.screen({ ...options, id }),
  output: Stream.map(sessions.output({ id }), (chunk) => chunk.data),
  outputWith: (options) => Stream.map(sessions.output({ ...options, id }), (chunk) => chunk.data),
  attach: (options) => sessions.attach({ ...options, id }),
  events: sessions.events().pipe(
    Stream.filter((event) => concerns(id, event)),
    Stream.takeUntil((event) => event.type === "pty.deleted"),
  ),
  write: (data) => sessions.write({ id, data }),
  input: Sink.forEach((data: Uint8Array | string) =>
    Effect.forEach(piecesOf(data), (piece) => sessions.write({ id, data: piece, wait: true }), { discard: true }),
  ),
  send: ((text: string | Redacted.Redacted<string>, options?: object) =>
    Redacted.isRedacted(text)
      ? sessions.sendSecret({ ...options, id, secret: text })
      : sessions.send({ ...options, id, text })) as Session["send"],
  keys: (...keys) => sessions.keys({ id, keys }),
  click: (target, options) =>
    Effect.provideService(withSessionsClock(click(sessions, id, target, options)), Sessions, sessions),
  exec: (command, options) => sessions.exec({ ...options, id, command }),
  eval: (text, options) => Effect.map(sessions.eval({ ...options, id, text }), ({ output }) => output),
  commands: sessions.commands({ id }),
  lines: (options) => plainLines(sessions.logs({ untilOver: true, ...options, id })),
  waitFor: (given, options) => {
    const { timeout, after, ...condition }: Condition & WaitOptions = conditionOf(given)
    return sessions.wait({ timeout, after, ...options, id, conditions: [condition] })
  },
  waitForAny: (conditions, options) => sessions.wait({ ...options, id, conditions: conditionsOf(conditions) }),
  expect: makeExpect(sessions, id),
  handOver: (message, { until, timeout = Infinity, ...options }) =>
    sessions.wait({ ...options, id, conditions: conditionsOf(until), timeout, handOver: message }),
  awaitExit: sessions.awaitExit({ id }),
  update: (changes) => sessions.update({ ...changes, id }),
  resize: (size) => sessions.resize({ id, size }),
  signal: (signal) => sessions.signal({ id, signal }),
  stop: (options) => sessions.stop({ ...options, id }),
  restart: (options) => sessions.restart({ ...options, id }),
  remove: sessions.remove({ id }),
})

/** Ways to get a `Session`. */
export const Session = {
  /** Starts a program. When the scope closes, the session is removed and its whole process tree is ended. */
  spawn: (request: R.CreateRequest = {}): Effect.Effect<Session, CreateError, Sessions | Scope> =>
    Sessions.use((sessions) =>
      Effect.acquireRelease(
        Effect.map(sessions.create({ ...request, owned: true }), ({ id }) => handle(sessions, id)),
        // If it is gone already, or the daemon is, there is nothing left to do.
        (session) => Effect.ignore(session.remove),
      ),
    ),

  /** The running session of this name in its workspace, which is started if there is none. It outlives the caller. */
  ensure: (request: R.CreateRequest & { readonly name: string }): Effect.Effect<Session, CreateError, Sessions> =>
    Sessions.use((sessions) =>
      Effect.map(ifAbsent(sessions, sessions.create(request)), ({ id }) => handle(sessions, id)),
    ).pipe(withSessionsClock),

  /** Runs a program to its exit, and gives all its output. Whatever it leaves running is then ended. */
  run: (request: RunRequest): Effect.Effect<RunResult, RunError, Sessions> => tracedRun(request),

  /** An existing session, by id or name. It is not removed when the program ends. */
  get: (id: string): Effect.Effect<Session, LookupError, Sessions> =>
    Sessions.use((sessions) => Effect.map(sessions.get({ id }), (info) => handle(sessions, info.id))),
}

const tracedRun = traced("Session.run", (request: RunRequest) =>
  withSessionsClock(Effect.scoped(runJob(request, Session.spawn))),
)
