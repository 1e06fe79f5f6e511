import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Scope from "effect/Scope"
import { Sessions } from "../domain/sessions.ts"
import { socketPath } from "../rpc/home.ts"
import { serveRpc } from "../rpc/server.ts"
import { localSessions } from "../session/local-sessions.ts"
import { makeRegistry } from "../session/registry.ts"
import { openStore } from "../store/store.ts"
import { ProcessSupervisor } from "../supervisor/service.ts"
import type { Clients } from "./listener.ts"
import { serveTerminals } from "./terminals.ts"

/** Time for clients to be told how their sessions ended, before their connections close. */
const farewell = "100 millis"

/** Hosts the sessions and the supervisor for `clients`. Closing the scope stops every session in good order. */
export const hostServices = (home: string, log: (message: string) => void, clients: Clients) =>
  Effect.gen(function* () {
    const scope = yield* Scope.fork(yield* Effect.scope)
    const registry = yield* Scope.provide(makeRegistry(openStore(home, log)), scope)
    const local = Layer.succeed(Sessions, localSessions(registry))
    const context = yield* Layer.buildWithScope(Layer.provideMerge(ProcessSupervisor.layer, local), scope)
    const services = { sessions: Context.get(context, Sessions), supervisor: Context.get(context, ProcessSupervisor) }
    yield* serveRpc(services, socketPath(home), clients.rpc)
    yield* serveTerminals(registry, clients.terminal)
    yield* Effect.addFinalizer(() => Effect.andThen(Scope.close(scope, Exit.void), Effect.sleep(farewell)))
  }).pipe(
    Effect.provide(
      Logger.layer([
        Logger.make(({ message, cause }) => log(`${message} ${cause.reasons.length > 0 ? Cause.pretty(cause) : ""}`)),
      ]),
    ),
  )
