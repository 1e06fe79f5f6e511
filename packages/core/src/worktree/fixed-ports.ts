// Finds the fixed ports of a stack that are in use, where a probe could pass on another checkout's server.
import * as Effect from "effect/Effect"
import { type Info, isUp } from "../domain/info.ts"
import { Sessions } from "../domain/sessions.ts"
import { locateWorkspace } from "../process/folders.ts"
import { sample } from "../process/sampler.ts"
import { localPortOf } from "../supervisor/checks.ts"
import type { ProcessSpec, StackSpec } from "../supervisor/spec.ts"

/** Whether a process that has no `port` has this number in its command, its probe or its `PORT`. */
const mentions = ({ port: own, args, ready, env }: ProcessSpec, port: number) =>
  own === undefined && new RegExp(`\\b${port}\\b`).test(JSON.stringify([args, ready?.exec, env?.PORT]))

/** A line for each process of a stack that needs a port which is taken. The stack itself must not be up. */
export const portConflictsOf = Effect.fnUntraced(function* ({ folder = ".", processes }: StackSpec) {
  const sessions = yield* Sessions
  const { repository } = locateWorkspace(folder)
  const [listed, usage] = [yield* sessions.list(), yield* sessions.usage()]
  const listeners = (yield* Effect.promise(() => sample().catch(() => undefined)))?.listeners ?? []
  const portsOf = (info: Info) => [
    ...(usage.find(({ id }) => id === info.id)?.ports ?? []),
    ...(info.port && isUp(info) ? [info.port] : []),
  ]
  const holders = new Map(listed.flatMap((info) => portsOf(info).map((port) => [port, info] as const)))

  const conflictOf = (spec: ProcessSpec) => {
    const declared = [spec.port, localPortOf(spec.ready)].filter((port) => typeof port === "number")
    const isTwin = (info: Info) => info.repository === repository && info.name === spec.name
    const implied = listed.filter(isTwin).flatMap((info) => portsOf(info).filter((port) => mentions(spec, port)))
    // With `owner: any`, the process stands for a server that no checkout owns.
    const isTaken = (port: number) =>
      spec.ready?.owner === "any"
        ? holders.get(port)?.repository === repository
        : holders.has(port) || listeners.some((listener) => listener.port === port)
    const port = [...declared, ...implied].find(isTaken)
    if (port === undefined) return []
    const holder = holders.get(port)
    const who = holder ? `${holder.workspace}/${holder.name}` : "another program"
    return `"${spec.name}" needs port ${port}, which ${who} has; give it \`port: auto\`, and have it listen on $PORT`
  }
  return processes.filter(({ autostart }) => autostart !== false).flatMap(conflictOf)
})
