import { Clock } from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { AgentTurnRequest } from "../domain/agent-turn.ts"
import { InvalidRequest, type SessionNotFound } from "../domain/errors.ts"
import * as R from "../domain/requests.ts"
import { Sessions, type SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import type { PtyHost } from "../pty/host.ts"
import { serviceOnClock } from "../runtime/sessions-clock.ts"
import { traced } from "../runtime/traced.ts"
import type { Store } from "../store/store.ts"
import { awaitExit } from "../wait/wait.ts"
import { findAmong } from "../workspace/find.ts"
import { workspacesOf } from "../workspace/summary.ts"
import { selectRecords } from "./readers/logs.ts"
import { outputStream } from "./readers/output.ts"
import { screenStream } from "./readers/streams.ts"
import type { Archived } from "./registry/archive.ts"
import { makeRegistry, type Registry } from "./registry/registry.ts"
import type { LiveSession } from "./session.ts"

const makeSessions = (registry: Registry): SessionsApi => {
  /**
   * A method that checks its request, finds the session, and hands both to `use`. An archived session goes to
   * `useArchived`.
   */
  const on = <Request extends R.Target, A, E, Needs>(
    name: keyof SessionsApi,
    schema: Parameters<typeof validator>[0] & { readonly Type: Request },
    use: (session: LiveSession, request: Request) => Effect.Effect<A, E, Needs>,
    useArchived?: (session: Archived, request: Request) => Effect.Effect<NoInfer<A>, NoInfer<E>>,
  ) => {
    const validate = validator(schema)
    return traced(`Sessions.${name}`, (request: Request) =>
      Effect.flatMap(validate(request), (): Effect.Effect<A, E | SessionNotFound, Needs> => {
        const archived = registry.archive.get(request.id)
        if (archived && useArchived) return useArchived(archived, request)
        return Effect.flatMap(registry.find(request.id), (session) => use(session, request))
      }),
    )
  }

  /** As `on`, for a method that looks at the session's output, which may first have to be read back from the log. */
  const onOutput = <Request extends R.Target, A, E, Needs>(
    ...[name, schema, use]: Parameters<typeof on<Request, A, E, Needs>>
  ) => on(name, schema, (session, request) => Effect.flatMap(session.replayed, () => use(session, request)))

  /** As `on`, for a method that looks at the session's output only while the session runs. */
  const onRun: typeof on = (name, schema, use) =>
    on(name, schema, (session, request) =>
      session.view.info.status === "running"
        ? Effect.flatMap(Effect.ignore(session.replayed), () => use(session, request))
        : use(session, request),
    )

  const output = onOutput("output", R.OutputRequest, ({ view, files }, request) =>
    Effect.succeed(outputStream(view, files?.log, request)),
  )
  const view = onOutput("view", R.ViewRequest, ({ view, claimSize }, request) =>
    Effect.as(
      request.size ? claimSize(request.size, request.onlyShrink ? "bound" : "temporary") : Effect.void,
      screenStream(view, request),
    ),
  )
  const attach = onOutput("attach", R.AttachRequest, (session, request) =>
    Effect.andThen(registry.admitViewer(session, request), session.attach(request)),
  )
  const logs = on(
    "logs",
    R.LogsRequest,
    (session, request) => session.logs(request),
    ({ files }, request) =>
      selectRecords(files.log?.read(request.follow === true && !request.untilOver, request) ?? Stream.empty, request),
  )
  const lock = on("lock", R.Target, (session) => Effect.succeed(session.lock))
  const validateFind = validator(R.FindRequest)
  const validateCreate = validator(R.CreateRequest)

  return {
    create: traced("Sessions.create", (request = {}) => Effect.flatMap(validateCreate(request), registry.create)),
    list: traced("Sessions.list", (request) =>
      Effect.sync(() => (request?.all ? [...registry.archive.list(), ...registry.list()] : registry.list())),
    ),
    get: on(
      "get",
      R.Target,
      ({ view }) => Effect.succeed(view.info),
      ({ info }) => Effect.succeed(info),
    ),
    find: traced("Sessions.find", (request) =>
      Effect.flatMap(validateFind(request), () =>
        findAmong([...registry.archive.list(), ...registry.list()], request),
      ).pipe(Effect.mapError((error) => (error._tag === "SessionNotFound" ? registry.archive.explain(error) : error))),
    ),
    workspaces: traced("Sessions.workspaces", () => Effect.sync(() => workspacesOf(registry.list()))),
    // A supervisor answers for the sessions of its stacks.
    stackEnv: on("stackEnv", R.Target, ({ view }) =>
      Effect.fail(new InvalidRequest({ message: `"${view.info.name}" is not in a stack that is up` })),
    ),
    update: on("update", R.UpdateRequest, registry.update),
    resize: on("resize", R.ResizeRequest, (session, { size }) => session.update({ size })),
    write: on("write", R.WriteRequest, (session, request) => session.write(request)),
    send: onRun("send", R.SendRequest, ({ input }, request) => input.send(request)),
    sendSecret: onRun("sendSecret", R.SecretRequest, (session, request) => session.sendSecret(request)),
    keys: onRun("keys", R.KeysRequest, ({ input }, request) => input.keys(request)),
    signal: on("signal", R.SignalRequest, (session, { signal }) => session.signal(signal)),
    stop: on(
      "stop",
      R.StopRequest,
      (session, request) => session.stop(request),
      ({ info }) => Effect.succeed(info),
    ),
    restart: on("restart", R.RestartRequest, (session, request) => session.start(request)),
    restartStack: on("restartStack", R.RestartStackRequest, ({ view }) =>
      Effect.fail(new InvalidRequest({ message: `"${view.info.name}" is in no stack that is supervised here` })),
    ),
    remove: on("remove", R.StopRequest, registry.remove, ({ info }, { keepLog }) =>
      keepLog ? Effect.void : Effect.sync(() => registry.archive.delete(info.id)),
    ),
    awaitExit: on("awaitExit", R.Target, ({ view }) => awaitExit(view)),
    wait: onOutput("wait", R.WaitRequest, (session, request) => session.wait(request)),
    exec: onRun("exec", R.ExecRequest, (session, request) => session.exec(request)),
    eval: onRun("eval", R.EvalRequest, (session, request) => session.eval(request)),
    commands: onOutput("commands", R.Target, ({ view }) =>
      Effect.succeed(view.shell.commands.map((each) => ({ ...each }))),
    ),
    agentTurn: onRun("agentTurn", AgentTurnRequest, (session, request) => session.agentTurn(request)),
    screen: onOutput("screen", R.ScreenRequest, ({ view }, request) => Effect.succeed(view.screen.read(request))),
    view: (request) => Stream.unwrap(view(request)),
    output: (request) => Stream.unwrap(output(request)),
    attach: (request) => Stream.unwrap(Effect.map(attach(request), (viewer) => viewer.stream)),
    link: onOutput("link", R.AttachRequest, (session, request) =>
      Effect.andThen(registry.admitViewer(session, request), session.link(request)),
    ),
    logs: (request) => Stream.unwrap(logs(request)),
    lock: (request) => Stream.unwrap(lock(request)),
    events: (request) => registry.events.subscribe(request?.listed ? registry.list : undefined),
    usage: traced("Sessions.usage", (request) => registry.usage(request)),
  }
}

/** What a daemon needs of its sessions beside `Sessions`, above all to take over from another and to hand them on. */
export class DaemonLifecycle extends Context.Service<DaemonLifecycle, Registry["continuity"]>()(
  "@ptyard/core/DaemonLifecycle",
) {}

/** `Sessions` on a host's terminals. With a store, their records and logs are kept on disk. */
export const sessionsLayer = (store?: Store): Layer.Layer<Sessions | DaemonLifecycle, never, PtyHost> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const registry = yield* makeRegistry(store)
      const clock = yield* Clock
      const sessions = { ...serviceOnClock(makeSessions(registry), clock), clock }
      return Context.make(Sessions, sessions).pipe(Context.add(DaemonLifecycle, registry.continuity))
    }),
  )
