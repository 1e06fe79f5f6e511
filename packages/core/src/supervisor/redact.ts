// A stack of which nothing can run again is saved without its settings, since any of them may hold a secret.
import type { FilledUpRequest } from "./api.ts"
import type { Process, Stack } from "./model.ts"
import { isActive } from "./progress.ts"
import { hasProbe, type ProcessSpec } from "./spec.ts"
import { hashOf } from "./spec-hash.ts"

/** Whether a stack may start a process without being asked to. */
export const needsSettings = (stack: Stack): boolean =>
  isActive(stack) || [...stack.processes.values()].some(({ want, spec }) => want === "up" && spec.watch !== undefined)

/** Whether a spec has been redacted. No valid spec has an empty command. */
const isRedactedSpec = ({ command }: ProcessSpec) => command === ""

/** Keeps what it takes to explain a process's state. */
const redactSpec = (spec: ProcessSpec): ProcessSpec => {
  const { name, dependsOn, autostart, replicaOf } = spec
  const completed = spec.ready?.completed
  return {
    name,
    command: "",
    dependsOn,
    autostart,
    replicaOf,
    ...((hasProbe(spec) || completed) && { ready: { completed } }),
  }
}

/** A process without its settings. `specHash` lets the next `up` leave a completed job alone if they are the same. */
export const redactProcess = (process: Process): Process => ({
  ...process,
  spec: redactSpec(process.spec),
  roll: process.roll && "spec" in process.roll ? undefined : process.roll,
  specHash: process.want === "up" ? (process.specHash ?? hashOf(process.spec)) : undefined,
})

export const redactOrder = (order: FilledUpRequest): FilledUpRequest => ({
  ...order,
  baseEnv: {},
  stack: { ...order.stack, env: undefined, processes: order.stack.processes.map(redactSpec) },
})

/** Whether a stack's settings must be read again before any of it can run. */
export const isRedacted = ({ processes }: Stack, order: FilledUpRequest | undefined): boolean =>
  [...processes.values()].some(({ spec }) => isRedactedSpec(spec)) ||
  order?.stack.processes.some(isRedactedSpec) === true

/** A stack whose redacted processes have these settings again, which by itself restarts none of them. */
export const withSettings = (stack: Stack, specs: ReadonlyArray<ProcessSpec>): Stack => {
  const processes = new Map(stack.processes)
  for (const spec of specs) {
    const process = processes.get(spec.name)
    if (process && isRedactedSpec(process.spec)) processes.set(spec.name, { ...process, spec })
  }
  return { ...stack, processes }
}
