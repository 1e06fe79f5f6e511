// The types of `Process`. `tsc` checks this file, and nothing runs it.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import type { Sessions } from "../../domain/sessions.ts"
import type { ProcessSupervisor } from "../service.ts"
import type { StackSpec } from "../spec.ts"
import * as Process from "./index.ts"

class Db extends Context.Service<Db, Process.Handle>()("Db") {}
class Api extends Context.Service<Api, Process.Handle>()("Api") {}
class Client extends Context.Service<Client, { ping(port: number): Effect.Effect<void, Error> }>()("Client") {}

declare const supervisor: Layer.Layer<ProcessSupervisor | Sessions>
declare const client: Layer.Layer<Client>
declare const fromFile: StackSpec
const ping = (port: number) => Client.use((each) => each.ping(port))

const DbLive = Process.layer(Db, { command: "redis-server", args: ["--port", "$PORT"], port: "auto", ready: /Ready/ })
const ApiLive = Process.layer(
  Api,
  Effect.gen(function* () {
    const { port } = yield* Db
    return {
      command: "node",
      args: ["api.js"],
      env: { DB_PORT: `${port}` },
      port: "auto",
      ready: ({ port }) => ping(port),
      restart: Schedule.exponential("100 millis"),
    }
  }),
)

type Complete = Layer.Layer<Api, Process.StartError>

ApiLive.pipe(Layer.provide([DbLive, client]), Layer.provide(supervisor)) satisfies Complete
// @ts-expect-error The API needs its database.
ApiLive.pipe(Layer.provide(client), Layer.provide(supervisor)) satisfies Complete
// @ts-expect-error The API's probe needs the client.
ApiLive.pipe(Layer.provide(DbLive), Layer.provide(supervisor)) satisfies Complete
// @ts-expect-error A process needs a supervisor.
ApiLive.pipe(Layer.provide([DbLive, client])) satisfies Complete
// @ts-expect-error A process needs a scope.
void Effect.runPromise(Effect.provide(Process.start({ command: "db" }), supervisor))
void Effect.runPromise(Effect.provide(Effect.scoped(Process.stack(fromFile)), supervisor))
