import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Scope from "effect/Scope"
import { Sessions } from "../domain/sessions.ts"
import { directHost } from "../pty/direct-host.ts"
import { socketPath } from "../rpc/home.ts"
import { serveRpc } from "../rpc/server.ts"
import { AgentProfiles } from "../session/actor/screen-activity.ts"
import { sessionsLayer } from "../session/service.ts"
import { SharedServers, SshAgents } from "../session/surroundings.ts"
import { defaultPath } from "../settings/path.ts"
import { ShellIntegration } from "../shell/scripts.ts"
import { openStore } from "../store/store.ts"
import { ProcessSupervisor, StackReader } from "../supervisor/service.ts"
import { makeCallWatch } from "./calls.ts"
import type { Clients } from "./listener.ts"
import { followSettings } from "./settings.ts"
import { makeSshAgents } from "./ssh-agents.ts"
import { serveTerminals } from "./terminals.ts"

/** Time for clients to be told how their sessions ended, before the daemon exits. */
const farewell = "100 millis"

/** The readers are large, so they are loaded at the first restart that needs them. */
const readStack: (typeof StackReader)["Service"] = (source, env) =>
  Effect.flatMap(
    Effect.promise(() => import("../stack/file.ts")),
    ({ reader }) => reader(source, env),
  )

/** Hosts the sessions and the supervisor for `clients`. Closing the scope stops every session in good order. */
export const hostServices = (home: string, log: (message: string) => void, clients: Clients) => {
  const store = openStore(home, log)
  const calls = makeCallWatch(log)
  const logger = Logger.make(({ message, cause }) =>
    log(`${message} ${cause.reasons.length > 0 ? Cause.pretty(cause) : ""}`.trim()),
  )
  const settings = followSettings(defaultPath(), log)
  const sshAgents = makeSshAgents(home, log)
  const layer = ProcessSupervisor.layer.pipe(Layer.provide(sessionsLayer(store)), Layer.provide(directHost))

  return Effect.gen(function* () {
    const scope = Scope.makeUnsafe()
    const stopAll = Effect.withSpan(Scope.close(scope, Exit.void), "Stopping all sessions")
    yield* Effect.addFinalizer(() => Effect.andThen(stopAll, Effect.sleep(farewell)))
    yield* settings.refresh
    const context = yield* Layer.buildWithScope(layer, scope).pipe(
      Effect.provideService(StackReader, readStack),
      Effect.provideService(AgentProfiles, settings.profiles),
      Effect.provideService(ShellIntegration, settings.shellIntegration),
      Effect.provideService(SharedServers, settings.sharedServers),
      Effect.provideService(SshAgents, sshAgents),
    )
    const services = { sessions: Context.get(context, Sessions), supervisor: Context.get(context, ProcessSupervisor) }
    sshAgents.prune((yield* Effect.orDie(services.sessions.list())).map(({ id }) => id))
    // This scope is never closed, and ends with the process. Closing it would wait for replies to be delivered, to
    // clients that may be gone or may never read.
    yield* Effect.all([
      serveRpc(services, socketPath(home), clients.rpc),
      serveTerminals(services.sessions, clients.terminal),
      Effect.sync(() => (store.retry(), calls.check(), sshAgents.repair())).pipe(
        Effect.andThen(settings.refresh),
        Effect.delay("1 second"),
        Effect.forever,
        Effect.forkScoped,
      ),
    ]).pipe(Scope.provide(Scope.makeUnsafe()))
  }).pipe(Effect.provide(Logger.layer([logger])), Effect.withTracer(calls.tracer))
}
