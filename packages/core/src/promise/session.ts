/// <reference lib="esnext.disposable" preserve="true" />
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { answer, type AskOptions } from "../agent/ask.ts"
import type { ClickOptions, ClickTarget } from "../client/click.ts"
import { type Awaitable, conditionOf, type Expected, type ExpectOptions } from "../client/expect.ts"
import { Repl as EffectRepl, type ReplOptions } from "../client/repl.ts"
import type { HandOverOptions, Session as EffectSession, WaitOptions } from "../client/session.ts"
import { backedBy } from "../client/sessions-of.ts"
import type { Size } from "../domain/basics.ts"
import type { ExecResult, ShellCommand } from "../domain/command.ts"
import type { SessionEvent } from "../domain/events.ts"
import type { ExitStatus, Info } from "../domain/info.ts"
import type * as R from "../domain/requests.ts"
import type { ScreenState } from "../domain/screen.ts"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import type { Condition, Match } from "../domain/wait.ts"
import { type Abortable, iterated, promised, withoutSignal } from "./bridge.ts"

/** A program that answers line by line at a prompt. Calls take turns. */
export interface Repl {
  /** Types the text, and gives the answer. Aborting interrupts the REPL. */
  eval(text: string, options?: Pick<ReplOptions, "timeout"> & Abortable): Promise<string>
}

/** One session. Its methods are those of the `Session` of `@ptyard/core`, and fail with the same errors. */
export interface Session extends AsyncDisposable {
  readonly id: string
  info(): Promise<Info>
  /** The port that its stack gave it, or else the only one that it listens on. */
  port(): Promise<number>
  screen(options?: Omit<R.ScreenRequest, "id">): Promise<ScreenState>
  /** Every byte of the current run. It fails with `OutputLost` rather than leave any out, unless told to `skip`. */
  output(options?: Pick<R.OutputRequest, "from" | "skip"> & Abortable): AsyncIterable<Uint8Array>
  /** Its output as plain lines. With `follow`, new ones too, until it ends. */
  lines(options?: Omit<R.LogsRequest, "id"> & Abortable): AsyncIterable<string>
  /** Its events from the start of the loop, until it is removed. */
  events(options?: Abortable): AsyncIterable<SessionEvent>
  write(data: Uint8Array | string): Promise<void>
  send(text: string, options?: Pick<R.SendRequest, "enter" | "paste"> & Abortable): Promise<void>
  /** Types a secret once the program reads without echo. It reaches no log or error. */
  sendSecret(secret: string, options?: Pick<R.SecretRequest, "enter" | "timeout"> & Abortable): Promise<void>
  keys(...keys: ReadonlyArray<string>): Promise<void>
  /** Clicks on a text or a cell, in the mouse mode that the program has asked for. Later waits start from here. */
  click(target: ClickTarget, options?: ClickOptions & Abortable): Promise<void>
  /** Runs a command in the session's shell. Aborting interrupts the command. */
  exec(command: string, options?: Pick<R.ExecRequest, "timeout"> & Abortable): Promise<ExecResult>
  /** Waits until the session's program is at its prompt, and gives a way to take turns at it. */
  repl(options: ReplOptions & Abortable): Promise<Repl>
  commands(): Promise<ReadonlyArray<ShellCommand>>
  /** Prompts the coding agent in the session, and gives its whole reply. */
  ask(prompt: string, options?: AskOptions & Abortable): Promise<string>
  waitFor(
    condition: string | RegExp | (Condition & WaitOptions & Abortable),
    options?: WaitOptions & Abortable,
  ): Promise<Match>
  waitForAny(conditions: ReadonlyArray<Awaitable>, options?: WaitOptions & Abortable): Promise<Match>
  /** Finds the next match after that of the last `expect`, and gives what came between. */
  expect(wanted: Awaitable | ReadonlyArray<Awaitable>, options?: ExpectOptions & Abortable): Promise<Expected>
  /** Asks a person to act in the session, and waits until a condition is met. */
  handOver(message: string, options: HandOverOptions & Abortable): Promise<Match>
  awaitExit(options?: Abortable): Promise<ExitStatus>
  update(changes: Pick<R.UpdateRequest, "name" | "title" | "size">): Promise<Info>
  resize(size: Size): Promise<Info>
  signal(signal: string): Promise<void>
  stop(options?: R.StopOptions): Promise<Info>
  restart(options?: R.RestartOptions): Promise<Info>
  remove(): Promise<void>
  /** Ends a session from `launch`, with all its processes. Any other session goes on. */
  close(): Promise<void>
}

export const wrap = (sessions: SessionsApi, session: EffectSession, close: Effect.Effect<void>): Session => ({
  ...backedBy(sessions),
  id: session.id,
  info: promised(() => session.info),
  port: promised(() => session.port),
  screen: promised((options = {}) => session.screenWith(options)),
  output: iterated((options = {}) => session.outputWith(withoutSignal(options))),
  lines: iterated((options = {}) => session.lines(withoutSignal(options))),
  events: iterated(() => session.events),
  write: promised(session.write),
  send: promised((text, options = {}) => session.send(text, withoutSignal(options))),
  sendSecret: promised((secret, options = {}) => session.send(Redacted.make(secret), withoutSignal(options))),
  keys: promised(session.keys),
  click: promised((target, options = {}) => session.click(target, withoutSignal(options))),
  exec: promised((command, options = {}) => session.exec(command, withoutSignal(options))),
  repl: promised((options) =>
    Effect.map(EffectRepl.make(session, withoutSignal(options)), (repl): Repl => ({
      eval: promised((text, more = {}) => repl.eval(text, withoutSignal(more))),
    })),
  ),
  commands: promised(() => session.commands),
  ask: promised((prompt, options = {}) =>
    answer(session.id, prompt, withoutSignal(options)).pipe(
      Effect.map(({ reply }) => reply),
      Effect.provideService(Sessions, sessions),
    ),
  ),
  waitFor: promised((given, options = {}) => {
    const { signal: _signal, ...condition }: Condition & Abortable = conditionOf(given)
    return session.waitFor(condition, withoutSignal(options))
  }),
  waitForAny: promised((conditions, options = {}) => session.waitForAny(conditions, withoutSignal(options))),
  expect: promised((wanted, options = {}) => session.expect(wanted, withoutSignal(options))),
  handOver: promised((message, options) => session.handOver(message, withoutSignal(options))),
  awaitExit: promised(() => session.awaitExit),
  update: promised(session.update),
  resize: promised(session.resize),
  signal: promised(session.signal),
  stop: promised(session.stop),
  restart: promised(session.restart),
  remove: promised(() => session.remove),
  close: promised(() => close),
  [Symbol.asyncDispose]: promised(() => close),
})
