// Optional settings and services for sessions, each with a default. The daemon provides them all.
import * as Context from "effect/Context"
import { defaultKeep, type Keep } from "../domain/keep.ts"
import { scrollbackRows } from "../terminal/emulator/grid.ts"

/** How many rows a new session keeps above its screen. */
export const Scrollback = Context.Reference<() => number>("@ptyard/core/Scrollback", {
  defaultValue: () => () => scrollbackRows,
})

/** The names of the user's own shared servers, which a stop spares like tmux's. */
export const SharedServers = Context.Reference<() => ReadonlyArray<string>>("@ptyard/core/SharedServers", {
  defaultValue: () => () => [],
})

/** The limits past which stored sessions that have ended are deleted. */
export const Retention = Context.Reference<() => Keep>("@ptyard/core/Retention", {
  defaultValue: () => () => defaultKeep,
})

/** A session can outlive the login whose ssh agent it was given, so it gets a path that leads to the newest agent. */
export interface SshAgentLinks {
  /** The path to give a session in place of its caller's socket. */
  link(id: string, socket: string): string
  /** Someone with this agent has attached, so the session's path leads there from now on. */
  follow(id: string, socket: string): void
  /** The session has gone. A shared server that it leaves behind goes on using the path. */
  forget(id: string, isInUse: boolean): void
}

export const SshAgents = Context.Reference<SshAgentLinks>("@ptyard/core/SshAgents", {
  defaultValue: () => ({ link: (_, socket) => socket, follow: () => {}, forget: () => {} }),
})

/** The folder in which the processes of one home agree on the names of workspaces. */
export const WorkspaceClaims = Context.Reference<string | undefined>("@ptyard/core/WorkspaceClaims", {
  defaultValue: () => undefined,
})
