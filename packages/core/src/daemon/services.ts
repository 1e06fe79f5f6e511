import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as Scope from "effect/Scope"
import { randomUUID } from "node:crypto"
import { Sessions } from "../domain/sessions.ts"
import { federateNeighbours } from "../federation/neighbours.ts"
import { socketPath, workspacesFolder } from "../home/paths.ts"
import { dialKeeper } from "../keeper/client.ts"
import { hasKeeperProgram } from "../keeper/host/join.ts"
import { makeKeptHost } from "../keeper/host/kept-host.ts"
import { loadSharing } from "../process/libc.ts"
import type { StopReport } from "../protocol/greeting.ts"
import { directHost } from "../pty/direct-host.ts"
import { PtyHost } from "../pty/host.ts"
import { checkTerminals } from "../pty/round-trip.ts"
import { AgentProfiles } from "../session/actor/screen-activity.ts"
import { Retention, Scrollback, SharedServers, SshAgents, WorkspaceClaims } from "../session/references.ts"
import { DaemonLifecycle, sessionsLayer } from "../session/service.ts"
import { defaultPath } from "../settings/path.ts"
import { ShellIntegration } from "../shell/scripts.ts"
import { openStackStore } from "../store/stack-store.ts"
import { openStore } from "../store/store.ts"
import { StackReader } from "../supervisor/service.ts"
import { makeSupervisor } from "../supervisor/supervisor.ts"
import { makeCallWatch } from "./calls.ts"
import type { Clients } from "./listener.ts"
import { followAttention } from "./on-attention.ts"
import { serveRpc } from "./rpc-server.ts"
import { followSettings } from "./settings.ts"
import { makeSshAgents } from "./ssh-agents.ts"
import { followStop } from "./stop-report.ts"
import { serveTerminals } from "./terminals.ts"

/** Time for clients to be told how their sessions ended, before the daemon exits. */
const farewell = "100 millis"

/** The readers of stack files are large, so they are loaded at the first restart that needs them. */
const readStack: (typeof StackReader)["Service"] = (source, env) =>
  Effect.flatMap(
    Effect.promise(() => import("../stack/file.ts")),
    ({ reader }) => reader(source, env),
  )

/** Without a keeper, sessions end with the daemon. Such a daemon must not end those that a keeper holds, though. */
const refuseKeptSessions = (home: string, why: string) =>
  Effect.promise(async () => {
    const link = await dialKeeper(home)
    link?.close()
    if (link) throw new Error(`a keeper holds sessions, which this daemon cannot take over: ${why}`)
  })

/** All clients share the daemon, so one on an unfit runtime would fail them all. */
const requireTerminals = Effect.promise(async () => {
  // With no terminal left for the check, the sessions that have one still need their daemon.
  const why = await checkTerminals().catch(() => undefined)
  if (why) throw new Error(process.versions.bun ? `${why}; run "ptyard daemon start" with Node first` : why)
})

interface Options {
  readonly home: string
  readonly log: (message: string) => void
  readonly clients: Clients
  readonly isSignalled: () => boolean
  readonly onStopped: (report: StopReport) => void
}

/**
 * Hosts the sessions and the supervisor for `clients`, and gives a function that describes them for the greeting.
 * Closing the scope stops every session in good order.
 */
export const hostServices = ({ home, log, clients, isSignalled, onStopped }: Options) => {
  const store = openStore(home, log)
  const stacks = openStackStore(home, log)
  const calls = makeCallWatch(log)
  const logger = Logger.make(({ message, cause }) =>
    log(`${message} ${cause.reasons.length > 0 ? Cause.pretty(cause) : ""}`.trim()),
  )
  const settings = followSettings(defaultPath(), log)
  const sshAgents = makeSshAgents(home, log)
  let continuity: DaemonLifecycle["Service"] | undefined

  /** Tries again to write whatever waits for the disk, and says why some of it still does. */
  const retryWrites = () => {
    const [ofSessions, ofStacks] = [store.retry(), stacks.retry()]
    return ofSessions ?? ofStacks ?? null
  }

  /** The next daemon takes over as it would after a crash, only with less to draw. */
  const onLeave = () => {
    log("making way for another daemon")
    retryWrites()
    continuity?.beforeHandOver()
    process.exit(0)
  }

  return Effect.gen(function* () {
    yield* requireTerminals
    const system = hasKeeperProgram() ? loadSharing() : "this build has no #keeper"
    if (typeof system === "string") yield* refuseKeptSessions(home, system)
    const kept = typeof system === "string" ? undefined : yield* makeKeptHost({ home, calls: system, log, onLeave })
    const host = kept ? Layer.succeed(PtyHost, kept.host) : directHost

    const scope = Scope.makeUnsafe()
    yield* settings.refresh
    const context = yield* Layer.buildWithScope(Layer.provide(sessionsLayer(store), host), scope).pipe(
      Effect.provideService(AgentProfiles, settings.profiles),
      Effect.provideService(ShellIntegration, settings.shellIntegration),
      Effect.provideService(Scrollback, settings.scrollback),
      Effect.provideService(SharedServers, settings.sharedServers),
      Effect.provideService(Retention, settings.keep),
      Effect.provideService(SshAgents, sshAgents),
      Effect.provideService(WorkspaceClaims, workspacesFolder(home)),
    )
    const { unclaimed, resumeSessions, launchOf } = (continuity = Context.get(context, DaemonLifecycle))
    const { sessions, supervisor, resume } = yield* makeSupervisor(Context.get(context, Sessions), {
      store: stacks,
      era: kept?.era ?? randomUUID(),
      isSignalled,
    }).pipe(Effect.provideService(StackReader, readStack), Scope.provide(scope))
    yield* Scope.provide(followAttention(sessions, settings.onAttention, launchOf, home), scope)
    yield* Effect.forkIn(continuity.retain, scope)
    sshAgents.prune((yield* Effect.orDie(sessions.list())).map(({ id }) => id))

    const resumeAll = Effect.map(Effect.all([resume, resumeSessions]), (both) => both.flat())
    // This scope is never closed, and ends with the process. Closing it would wait for replies to be delivered, to
    // clients that may be gone or may never read.
    const forGood = Scope.makeUnsafe()
    const path = socketPath(home)
    const all = yield* Scope.provide(federateNeighbours(sessions, home, path), forGood)
    yield* Effect.all([
      serveRpc({ sessions: all, supervisor, resume: resumeAll, unclaimed }, path, clients.rpc),
      serveRpc({ sessions, supervisor, resume: resumeAll, unclaimed: [] }, path, clients.own),
      serveTerminals(all, clients.terminal),
      Effect.sync(() => {
        retryWrites()
        calls.check()
        sshAgents.repair()
      }).pipe(Effect.andThen(settings.refresh), Effect.delay("1 second"), Effect.forever, Effect.forkScoped),
    ]).pipe(Scope.provide(forGood))

    // The stop of all sessions is registered only now, because a daemon that fails to start leaves the sessions to the next.
    yield* Effect.addFinalizer(() =>
      Effect.gen(function* () {
        kept?.beginEnd()
        continuity?.beginShutdown(isSignalled())
        const report = yield* followStop(Context.get(context, Sessions))
        yield* Effect.withSpan(Scope.close(scope, Exit.void), "Stopping all sessions")
        yield* Effect.all([Effect.sleep(farewell), kept?.end ?? Effect.void], { concurrency: 2 })
        onStopped(yield* report)
      }),
    )
    return () => ({ ...(kept && { keeper: kept.describe() }), unwritten: retryWrites() })
  }).pipe(Effect.provide(Logger.layer([logger])), Effect.withTracer(calls.tracer))
}
