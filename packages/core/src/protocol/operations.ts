// The one table of operations. The RPC group, the routing to other daemons, what happens when a daemon is lost, and the
// log of slow calls are all derived from it. docs/internals/architecture.md says how to add a row.
import type { Effect } from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Stream } from "effect/Stream"
import { AgentTurn, AgentTurnRequest } from "../domain/agent-turn.ts"
import { Env } from "../domain/basics.ts"
import { EvalResult, ExecResult, ShellCommand } from "../domain/command.ts"
import { SessionEvent } from "../domain/events.ts"
import { ExitStatus, Info, Resumed, Usage, Workspace } from "../domain/info.ts"
import { AttachMessage, LogRecord, OutputChunk } from "../domain/output.ts"
import * as R from "../domain/requests.ts"
import { ScreenState } from "../domain/screen.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { Match } from "../domain/wait.ts"
import * as S from "../supervisor/service.ts"
import type { DaemonApi } from "./daemon-api.ts"
import { ScreenChange } from "./screen-changes.ts"

/** Which sessions an operation is about: the one that its `id` names, all of them, a new one, or none in particular. */
type About = "one" | "all" | "new" | "none"

/**
 * What becomes of a call when its daemon dies and another takes over.
 * - `fail`: it changes something, and nobody can know whether the dead daemon had done that.
 * - `repeat`: it only reads, and is made again as it was.
 * - `resume`: it goes on from where it was, by a function of its own in remote/resume.ts.
 */
type OnLoss = "fail" | "repeat" | "resume"

/** A `short` call is logged as a hang if it runs for long. A `long` one takes as long as its caller likes. */
type Length = "short" | "long"

export interface Operation<Request = unknown, Result = unknown> {
  readonly request: Schema.Codec<Request, unknown>
  readonly result: Schema.Codec<Result, unknown>
  readonly streams: boolean
  readonly about: About
  readonly onLoss: OnLoss
  readonly length: Length
}

/** A row for each of a service's methods. The compiler checks that none is missing, and that each fits its method. */
type Table<Api> = {
  readonly [Name in keyof Api]: Api[Name] extends (request: infer Request) => infer Out
    ? Out extends Effect<infer A, unknown>
      ? Operation<NonNullable<Request>, A> & { readonly streams: false }
      : Out extends Stream<infer A, unknown>
        ? Operation<NonNullable<Request>, A> & { readonly streams: true }
        : never
    : never
}

/** The names of the operations in a table whose rows match. */
export type NamesWhere<Rows, Match> = { [Name in keyof Rows]: Rows[Name] extends Match ? Name : never }[keyof Rows]

const call = <Request, Result, A extends About, L extends OnLoss>(
  request: Schema.Codec<Request, unknown>,
  result: Schema.Codec<Result, unknown>,
  about: A,
  onLoss: L,
  length: Length,
) => ({ request, result, streams: false as const, about, onLoss, length })

/** Opening a stream is short, however long it is then read. */
const stream = <Request, Item, A extends About, L extends OnLoss>(
  request: Schema.Codec<Request, unknown>,
  item: Schema.Codec<Item, unknown>,
  about: A,
  onLoss: L,
) => ({ ...call(request, item, about, onLoss, "short"), streams: true as const })

/** For a request with an untagged union, for which the binary format has no layout. */
const asJson = <Request>(schema: Schema.Codec<Request, unknown>) => Schema.fromJsonString(Schema.toCodecJson(schema))

/** `Sessions` as it crosses the wire. A `link` has a connection of its own, and a `view` sends only what has changed. */
export interface WireSessions extends Omit<SessionsApi, "clock" | "isRemoteHost" | "link" | "view"> {
  readonly view: (request: R.ViewRequest) => Stream<ScreenChange, LookupError>
}

/** Results with this schema, or with `Info`, get their host's name when several hosts are joined. */
export const Infos = Schema.Array(Info)

export const sessionOperations = {
  create: call(R.CreateRequest, Info, "new", "fail", "short"),
  list: call(R.ListRequest, Infos, "all", "repeat", "short"),
  get: call(R.Target, Info, "one", "repeat", "short"),
  find: call(R.FindRequest, Infos, "none", "repeat", "short"),
  workspaces: call(Schema.Struct({}), Schema.Array(Workspace), "none", "repeat", "short"),
  stackEnv: call(R.Target, Env, "one", "repeat", "short"),
  update: call(R.UpdateRequest, Info, "one", "fail", "short"),
  resize: call(R.ResizeRequest, Info, "one", "fail", "short"),
  write: call(R.WriteRequest, Schema.Void, "one", "fail", "short"),
  send: call(R.SendRequest, Schema.Void, "one", "fail", "short"),
  sendSecret: call(R.SecretRequest, Schema.Void, "one", "fail", "long"),
  keys: call(R.KeysRequest, Schema.Void, "one", "fail", "short"),
  signal: call(R.SignalRequest, Schema.Void, "one", "fail", "short"),
  stop: call(R.StopRequest, Info, "one", "fail", "short"),
  restart: call(R.RestartRequest, Info, "one", "fail", "short"),
  restartStack: call(R.RestartStackRequest, Infos, "one", "fail", "long"),
  remove: call(R.StopRequest, Schema.Void, "one", "fail", "short"),
  awaitExit: call(R.Target, ExitStatus, "one", "resume", "long"),
  wait: call(asJson(R.WaitRequest), Match, "one", "resume", "long"),
  exec: call(R.ExecRequest, ExecResult, "one", "fail", "long"),
  eval: call(asJson(R.EvalRequest), EvalResult, "one", "fail", "long"),
  commands: call(R.Target, Schema.Array(ShellCommand), "one", "repeat", "short"),
  agentTurn: call(AgentTurnRequest, AgentTurn, "one", "repeat", "short"),
  screen: call(R.ScreenRequest, ScreenState, "one", "repeat", "short"),
  usage: call(R.UsageRequest, Schema.Array(Usage), "all", "repeat", "short"),
  view: stream(R.ViewRequest, ScreenChange, "one", "repeat"),
  output: stream(R.OutputRequest, OutputChunk, "one", "resume"),
  attach: stream(R.AttachRequest, AttachMessage, "one", "resume"),
  logs: stream(R.LogsRequest, LogRecord, "one", "resume"),
  lock: stream(R.Target, Info, "one", "fail"),
  events: stream(R.EventsRequest, SessionEvent, "all", "resume"),
} satisfies Table<WireSessions>

export const supervisorOperations = {
  up: call(asJson(S.UpRequest), S.UpResult, "new", "fail", "short"),
  down: call(S.DownRequest, Infos, "none", "fail", "short"),
  awaitReady: call(S.AwaitReadyRequest, Schema.Void, "none", "resume", "long"),
  awaitEnd: call(S.StackTarget, S.StackEnd, "none", "repeat", "long"),
  start: call(S.StartRequest, Info, "new", "fail", "short"),
  nextQuestion: call(S.QuestionRequest, Schema.NullOr(S.Question), "none", "repeat", "long"),
} satisfies Table<S.ProcessSupervisorApi>

export const daemonOperations = {
  resume: call(Schema.Struct({}), Schema.Array(Resumed), "none", "fail", "short"),
  claim: call(Schema.Struct({ ids: Schema.Array(Schema.String) }), Schema.Void, "none", "fail", "short"),
} satisfies Table<DaemonApi>

export const operations: Readonly<Record<string, Operation>> = {
  ...sessionOperations,
  ...supervisorOperations,
  ...daemonOperations,
}

/** A service's method, as code that is derived from the table sees it. */
export type AnyMethod = (request: never) => Effect<unknown, unknown> | Stream<unknown, unknown>

/** Builds a service from its table. The cast is sound as long as `makeMethod` keeps each row's request and result. */
export const fromTable = <Api>(
  table: Readonly<Record<keyof Api, Operation>>,
  makeMethod: (name: keyof Api & string, operation: Operation) => AnyMethod,
): Api =>
  Object.fromEntries(
    Object.entries<Operation>(table).map(([name, operation]) => [
      name,
      makeMethod(name as keyof Api & string, operation),
    ]),
  ) as Api
