import * as Context from "effect/Context"
import type { Effect } from "effect/Effect"
import type { Unreachable } from "../domain/errors.ts"
import type { Resumed } from "../domain/info.ts"

/** What only a daemon can be asked. */
export interface DaemonApi {
  /** Starts again what was running when an earlier daemon stopped. */
  readonly resume: (request: object) => Effect<ReadonlyArray<Resumed>, Unreachable>
  /** Makes this connection the owner of sessions that it made under an earlier daemon. */
  readonly claim: (request: { readonly ids: ReadonlyArray<string> }) => Effect<void, Unreachable>
}

/** The daemon's own operations. Only the layers for one daemon provide them, for the command's use. */
export const Daemon = Context.Reference<DaemonApi | undefined>("@ptyard/core/Daemon", { defaultValue: () => undefined })

/** A callback for when the daemon is of an earlier version than this client. */
export const OnOlderDaemon = Context.Reference<(name: string, version: string) => void>("@ptyard/core/OnOlderDaemon", {
  defaultValue: () => () => {},
})
