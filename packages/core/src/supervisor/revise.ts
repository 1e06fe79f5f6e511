// Merges a new version of a stack's file into the running stack, where only a part of the new version is to apply.
import * as Effect from "effect/Effect"
import { InvalidRequest } from "../domain/errors.ts"
import { fromCaller } from "../process/caller.ts"
import { type StackReader, upFromCaller, type FilledUpRequest } from "./api.ts"
import { withDependencies } from "./order.ts"
import type { Caller } from "./run.ts"
import type { StackSpec } from "./spec.ts"
import { describeFlaw, flawsOf } from "./validate.ts"

const refuse = (why: string) => new InvalidRequest({ message: `${why}; \`ptyard up\` applies the whole file` })

export const noLongerInFile = (name: string): InvalidRequest => refuse(`"${name}" is no longer in its stack's file`)

/**
 * Rebuilds the `up` request of a stack whose settings are no longer stored, from its file and the caller's environment.
 */
export const readAgain = Effect.fnUntraced(function* (
  reader: (typeof StackReader)["Service"],
  name: string,
  source: FilledUpRequest["source"] | null,
  { baseEnv, inherit }: Caller,
) {
  if (!reader || !source) {
    const message = `the settings of the stack "${name}" are no longer stored, since none of it could run; bring it up again`
    return yield* new InvalidRequest({ message })
  }
  const caller = fromCaller({ baseEnv, inherit })
  const stack = { ...(yield* reader(source, caller.baseEnv)), name }
  return upFromCaller({ stack, source, baseEnv: caller.baseEnv, inherit: caller.inherit })
})

/**
 * Updates an `up` request with the settings that `fresh` has for some processes, and adds any new processes that they
 * depend on. The other processes stay as they are.
 */
const withRevised = (
  order: FilledUpRequest,
  fresh: StackSpec,
  names: ReadonlyArray<string>,
): FilledUpRequest | InvalidRequest => {
  const needed = withDependencies(fresh.processes, names)
  const specs = new Map(order.stack.processes.map((spec) => [spec.name, spec]))
  for (const spec of fresh.processes)
    if (names.includes(spec.name) || (needed.has(spec.name) && !specs.has(spec.name))) specs.set(spec.name, spec)
  const processes = [...specs.values()]
  const [flaw] = flawsOf(processes)
  if (flaw)
    return refuse(`"${names.join('", "')}" as it is now does not fit the processes that run (${describeFlaw(flaw)})`)
  return { ...order, stack: { ...order.stack, folder: fresh.folder ?? order.stack.folder, processes } }
}

/**
 * The `up` request to restart these processes with, or undefined if the current request still applies. `caller` is given
 * if the stack's settings are no longer stored, and must all be read again.
 */
export const revisedOrder = Effect.fnUntraced(function* (
  reader: (typeof StackReader)["Service"],
  old: FilledUpRequest,
  names: ReadonlyArray<string>,
  caller: Caller | false,
) {
  const whole = caller ? yield* readAgain(reader, old.stack.name, old.source, caller) : undefined
  const fresh = whole?.stack ?? (reader && old.source && (yield* reader(old.source, old.baseEnv)))
  if (!fresh) return undefined
  const gone = names.find((name) => !fresh.processes.some((spec) => spec.name === name))
  if (gone !== undefined) return yield* noLongerInFile(gone)
  const next = whole ?? withRevised(old, fresh, names)
  return next instanceof InvalidRequest ? yield* next : next
})

/**
 * Adds to an `up` request for a package.json the scripts of the earlier request, so that naming one script stops no
 * other.
 */
export const withEarlierScripts = (order: FilledUpRequest, earlier: FilledUpRequest | undefined): FilledUpRequest => {
  const { source, stack } = order
  const more = earlier?.source?.scripts?.filter((script) => !source?.scripts?.includes(script)) ?? []
  if (!source?.scripts || !earlier || more.length === 0) return order
  const kept = earlier.stack.processes.filter(
    ({ name, replicaOf = name }) => more.includes(replicaOf) && !stack.processes.some((spec) => spec.name === name),
  )
  const scripts = [...source.scripts, ...more]
  return { ...order, source: { ...source, scripts }, stack: { ...stack, processes: [...stack.processes, ...kept] } }
}
