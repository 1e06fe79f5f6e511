import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Duplex } from "node:stream"
import type { Unreachable } from "../domain/errors.ts"
import type { DaemonGreeting } from "../protocol/greeting.ts"

/** A byte stream to a daemon that has greeted and awaits our greeting. */
export interface Link {
  readonly stream: Duplex
  readonly greeting: DaemonGreeting
}

/** A way to reach one daemon. */
export interface Transport {
  /** For messages: `the daemon`, or `the daemon on dev1`. */
  readonly name: string
  /** The command that stops the daemon. */
  readonly stopCommand: string
  /** Whether a second connection costs next to nothing. */
  readonly isLocal?: true
  /** Asks for only the sessions that this daemon or stack runs itself. */
  readonly wants?: "own"
  /** Whether even the first call starts a daemon only if it makes a session. */
  readonly startsOnlyToMake?: true
  /** With `start`, a daemon is started if none runs. */
  readonly open: (options: { readonly start: boolean }) => Effect.Effect<Link, Unreachable, Scope>
}
