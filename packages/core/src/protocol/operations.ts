import type { Effect } from "effect/Effect"
import * as Rpc from "effect/rpc/Rpc"
import * as RpcGroup from "effect/rpc/RpcGroup"
import * as Schema from "effect/Schema"
import type { Stream } from "effect/Stream"
import { ExecResult, ShellCommand } from "../domain/command.ts"
import { SessionError } from "../domain/errors.ts"
import { SessionEvent } from "../domain/events.ts"
import { ExitStatus, Info, Resumed, Usage } from "../domain/info.ts"
import { AttachMessage, LogRecord, OutputChunk } from "../domain/output.ts"
import * as R from "../domain/requests.ts"
import { ScreenState } from "../domain/screen.ts"
import type { LookupError, SessionsApi } from "../domain/sessions.ts"
import { Match } from "../domain/wait.ts"
import * as S from "../supervisor/service.ts"
import type { DaemonApi } from "./daemon-api.ts"
import { ScreenChange } from "./screen-changes.ts"

type AnySchema = Schema.Codec<unknown, unknown>

export interface Method<Request = unknown, Result = unknown> {
  readonly request: Schema.Codec<Request, unknown>
  readonly result: Schema.Codec<Result, unknown>
  readonly stream?: true
}

/** A service's methods with their schemas. The compiler checks that none is missing and each fits. */
type Table<Api> = {
  readonly [Name in keyof Api]: Api[Name] extends (request: infer Request) => infer Out
    ? Method<
        NonNullable<Request>,
        Out extends Effect<infer A, unknown> ? A : Out extends Stream<infer A, unknown> ? A : never
      >
    : never
}

const Nothing = Schema.Struct({})

/** For a request with an untagged union, for which the binary format has no layout. */
const asJson = <Request>(schema: Schema.Codec<Request, unknown>) => Schema.fromJsonString(Schema.toCodecJson(schema))

/** `Sessions` as it crosses the wire. */
export interface WireSessions extends Omit<SessionsApi, "link" | "view"> {
  readonly view: (request: R.ViewRequest) => Stream<ScreenChange, LookupError>
}

export const sessionMethods: Table<WireSessions> = {
  create: { request: R.CreateRequest, result: Info },
  list: { request: R.ListRequest, result: Schema.Array(Info) },
  get: { request: R.Target, result: Info },
  update: { request: R.UpdateRequest, result: Info },
  resize: { request: R.ResizeRequest, result: Info },
  write: { request: R.WriteRequest, result: Schema.Void },
  send: { request: R.SendRequest, result: Schema.Void },
  keys: { request: R.KeysRequest, result: Schema.Void },
  signal: { request: R.SignalRequest, result: Schema.Void },
  stop: { request: R.StopRequest, result: Info },
  restart: { request: R.RestartRequest, result: Info },
  remove: { request: R.StopRequest, result: Schema.Void },
  awaitExit: { request: R.Target, result: ExitStatus },
  wait: { request: asJson(R.WaitRequest), result: Match },
  exec: { request: R.ExecRequest, result: ExecResult },
  commands: { request: R.Target, result: Schema.Array(ShellCommand) },
  screen: { request: R.ScreenRequest, result: ScreenState },
  view: { request: R.ViewRequest, result: ScreenChange, stream: true },
  output: { request: R.OutputRequest, result: OutputChunk, stream: true },
  attach: { request: R.AttachRequest, result: AttachMessage, stream: true },
  logs: { request: R.LogsRequest, result: LogRecord, stream: true },
  lock: { request: R.Target, result: Info, stream: true },
  events: { request: R.EventsRequest, result: SessionEvent, stream: true },
  usage: { request: R.UsageRequest, result: Schema.Array(Usage) },
}

export const supervisorMethods: Table<S.ProcessSupervisorApi> = {
  up: { request: asJson(S.UpRequest), result: S.UpResult },
  down: { request: S.DownRequest, result: Schema.Array(Info) },
  awaitReady: { request: S.AwaitReadyRequest, result: Schema.Void },
  awaitEnd: { request: S.StackTarget, result: S.StackEnd },
  start: { request: S.StartRequest, result: Info },
}

export const daemonMethods: Table<DaemonApi> = {
  resume: { request: Nothing, result: Schema.Array(Resumed) },
  claim: { request: Schema.Struct({ ids: Schema.Array(Schema.String) }), result: Schema.Void },
}

export const methods: Readonly<Record<string, Method>> = { ...sessionMethods, ...supervisorMethods, ...daemonMethods }

const error = Schema.Union([SessionError, S.SupervisorError])

/**
 * Every method as an RPC of its name. An item of a stream is a whole batch: each is acknowledged before the next
 * is sent, so over a slow link the size of a batch decides the throughput.
 */
export const Api = RpcGroup.make(
  ...Object.entries(methods).map(([name, { request, result, stream }]) => {
    const success: AnySchema = stream ? Schema.Array(result) : result
    return Rpc.make(name, { payload: request, success, error, stream: stream === true })
  }),
)

/** The largest message that a daemon takes. It closes the connection of a client that sends more. */
export const maxRequestBytes = 16 * 1024 * 1024
