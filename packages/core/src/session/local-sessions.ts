import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import * as R from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { validator } from "../domain/validate.ts"
import { scanProcesses } from "../process/table.ts"
import type { Registry } from "./registry.ts"
import type { LiveSession } from "./session.ts"

const withoutUndefined = <A extends object>(fields: A) =>
  // Dropping the undefined fields is what the type says; `fromEntries` cannot.
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as {
    [K in keyof A]?: Exclude<A[K], undefined>
  }

/** What is typed must find the typist's size. The resize is not awaited first, or a later write could overtake. */
const write = Effect.fnUntraced(function* (session: LiveSession, request: R.WriteRequest) {
  if (!request.size || !session.state.pty) return yield* session.input.write(request)
  const resizing = yield* Effect.forkChild(session.resize(request.size), { startImmediately: true })
  yield* session.input.write(request)
  yield* Fiber.join(resizing)
})

/** `Sessions` over PTYs that this process owns. */
export const localSessions = (registry: Registry): SessionsApi => {
  /** Checks a request, finds its session, and hands both to `use`. */
  const on = <Request extends R.Target, A, E>(
    schema: Parameters<typeof validator>[0] & { readonly Type: Request },
    use: (session: LiveSession, request: Request) => Effect.Effect<A, E>,
  ) => {
    const validate = validator(schema)
    return (request: Request) =>
      validate(request).pipe(
        Effect.flatMap(() => registry.find(request.id)),
        Effect.flatMap((session) => use(session, request)),
      )
  }

  /** The same, for an operation that looks at the session's output. */
  const onOutput: typeof on = (schema, use) =>
    on(schema, (session, request) => {
      session.restore()
      return use(session, request)
    })

  const streamOn = <Request extends R.Target, A>(
    schema: Parameters<typeof validator>[0] & { readonly Type: Request },
    use: (session: LiveSession, request: Request) => Stream.Stream<A>,
    find = onOutput,
  ) => {
    const open = find(schema, (session, request: Request) => Effect.succeed(use(session, request)))
    return (request: Request) => Stream.unwrap(open(request))
  }

  const update = Effect.fnUntraced(function* (session: LiveSession, request: R.UpdateRequest) {
    const { state } = session
    const { name, size, autoSize, seen, supervision } = request
    if (size && state.info.status === "exited" && state.info.state === null) return yield* state.exitedError()
    if (size) session.restore()
    if (name !== undefined) yield* registry.checkName(state.info, name)
    // A title that was never set follows the name.
    const title = request.title ?? (state.info.title === state.info.name ? name : undefined)
    if (seen) session.seen()
    const info = state.setInfo(withoutUndefined({ name, title, autoSize, ...supervision }))
    return size ? yield* session.resize(size) : info
  })

  const validateCreate = validator(R.CreateRequest)

  return {
    create: (request = {}) => Effect.flatMap(validateCreate(request), registry.create),
    list: () => Effect.sync(registry.list),
    get: on(R.Target, ({ state }) => Effect.succeed(state.info)),
    update: on(R.UpdateRequest, update),
    // Without a name there is none to be taken.
    resize: on(R.ResizeRequest, (session, { id, size }) =>
      Effect.catchTag(update(session, { id, size }), "NameTaken", Effect.die),
    ),
    write: on(R.WriteRequest, write),
    send: on(R.SendRequest, ({ input }, request) => input.send(request)),
    keys: on(R.KeysRequest, ({ input }, request) => input.keys(request)),
    signal: on(R.SignalRequest, (session, { signal }) => session.signal(signal)),
    stop: on(R.StopRequest, (session, request) => session.stop(request)),
    restart: on(R.RestartRequest, (session, request) => session.restart(request)),
    remove: on(R.StopRequest, registry.remove),
    awaitExit: on(R.Target, (session) => session.awaitExit),
    wait: onOutput(R.WaitRequest, (session, request) => session.wait(request)),
    screen: onOutput(R.ScreenRequest, ({ state }, request) => Effect.succeed(state.screen.read(request))),
    view: streamOn(R.ViewRequest, (session, request) => session.view(request)),
    output: streamOn(R.OutputRequest, (session, request) => session.output(request)),
    attach: streamOn(R.AttachRequest, (session, request) =>
      Stream.unwrap(Effect.map(session.attach(request), (viewer) => viewer.stream)),
    ),
    logs: streamOn(R.LogsRequest, (session, request) => session.logs(request), on),
    events: (request) => registry.events.subscribe(request?.listed ? registry.list : undefined),
    usage: () =>
      Effect.map(Effect.promise(scanProcesses), (table) =>
        registry.sessions().flatMap(({ state: { info }, tree }) => {
          if (info.status !== "running") return []
          const members = tree.members(table)
          const total = (field: "cpuMs" | "memoryBytes") => members.reduce((sum, row) => sum + row[field], 0)
          return { id: info.id, cpuMs: total("cpuMs"), memoryBytes: total("memoryBytes") }
        }),
      ),
  }
}
