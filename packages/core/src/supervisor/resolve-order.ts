import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import type { Info } from "../domain/info.ts"
import type { FilledUpRequest } from "./api.ts"
import type { Stack } from "./model.ts"
import type { Monitor } from "./monitor.ts"
import { choosePorts, variablesOf, withPorts } from "./ports.ts"
import { isSessionFrom } from "./stack-names.ts"
import { inZone } from "./timetable.ts"

/** Fills in what an `up` request leaves open: every port becomes a number, and every log file's path absolute. */
export const resolveOrder = Effect.fnUntraced(function* (
  order: FilledUpRequest,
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
    const isOurs = info.stack === stack && (before.processes.has(info.name) || isSessionFrom({ folder }, info))
    // A port is given up only if another has taken it while its process did not run.
    if (isOurs && (info.status === "running" || !listening.has(info.port))) kept.set(info.name, info.port)
    else promised.push(info.port)
  }
  // Programs that share no daemon may start the same process in one folder at once. A temporary stack's name is random.
  const ports = choosePorts(order.temporary ? { ...order.stack, folder: stack } : order.stack, kept, [
    ...listening,
    ...promised,
  ])
  const specs = processes.map((spec) => ({
    ...withPorts(spec, (name) => ports.get(name)),
    ...(spec.logFile !== undefined && { logFile: resolve(folder, spec.logFile) }),
    ...(spec.schedule && { schedule: inZone(spec.schedule, order.baseEnv.TZ) }),
  }))
  return { ...order, stack: { ...order.stack, processes: specs, env: variablesOf(order.stack, ports) } }
})
