import * as Effect from "effect/Effect"
import type { Info } from "../domain/info.ts"
import type { FilledUpRequest } from "./api.ts"
import { resolveLogFile } from "./log-file.ts"
import type { Stack } from "./model.ts"
import type { Monitor } from "./monitor.ts"
import { claimPorts, variablesOf, withPorts } from "./ports.ts"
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
  const running = new Set(
    listed.flatMap((info) => (info.stack === stack && info.status === "running" ? info.port : [])),
  )
  // A temporary stack's name is random, so it does not get the port that the last one has just left.
  const seeded = order.temporary ? { ...order.stack, folder: stack } : order.stack
  const ports = yield* claimPorts(seeded, kept, [...listening, ...promised], (port) =>
    running.has(port) ? Effect.succeed(true) : monitor.claimPort(port),
  )
  const specs = processes.map((spec) => ({
    ...withPorts(spec, (name) => ports.get(name)),
    ...(spec.logFile !== undefined && { logFile: resolveLogFile(folder, spec.logFile) }),
    ...(spec.schedule && { schedule: inZone(spec.schedule, order.baseEnv.TZ) }),
  }))
  return { ...order, stack: { ...order.stack, processes: specs, env: variablesOf(order.stack, ports) } }
})
