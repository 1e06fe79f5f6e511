import { Clock } from "effect/Clock"
import * as Config from "effect/Config"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { ScrollbackRows } from "../domain/basics.ts"
import { Sessions } from "../domain/sessions.ts"
import type { PtyHost } from "../pty/host.ts"
import { readConfig } from "../runtime/config.ts"
import { realClock } from "../runtime/sessions-clock.ts"
import { ShellIntegration } from "../shell/scripts.ts"
import { fromCurrentFolder } from "../workspace/scoped.ts"
import { Scrollback, SharedServers } from "./references.ts"
import { sessionsLayer } from "./service.ts"

/** A setting from `Config`, where that has it. */
const configured = <A>(setting: Context.Reference<() => A>, config: Config.Config<A>) =>
  Layer.effect(
    setting,
    Effect.gen(function* () {
      const given = yield* readConfig(Config.option(config))
      return given._tag === "Some" ? () => given.value : yield* setting
    }),
  )

const settings = Layer.mergeAll(
  configured(Scrollback, Config.schema(ScrollbackRows, "PTYARD_SCROLLBACK")),
  configured(ShellIntegration, Config.Boolean("PTYARD_SHELL_INTEGRATION")),
  configured<ReadonlyArray<string>>(SharedServers, Config.Array(Schema.String, "PTYARD_SHARED_SERVERS")),
  Layer.succeed(Clock, realClock),
)

/** Sessions of real programs in this process: on real time, and with their settings from `Config`. */
export const layerOn = (host: Layer.Layer<PtyHost>): Layer.Layer<Sessions> =>
  Layer.effect(Sessions, Effect.map(Sessions, fromCurrentFolder)).pipe(
    Layer.provide(sessionsLayer()),
    Layer.provide(host),
    Layer.provide(settings),
  )

export { directHost } from "../pty/direct-host.ts"
