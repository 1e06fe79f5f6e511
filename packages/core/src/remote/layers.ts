import { Clock } from "effect/Clock"
import * as Config from "effect/Config"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { resolve } from "node:path"
import type { InvalidRequest, Unreachable } from "../domain/errors.ts"
import { Sessions } from "../domain/sessions.ts"
import { defaultHome } from "../home/paths.ts"
import { Daemon } from "../protocol/daemon-api.ts"
import { readConfig } from "../runtime/config.ts"
import { realClock, serviceOnClock } from "../runtime/sessions-clock.ts"
import { ProcessSupervisor } from "../supervisor/service.ts"
import { fromCurrentFolder } from "../workspace/scoped.ts"
import { makeRemote } from "./client.ts"
import { commandTransport } from "./command-transport.ts"
import { transportOf } from "./hosts/sources.ts"
import { sshTransport } from "./hosts/ssh.ts"
import type { ProxyCommand } from "./proxy-command.ts"
import { socketTransport } from "./socket-transport.ts"
import type { Transport } from "./transport.ts"

export type { ProxyCommand }

const fromTransport = <E>(transport: Effect.Effect<Transport, E>): Layer.Layer<Sessions | ProcessSupervisor, E> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const way = yield* transport
      const { sessions: plain, supervisor, daemon } = yield* makeRemote(way)
      const sessions = way.isLocal ? fromCurrentFolder(plain) : { ...plain, isRemoteHost: true }
      return Context.make(Sessions, { ...serviceOnClock(sessions, realClock), clock: realClock }).pipe(
        Context.add(ProcessSupervisor, serviceOnClock(supervisor, realClock)),
        Context.add(Daemon, daemon),
      )
    }).pipe(Effect.provideService(Clock, realClock)),
  )

/** The sessions and the supervisor of the daemon in `PTYARD_HOME`, which the first call starts if need be. */
export const layer: Layer.Layer<Sessions | ProcessSupervisor> = fromTransport(
  Effect.map(readConfig(Config.withDefault(Config.String("PTYARD_HOME"), "")), (home) =>
    socketTransport(defaultHome(home)),
  ),
)

/** The sessions and the supervisor of the daemon in another home folder. */
export const layerHome = (home: string): Layer.Layer<Sessions | ProcessSupervisor> =>
  fromTransport(Effect.sync(() => socketTransport(resolve(home))))

/** The daemon behind any command that leads to `ptyard daemon proxy`, such as `docker exec -i` or `kubectl exec -i`. */
export const layerCommand = (command: ProxyCommand): Layer.Layer<Sessions | ProcessSupervisor> =>
  fromTransport(Effect.sync(() => commandTransport(command)))

/** The daemon of another host, through ssh and the user's ssh config. `PTYARD_SSH` replaces the ssh command line. */
export const layerSsh = (
  host: string,
  options?: Pick<ProxyCommand, "prompts">,
): Layer.Layer<Sessions | ProcessSupervisor, InvalidRequest> => fromTransport(sshTransport(host, options?.prompts))

/** The daemon of one host: an ssh host, or an engine's name for exactly one task or container, such as `docker://web`. */
export const layerHost = (
  host: string,
  options?: Pick<ProxyCommand, "prompts">,
): Layer.Layer<Sessions | ProcessSupervisor, InvalidRequest | Unreachable> =>
  fromTransport(transportOf(host, options?.prompts))
