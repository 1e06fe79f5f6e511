import * as HttpApi from "effect/http-api/HttpApi"
import * as HttpApiEndpoint from "effect/http-api/HttpApiEndpoint"
import * as HttpApiGroup from "effect/http-api/HttpApiGroup"
import * as HttpApiMiddleware from "effect/http-api/HttpApiMiddleware"
import * as HttpApiSchema from "effect/http-api/HttpApiSchema"
import * as HttpApiSecurity from "effect/http-api/HttpApiSecurity"
import * as OpenApi from "effect/http-api/OpenApi"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import * as Struct from "effect/Struct"
import { Size } from "../domain/basics.ts"
import { ExecResult, ShellCommand } from "../domain/command.ts"
import { Info, Workspace } from "../domain/info.ts"
import * as R from "../domain/requests.ts"
import { ScreenState } from "../domain/screen.ts"
import { version } from "../domain/version.ts"
import { Match } from "../domain/wait.ts"
import * as E from "./errors.ts"
import { ServerEvent } from "./events.ts"
import { LogPage, LogQuery } from "./log.ts"
import { metricsContentType } from "./metrics.ts"

/** Checks the origin, the host and the token, and only then reads the body. */
export class Guard extends HttpApiMiddleware.Service<Guard>()("@ptyard/core/http/Guard", {
  security: { bearer: HttpApiSecurity.bearer },
  error: [E.invalid, E.Unauthorized, E.Forbidden, E.BodyTooLarge],
}) {}

/** Says what is wrong with a request that does not fit its schema. */
export class Explain extends HttpApiMiddleware.Service<Explain>()("@ptyard/core/http/Explain", { error: E.invalid }) {}

const { get, post, put, delete: del } = HttpApiEndpoint
const params = R.Target.fields
/** With `pending`, a route also finds a process of a stack that has not run yet. */
const query = { pending: optional(Schema.Boolean) }
const done = Schema.Literal(true)
const lookup = [E.invalid, E.notFound, E.unreachable] as const
const input = [...lookup, E.exited, E.queueFull] as const
const summary = (text: string) => OpenApi.annotations({ summary: text })

/**
 * The fields that HTTP clients may set. A request's other fields are for supervisors and for the daemon's own clients.
 */
const CreateBody = R.CreateRequest.mapFields(Struct.pick(["command", "args", "cwd", "title", "env", "name", "size"]))
const UpdateBody = R.UpdateRequest.mapFields(Struct.pick(["title", "size", "name", "seen"]))

/** The SDK sends no body where it has no fields. */
const orEmpty = <S extends Schema.Top>(body: S) => [body, Schema.Null] as const

const pty = HttpApiGroup.make("pty").add(
  get("list", "/pty", { success: Schema.Array(Info), error: E.unreachable }).annotateMerge(
    summary("List the sessions that have run"),
  ),
  post("create", "/pty", {
    payload: orEmpty(CreateBody),
    success: Info,
    error: [E.invalid, E.cannotSpawn, E.nameTaken, E.unreachable],
  }).annotateMerge(summary("Start a session")),
  get("get", "/pty/:id", { params, query, success: Info, error: lookup }).annotateMerge(summary("Get a session")),
  put("update", "/pty/:id", {
    params,
    query,
    payload: orEmpty(UpdateBody),
    success: Info,
    error: [...lookup, E.exited, E.nameTaken],
  }).annotateMerge(summary("Change a session's title, size or name")),
  del("remove", "/pty/:id", { params, query, success: done, error: lookup }).annotateMerge(
    summary("Stop a session and forget it"),
  ),
  get("connect", "/pty/:id/connect", {
    params,
    query: {
      token: optional(Schema.String),
      auth_token: optional(Schema.String),
      ticket: optional(Schema.String),
      cursor: optional(Schema.String),
      client: optional(Schema.String.check(Schema.isMaxLength(64))),
      replay: R.AttachRequest.fields.replay,
      cols: optional(Size.fields.cols),
      rows: optional(Size.fields.rows),
    },
    success: HttpApiSchema.Empty(101),
    error: [...lookup, E.TooManyStreams],
  }).annotateMerge(summary("Open a WebSocket that carries the output as text, and takes input")),
  post("connectToken", "/pty/:id/connect-token", {
    params,
    success: Schema.Struct({ ticket: Schema.String, expires_in: Schema.Int }),
    error: lookup,
  }).annotateMerge(summary("Get a ticket that opens the session's WebSocket once")),
  get("log", "/pty/:id/log", { params, query: LogQuery.fields, success: LogPage, error: lookup }).annotateMerge(
    summary("Read or search the log's lines"),
  ),
  post("send", "/pty/:id/send", {
    params,
    payload: R.SendRequest.mapFields(Struct.omit(["id"])),
    success: done,
    error: input,
  }).annotateMerge(summary("Type text")),
  post("keys", "/pty/:id/keys", {
    params,
    payload: R.KeysRequest.mapFields(Struct.omit(["id"])),
    success: done,
    error: input,
  }).annotateMerge(summary("Press keys")),
  get("screen", "/pty/:id/screen", {
    params,
    query: Struct.omit(R.ScreenRequest.fields, ["id"]),
    success: ScreenState,
    error: lookup,
  }).annotateMerge(summary("Read the rendered screen")),
  post("wait", "/pty/:id/wait", {
    params,
    payload: R.WaitRequest.mapFields(Struct.omit(["id"])),
    success: Match,
    error: [...lookup, E.waitFailed, E.TooManyStreams],
  }).annotateMerge(summary("Wait for the first of some conditions; times are in milliseconds")),
  post("exec", "/pty/:id/exec", {
    params,
    payload: R.ExecRequest.mapFields(Struct.omit(["id"])),
    success: ExecResult,
    error: [...lookup, E.exited, E.execFailed, E.TooManyStreams],
  }).annotateMerge(summary("Run a command in the session's shell; the timeout is in milliseconds")),
  get("commands", "/pty/:id/commands", { params, success: Schema.Array(ShellCommand), error: lookup }).annotateMerge(
    summary("List what the session's shell has run"),
  ),
  post("stop", "/pty/:id/stop", { params, query, success: Info, error: lookup }).annotateMerge(
    summary("End the program and its process tree"),
  ),
  post("restart", "/pty/:id/restart", {
    params,
    query,
    success: Info,
    error: [...lookup, E.cannotSpawn],
  }).annotateMerge(summary("Run the program again")),
)

const server = HttpApiGroup.make("server").add(
  get("events", "/event", {
    query: R.EventsRequest.fields,
    success: HttpApiSchema.StreamSse({ data: ServerEvent }),
    error: [E.unreachable, E.TooManyStreams],
  }).annotateMerge(summary("Follow events")),
  get("watch", "/watch", {
    query: { token: optional(Schema.String) },
    success: HttpApiSchema.Empty(101),
    error: [E.invalid, E.unreachable, E.TooManyStreams],
  }).annotateMerge(summary("Open a WebSocket that follows every session, with its usage, its host and its workspace")),
  get("workspaces", "/workspace", { success: Schema.Array(Workspace), error: E.unreachable }).annotateMerge(
    summary("List the workspaces that have sessions"),
  ),
  get("metrics", "/metrics", {
    success: Schema.String.pipe(HttpApiSchema.asText({ contentType: metricsContentType })),
    error: E.unreachable,
  }).annotateMerge(summary("Get every session's state, restarts, CPU and memory, for Prometheus")),
  get("openApi", "/openapi.json", { success: Schema.Json }).annotateMerge(summary("This document")),
)

/** The routes and their schemas, from which `HttpApiClient` can derive a client. */
export const Api = HttpApi.make("ptyard")
  .add(pty, server)
  .middleware(Explain)
  .middleware(Guard)
  .annotate(HttpApi.RedactedNames, { query: ["token", "auth_token", "ticket"] })
  .annotateMerge(OpenApi.annotations({ title: "ptyard", version }))

/** The OpenAPI document, which is also served at `/openapi.json`. */
export const openApi = (): OpenApi.OpenAPISpec => OpenApi.fromApi(Api)
