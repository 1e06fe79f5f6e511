import type { ProcessSpec } from "./spec.ts"

type Node = Pick<ProcessSpec, "name" | "dependsOn">

/** The names of the processes that this one depends on. */
export const dependenciesOf = (spec: Node): ReadonlyArray<string> => Object.keys(spec.dependsOn ?? {})

/** Processes in waves: each depends only on those of earlier waves. Those on or behind a cycle are left out. */
export const startWaves = <Spec extends Node>(specs: ReadonlyArray<Spec>): ReadonlyArray<ReadonlyArray<Spec>> => {
  const placed = new Set<string>()
  const waves: Array<ReadonlyArray<Spec>> = []
  for (;;) {
    const wave = specs.filter((spec) => !placed.has(spec.name) && dependenciesOf(spec).every((on) => placed.has(on)))
    if (wave.length === 0) return waves
    for (const spec of wave) placed.add(spec.name)
    waves.push(wave)
  }
}

export const startOrder = <Spec extends Node>(specs: ReadonlyArray<Spec>): Array<Spec> => startWaves(specs).flat()

/** A path of dependencies that ends where it began, if there is one. Every dependency must exist. */
export const findCycle = (specs: ReadonlyArray<Node>): ReadonlyArray<string> | undefined => {
  const stuck = new Map(specs.map((spec) => [spec.name, dependenciesOf(spec)]))
  for (const spec of startOrder(specs)) stuck.delete(spec.name)
  const path: Array<string> = []
  // Whatever is stuck depends on something that is stuck, so this walk must come round.
  for (let [name] = stuck.keys(); name !== undefined; name = stuck.get(name)?.find((on) => stuck.has(on))) {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name]
    path.push(name)
  }
  return undefined
}

/** The names of the processes that start without being named. */
export const autostarted = (specs: ReadonlyArray<ProcessSpec>): ReadonlyArray<string> =>
  specs.flatMap(({ name, autostart }) => (autostart === false ? [] : name))

/** These names, and all that they depend on. */
export const withDependencies = (specs: ReadonlyArray<Node>, names: Iterable<string>): ReadonlySet<string> => {
  const edges = new Map(specs.map((spec) => [spec.name, dependenciesOf(spec)]))
  const all = new Set(names)
  for (const name of all) for (const on of edges.get(name) ?? []) all.add(on)
  return all
}
