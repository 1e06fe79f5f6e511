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
  // Replicas that share a port are given it together, under the name of their set.
  const holders = new Map(processes.map(({ name, sharePort, replicaOf }) => [name, (sharePort && replicaOf) || name]))
  const holderOf = (name: string) => holders.get(name) ?? name
  const kept = new Map<string, number>()
  const promised: Array<number> = []
  for (const info of listed) {
    if (!info.port) continue
    const isOurs = info.stack === stack && (before.processes.has(info.name) || isSessionFrom({ folder }, info))
    // A port is given up only if another has taken it while its process did not run.
    const isFree = info.status === "running" || !listening.has(info.port)
    // Replicas that no longer share their port cannot all keep it.
    if (isOurs && isFree && ![...kept.values()].includes(info.port)) kept.set(holderOf(info.name), info.port)
    else promised.push(info.port)
  }
  const running = new Set(
    listed.flatMap((info) => (info.stack === stack && info.status === "running" ? info.port : [])),
  )
  const held = [...new Map(processes.map((spec) => [holderOf(spec.name), spec]))].map(([name, spec]) => ({
    ...spec,
    name,
  }))
  // A temporary stack's name is random, so it does not get the port that the last one has just left.
  const choice = { ...order.stack, processes: held, ...(order.temporary && { folder: stack }) }
  const claim = (port: number) => (running.has(port) ? Effect.succeed(true) : monitor.claimPort(port))
  const ports = new Map(yield* claimPorts(choice, kept, [...listening, ...promised], claim))
  for (const [name, holder] of holders) {
    const port = ports.get(holder)
    if (port !== undefined) ports.set(name, port)
  }
  const specs = processes.map((spec) => ({
    ...withPorts(spec, (name) => ports.get(name)),
    ...(spec.logFile !== undefined && { logFile: resolveLogFile(folder, spec.logFile) }),
    ...(spec.schedule && { schedule: inZone(spec.schedule, order.baseEnv.TZ) }),
  }))
  return { ...order, stack: { ...order.stack, processes: specs, env: variablesOf(order.stack, ports) } }
})
