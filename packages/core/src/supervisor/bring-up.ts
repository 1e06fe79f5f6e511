// What `up` does before and after the stack's own step: it gives each process a session, and says what has changed.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { defaultLogLimit } from "../domain/basics.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { UpOrder, UpResult } from "./api.ts"
import type { Process, Stack } from "./model.ts"
import type { Monitor } from "./monitor.ts"
import { startOrder } from "./order.ts"
import { choosePorts, variablesOf, withPorts } from "./ports.ts"
import { programOf } from "./program.ts"
import { isSessionFrom } from "./stack-names.ts"
import { stopStrays } from "./strays.ts"
import { inZone } from "./timetable.ts"

/** An order with nothing left open: every port is a number, and every log file's path is whole. */
export const resolveOrder = Effect.fnUntraced(function* (
  order: UpOrder,
  before: Stack,
  listed: ReadonlyArray<Info>,
  monitor: Monitor,
) {
  const { name: stack, folder, processes } = order.stack
  const needsAny = processes.some(({ port }) => port === "auto")
  const listening = new Set(((needsAny && (yield* monitor.listeners)) || []).map(({ port }) => port))
  const kept = new Map<string, number>()
  const promised: Array<number> = []
  for (const info of listed) {
    if (!info.port) continue
    const isOurs = info.stack === stack && (before.processes.has(info.name) || isSessionFrom(folder, info))
    // A port is given up only if another has taken it while its process did not run.
    if (isOurs && (info.status === "running" || !listening.has(info.port))) kept.set(info.name, info.port)
    else promised.push(info.port)
  }
  const ports = choosePorts(order.stack, kept, [...listening, ...promised])
  const specs = processes.map((spec) => ({
    ...withPorts(spec, (name) => ports.get(name)),
    ...(spec.logFile !== undefined && { logFile: resolve(folder, spec.logFile) }),
    ...(spec.schedule && { schedule: inZone(spec.schedule, order.baseEnv.TZ) }),
  }))
  return { ...order, stack: { ...order.stack, processes: specs, env: variablesOf(order.stack, ports) } }
})

/** Finds or makes a session for each process, and removes the stack's other sessions but for those in `ids`. */
export const assignSessions = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  order: UpOrder,
  before: Stack,
  ids: ReadonlyMap<string, string>,
  listed: ReadonlyArray<Info>,
) {
  const { name: stack, processes } = order.stack
  const wanted = startOrder(processes).map((spec) => ({ spec, program: programOf(spec, order) }))
  const removeAll = (infos: ReadonlyArray<Info>) =>
    Effect.forEach(infos, ({ id }) => Effect.ignore(sessions.remove({ id })), { concurrency: "unbounded" })

  // What an earlier daemon, or an earlier stack of this name, has left.
  const leftovers = listed.filter((info) => info.stack === stack && ids.get(info.name) !== info.id)
  // The same name in the same folder is the same process, whose id and logs go on.
  const isKept = ({ name, cwd, source }: Info) =>
    !ids.has(name) &&
    wanted.some(
      ({ spec, program }) =>
        spec.name === name && (program.cwd === cwd || (source && source.folder === order.source?.folder)),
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
    const fields = { name, stack, state: "waiting", pending: true, hold: order.hold } as const
    const info = old ?? (yield* sessions.create({ ...program, ...settings, ...fields }))
    if (!old) made.push(info)
    const port = typeof spec.port === "number" ? spec.port : info.port && null
    const source = order.source ?? (info.source && null)
    const nextRunAt = spec.schedule ? undefined : info.nextRunAt && null
    const isChanged = old && !isDeepStrictEqual(before.processes.get(name)?.spec, spec)
    if (isChanged || port !== info.port || !isDeepStrictEqual(source, info.source))
      yield* Effect.ignore(
        sessions.update({ id: info.id, ...(isChanged && settings), supervision: { port, source, nextRunAt } }),
      )
    return { spec, id: info.id }
  })
  return { assigned: yield* Effect.tapError(Effect.forEach(wanted, assign), () => removeAll(made)), dropped }
})

const changeOf = (before: Process | undefined, after: Process | undefined): UpResult["processes"][number]["change"] => {
  if (after === undefined || after.want === "removed") return "removed"
  if (after.want !== "up") return "idle"
  if (before?.want !== "up" || before.phase.is === "failed") return "started"
  return before.spec === after.spec ? "unchanged" : "restarted"
}

/** What became of each process: the removed ones first, then the others in start order. */
export const upResult = (
  { stack }: UpOrder,
  before: Stack,
  after: Stack,
  ids: ReadonlyMap<string, string>,
  dropped: ReadonlyArray<Info>,
): UpResult => {
  const rank = new Map(startOrder(stack.processes).map(({ name }, index) => [name, index]))
  const processes = [...ids]
    .map(([name, id]) => {
      const process = after.processes.get(name)
      const port = process?.spec.port
      return {
        name,
        id,
        change: changeOf(before.processes.get(name), process),
        ...(typeof port === "number" && { port }),
      }
    })
    .sort((a, b) => (rank.get(a.name) ?? -1) - (rank.get(b.name) ?? -1))
  const gone = dropped.map(({ name, id }) => ({ name, id, change: "removed" }) as const)
  const { name, env = {} } = stack
  return { stack: name, processes: [...gone, ...processes], ...(Object.keys(env).length > 0 && { env }) }
}
