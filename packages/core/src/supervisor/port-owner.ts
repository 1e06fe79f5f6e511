// Decides whether the listener on a process's port is the process itself, or a program that listens on its behalf.
import * as Effect from "effect/Effect"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { sessionIdOf } from "../process/row.ts"
import { sample } from "../process/sampler.ts"
import { printable } from "../text/printable.ts"
import type { ProcessSpec } from "./spec.ts"

/**
 * Matches commands that start or reach a service elsewhere (docker, ssh), and placeholders such as `sleep infinity`.
 */
const delegator =
  /(?:^|[\s/;&|(])(?:docker|docker-compose|podman|podman-compose|nerdctl|container|kubectl|ssh|autossh|systemctl|service|launchctl|brew|sudo|doas|vagrant|pg_ctl|pg_ctlcluster|supabase|sleep (?:inf|infinity|\d{5,})|tail -f \/dev\/null)(?:$|[\s;&|)])/

/** Matches programs that listen on another's behalf. The kernel cuts their names at 15 characters. */
const forwarder =
  /^(?:docker|com\.docke|rootless|slirp4netns|pasta|gvproxy|conmon|podman|containerd|vpnkit|OrbStack|limactl|qemu|VBox|k3s|kubectl|ssh(?:d|d-session)?$|socat$|systemd$|launchd$)/

/** What is known of a listener that is not in the process's tree. */
interface ForeignListener {
  /** The listening process, or undefined if it is not visible. `session` is the session whose tree it belongs to. */
  readonly holder: { readonly name: string; readonly pid: number; readonly session?: Info | undefined } | undefined
  /** The process's command line, and the names of all in its tree. */
  readonly commands: ReadonlyArray<string>
  /** The port took connections before the run began. */
  readonly wasOpen: boolean
}

/** Whether a listener counts as the process's own, and a description of the listener for messages. */
interface Ownership {
  readonly counts: boolean
  readonly words: string | undefined
}

export const ownershipOf = (
  spec: ProcessSpec,
  stack: string | null,
  port: number,
  foreign: ForeignListener,
): Ownership => {
  const { holder, commands, wasOpen } = foreign
  const session = holder?.session
  const within = session ? ` of ${session.stack === null ? "" : `${session.stack}/`}${session.name}` : ""
  const who = holder ? `${holder.name} (pid ${holder.pid})${within}` : "a process that ptyard cannot see"
  const forwards = holder === undefined || forwarder.test(holder.name)
  const delegates = spec.stop?.command !== undefined || commands.some((command) => delegator.test(command))
  // A URL may lead through the stack's own proxy.
  const isProxy = spec.ready?.http !== undefined && spec.port !== port
  const counts = session && session.stack === stack ? forwards || isProxy : forwards && (delegates || !wasOpen)
  const advice = counts || session ? "" : "; if that is as it should be, give the probe `owner: any`"
  return { counts, words: printable(`port ${port} is held by ${who}${advice}`) }
}

/** Finds the owner of a port that has just taken a connection. */
export const findOwner = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  { id, stack }: Info,
  spec: ProcessSpec,
  port: number,
  wasOpen: boolean,
): Effect.fn.Return<Ownership> {
  const isOwn = Effect.match(sessions.usage({ id }), {
    onSuccess: ([usage]) => usage?.ports.includes(port) === true,
    onFailure: () => false,
  })
  if (yield* isOwn) return { counts: true, words: undefined }
  const seen = yield* Effect.promise(() => sample().catch(() => undefined))
  const pids = seen?.listeners.flatMap((listener) => (listener.port === port ? listener.pids : [])) ?? []
  const [row] = pids.flatMap((pid) => seen?.table.byPid.get(pid) ?? [])
  const holderId = row?.tags.map(sessionIdOf).findLast((each) => each.startsWith("pty_"))
  // The process began to listen between the `usage` call and the sample.
  if (holderId === id) return { counts: true, words: undefined }
  const session = holderId ? yield* Effect.orElseSucceed(sessions.get({ id: holderId }), () => undefined) : undefined
  const members = [...(seen?.table.byTag ?? [])].flatMap(([tag, rows]) =>
    sessionIdOf(tag) === id ? rows.map(({ name }) => name) : [],
  )
  const commands = [[spec.command, ...(spec.args ?? [])].join(" "), ...members]
  return ownershipOf(spec, stack, port, { holder: row && { name: row.name, pid: row.pid, session }, commands, wasOpen })
})
