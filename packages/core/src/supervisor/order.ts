// The dependencies among a stack's processes: start order, cycles, and what a process needs in all.
import * as Effect from "effect/Effect"
import * as Graph from "effect/Graph"
import * as Option from "effect/Option"
import { InvalidRequest } from "../domain/errors.ts"
import { didYouMean } from "../text/nearest.ts"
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
  const graph = Graph.directed<string, void>((draft) => {
    const nodes = new Map(specs.map(({ name }) => [name, Graph.addNode(draft, name)]))
    for (const spec of specs) {
      for (const on of dependenciesOf(spec)) Graph.addEdge(draft, nodes.get(spec.name)!, nodes.get(on)!, undefined)
    }
  })
  const cycle = Option.getOrUndefined(Graph.findCycle(graph))
  return cycle?.path.map((node) => Option.getOrThrow(Graph.getNode(graph, node)))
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

/** The processes that these names stand for. */
export const processesNamed = Effect.fnUntraced(function* (
  names: ReadonlyArray<string> | undefined,
  specs: ReadonlyArray<ProcessSpec>,
) {
  const found: Array<string> = []
  for (const wanted of names ?? []) {
    const members = specs.filter(({ name, replicaOf }) => name === wanted || replicaOf === wanted)
    const hint = () =>
      didYouMean(
        wanted,
        specs.flatMap(({ name, replicaOf }) => [name, replicaOf ?? name]),
      )
    if (members.length === 0)
      return yield* new InvalidRequest({ message: `the stack has no process "${wanted}"${hint()}` })
    found.push(...members.map(({ name }) => name))
  }
  return names && found
})
