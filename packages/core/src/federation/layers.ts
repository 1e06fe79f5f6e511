// The public `RemoteSessions`: the layers for one daemon, and the one that joins several.
import { Clock } from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { InvalidRequest } from "../domain/errors.ts"
import { Hosts } from "../domain/hosts.ts"
import { Sessions } from "../domain/sessions.ts"
import { sourceOf } from "../remote/hosts/sources.ts"
import { realClock, serviceOnClock } from "../runtime/sessions-clock.ts"
import { federateHosts } from "./hosts.ts"

export * from "../remote/layers.ts"

/**
 * The sessions of several hosts as one. Each is an ssh host, or all that an engine runs as `nomad://JOB`,
 * `k8s://NAMESPACE/POD`, `k8s://NAMESPACE/LABEL=VALUE` or `docker://NAME`. `Hosts` tells how the connections stand.
 */
export const layerHosts = (hosts: ReadonlyArray<string>): Layer.Layer<Sessions, InvalidRequest> =>
  Layer.effectContext(
    Effect.gen(function* () {
      const { sessions, status } = yield* federateHosts(yield* Effect.forEach(new Set(hosts), (host) => sourceOf(host)))
      return Context.make(Sessions, {
        ...serviceOnClock(sessions, realClock),
        clock: realClock,
        isRemoteHost: true,
      }).pipe(Context.add(Hosts, status))
    }).pipe(Effect.provideService(Clock, realClock)),
  )
