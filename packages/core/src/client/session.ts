import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Size } from "../domain/basics.ts"
import type { ExecResult, ShellCommand } from "../domain/command.ts"
import type { CannotSpawn, NameTaken, SessionExited, WaitFailed } from "../domain/errors.ts"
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
import { plainLines } from "./log-lines.ts"

/** The limits of a wait. */
export interface WaitOptions {
  /** Default: 30 seconds, or no limit for the exit. */
  readonly timeout?: Duration.Input | undefined
  /** Match output past this offset, such as an earlier match's, instead of the output since the last input. */
  readonly after?: number | undefined
}

/** One session: the methods of `Sessions`, with its id filled in. */
export interface Session {
  readonly id: string
  readonly info: Effect.Effect<Info, LookupError>
  readonly screen: Effect.Effect<ScreenState, LookupError>
  /** The screen with its scrollback, or with its cells. */
  readonly screenWith: (options: Omit<R.ScreenRequest, "id">) => Effect.Effect<ScreenState, LookupError>
  /** Every byte of the current run that the buffer still has, and the rest as it comes. */
  readonly output: Stream.Stream<Uint8Array, LookupError>
  readonly attach: (options?: Omit<R.AttachRequest, "id">) => Stream.Stream<AttachMessage, LookupError>
  /** This session's events from now on, until it is removed. */
  readonly events: Stream.Stream<SessionEvent, LookupError>
  readonly write: (data: Uint8Array | string) => Effect.Effect<void, InputError>
  readonly send: (text: string, options?: Pick<R.SendRequest, "enter" | "paste">) => Effect.Effect<void, InputError>
  readonly keys: (...keys: ReadonlyArray<string>) => Effect.Effect<void, InputError>
  /** Runs a command in the session's shell, and gives its output and exit code. */
  readonly exec: (command: string, options?: Pick<R.ExecRequest, "timeout">) => Effect.Effect<ExecResult, ExecError>
  /** What its shell has run, for people too. */
  readonly commands: Effect.Effect<ReadonlyArray<ShellCommand>, LookupError>
  /** Its output as plain lines: over all runs, or of a stretch such as a command's. */
  readonly lines: (options?: Omit<R.LogsRequest, "id">) => Stream.Stream<string, LookupError>
  readonly waitFor: (
    condition: Condition & WaitOptions,
    options?: WaitOptions,
  ) => Effect.Effect<Match, LookupError | WaitFailed>
  /** Waits for the first of several conditions. The match's `index` says which. */
  readonly waitForAny: (
    conditions: ReadonlyArray<Condition>,
    options?: WaitOptions,
  ) => Effect.Effect<Match, LookupError | WaitFailed>
  readonly awaitExit: Effect.Effect<ExitStatus, LookupError>
  readonly update: (
    changes: Pick<R.UpdateRequest, "name" | "title" | "size">,
  ) => Effect.Effect<Info, LookupError | NameTaken | SessionExited>
  readonly resize: (size: Size) => Effect.Effect<Info, LookupError | SessionExited>
  readonly signal: (signal: string) => Effect.Effect<void, LookupError | SessionExited>
  readonly stop: (options?: R.StopOptions) => Effect.Effect<Info, LookupError>
  readonly restart: (options?: R.StopOptions) => Effect.Effect<Info, LookupError | CannotSpawn>
  readonly remove: Effect.Effect<void, LookupError>
}

const concerns = (id: string, { type, properties }: SessionEvent) =>
  type === "pty.missed" || ("info" in properties ? properties.info.id : "id" in properties && properties.id) === id

const handle = (sessions: SessionsApi, id: string): Session => ({
  id,
  info: sessions.get({ id }),
  screen: sessions.screen({ id }),
  screenWith: (options) => sessions.screen({ ...options, id }),
  output: Stream.map(sessions.output({ id }), (chunk) => chunk.data),
  attach: (options) => sessions.attach({ ...options, id }),
  events: sessions.events().pipe(
    Stream.filter((event) => concerns(id, event)),
    Stream.takeUntil((event) => event.type === "pty.deleted"),
  ),
  write: (data) => sessions.write({ id, data }),
  send: (text, options) => sessions.send({ ...options, id, text }),
  keys: (...keys) => sessions.keys({ id, keys }),
  exec: (command, options) => sessions.exec({ ...options, id, command }),
  commands: sessions.commands({ id }),
  lines: (options) => plainLines(sessions.logs({ ...options, id })),
  waitFor: ({ timeout, after, ...condition }, options) =>
    sessions.wait({ timeout, after, ...options, id, conditions: [condition] }),
  waitForAny: (conditions, options) => sessions.wait({ ...options, id, conditions }),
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

  /** An existing session, by id or name. It is not removed when the program ends. */
  get: (id: string): Effect.Effect<Session, LookupError, Sessions> =>
    Sessions.use((sessions) => Effect.map(sessions.get({ id }), (info) => handle(sessions, info.id))),
}
