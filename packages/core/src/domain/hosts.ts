import * as Context from "effect/Context"
import * as Stream from "effect/Stream"

/** How the connection to one host stands. `error` says why it is down. */
export interface HostStatus {
  readonly host: string
  readonly state: "connecting" | "up" | "down"
  readonly error: string | null
}

/** The hosts behind a `Sessions` that spans several: their status now and after each change. Empty otherwise. */
export const Hosts = Context.Reference<Stream.Stream<ReadonlyArray<HostStatus>>>("@ptyard/core/Hosts", {
  defaultValue: () => Stream.make([]),
})
