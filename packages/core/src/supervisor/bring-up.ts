// The parts of `up` around the pure `step`: giving each process a session before it, and listing the changes after it.
import * as Effect from "effect/Effect"
import { isDeepStrictEqual } from "node:util"
import { defaultLogLimit } from "../domain/basics.ts"
import { Unreachable } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { FilledUpRequest, UpResult } from "./api.ts"
import type { Process, Stack } from "./model.ts"
import { startOrder } from "./order.ts"
import { programOf } from "./program.ts"
import { isRolling } from "./rolling.ts"
import { isSameSpec } from "./spec-hash.ts"
import { replicaSetOf } from "./spec.ts"
import { stopStrays } from "./strays.ts"
import { wantedSpec } from "./transitions.ts"

/** Removes a stack's session. The log is kept if the session has ever run. */
export const dropSession = (sessions: SessionsApi, id: string) =>
  Effect.flatMap(sessions.get({ id }), ({ run }) => sessions.remove({ id, keepLog: run > 0 }))

/** Finds or makes a session for each process, and removes the stack's other sessions but for those in `ids`. */
export const assignSessions = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  order: FilledUpRequest,
  before: Stack,
  ids: ReadonlyMap<string, string>,
  listed: ReadonlyArray<Info>,
) {
  const { name: stack, processes } = order.stack
  const wanted = startOrder(processes).map((spec) => ({ spec, program: programOf(spec, order) }))
  const removeAll = (infos: ReadonlyArray<Info>) =>
    Effect.forEach(infos, ({ id }) => Effect.ignore(dropSession(sessions, id)), { concurrency: "unbounded" })

  // The sessions left by an earlier daemon, or by an earlier stack of this name.
  const leftovers = listed.filter((info) => info.stack === stack && ids.get(info.name) !== info.id)
  // The same name in the same folder is the same process, whose id and logs go on.
  const isKept = ({ name, cwd, source }: Info) =>
    !ids.has(name) &&
    wanted.some(
      ({ spec, program }) =>
        spec.name === name &&
        (order.temporary || program.cwd === cwd || (source && source.folder === order.source?.folder)),
    )
  yield* stopStrays(sessions, stack, leftovers, isKept)
  const dropped = leftovers.filter((info) => !isKept(info))
  yield* removeAll(dropped)

  const made: Array<Info> = []
  const assign = Effect.fnUntraced(function* ({ spec, program }: (typeof wanted)[number]) {
    const { name, title, size, logLimit = defaultLogLimit } = spec
    const settings = { title, size, autoSize: size === undefined, logLimit }
    const old = listed.find((info) =>
      ids.has(name) ? info.id === ids.get(name) : leftovers.includes(info) && info.name === name && isKept(info),
    )
    // A new session would have no owner, and so would outlive the caller.
    if (!old && order.temporary) return yield* new Unreachable({ message: `the session of "${name}" has been removed` })
    const fields = {
      name,
      stack,
      workspaceFolder: order.stack.folder,
      state: "waiting",
      pending: true,
      hold: order.hold,
    } as const
    const info = old ?? (yield* sessions.create({ ...program, ...settings, ...fields }))
    if (!old) made.push(info)
    // A running replica shows its new port only when its turn has come.
    const keepsPort = info.status === "running" && before.processes.has(name) && replicaSetOf(spec) !== undefined
    const port = typeof spec.port === "number" ? (keepsPort ? info.port : spec.port) : info.port && null
    const source = order.source ?? (info.source && null)
    const nextRunAt = spec.schedule ? undefined : info.nextRunAt && null
    const replicaOf = replicaSetOf(spec) ?? (info.replicaOf && null)
    const isChanged = old && !isSameSpec(before.processes.get(name)?.spec, spec)
    const resumable = info.resumable && false
    if (isChanged || info.resumable || port !== info.port || !isDeepStrictEqual(source, info.source))
      yield* Effect.ignore(
        sessions.update({
          id: info.id,
          ...(isChanged && settings),
          supervision: { port, source, nextRunAt, replicaOf, resumable },
        }),
      )
    return { spec, id: info.id }
  })
  return { assigned: yield* Effect.tapError(Effect.forEach(wanted, assign), () => removeAll(made)), dropped }
})

const changeOf = (before: Process | undefined, after: Process | undefined): UpResult["processes"][number]["change"] => {
  if (after === undefined || after.want === "removed") return "removed"
  if (after.want !== "up") return "idle"
  if (before?.want !== "up" || before.phase.is === "failed") return "started"
  // Each restart begins a new list of `recent` restarts.
  const isRestarted = after.roll?.is === "queued" || before.recent !== after.recent || before.spec !== after.spec
  return isRestarted ? "restarted" : "unchanged"
}

/** What became of each process: the removed ones first, then the others in start order. */
export const upResult = (
  { stack }: FilledUpRequest,
  before: Stack,
  after: Stack,
  ids: ReadonlyMap<string, string>,
  dropped: ReadonlyArray<Info>,
): UpResult => {
  const rank = new Map(startOrder(stack.processes).map(({ name }, index) => [name, index]))
  const processes = [...ids]
    .map(([name, id]) => {
      const process = after.processes.get(name)
      const port = process && wantedSpec(process).port
      return {
        name,
        id,
        change: changeOf(before.processes.get(name), process),
        ...(typeof port === "number" && { port }),
        ...(process && isRolling(process) && { rolling: true as const }),
      }
    })
    .sort((a, b) => (rank.get(a.name) ?? -1) - (rank.get(b.name) ?? -1))
  const gone = dropped.map(({ name, id }) => ({ name, id, change: "removed" }) as const)
  const { name, env = {} } = stack
  return { stack: name, processes: [...gone, ...processes], ...(Object.keys(env).length > 0 && { env }) }
}
