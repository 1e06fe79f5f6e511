// Gives processes their ports, and fills in `${NAME.port}` wherever a stack refers to one.
import * as Effect from "effect/Effect"
import { hash } from "node:crypto"
import type { Env } from "../domain/basics.ts"
import type { Health, ProcessSpec, StackSpec } from "./spec.ts"

/** Above the ports that people pick, and below those that the system hands out. */
const autoPorts = { first: 20_000, count: 12_768 }

/** Whether a port is in the range that automatic ports come from. */
export const isAutoPort = (port: number): boolean => port >= autoPorts.first && port < autoPorts.first + autoPorts.count

const reference = /\$\{([^{}]+)\.port\}/g

/** How a stack refers to a process's port. */
export const portReference = (name: string): string => `\${${name}.port}`

/** Gives the port of a process, which is referred to at `path` in a spec. */
type Lookup = (name: string, path: ReadonlyArray<string>) => number | undefined

const filled = (text: string, lookup: Lookup, path: ReadonlyArray<string>) =>
  text.replace(reference, (all, name: string) => String(lookup(name, path) ?? all))

const filledEnv = (env: Env, lookup: Lookup): Env =>
  Object.fromEntries(Object.entries(env).map(([key, value]) => [key, filled(value, lookup, ["env", key])]))

/** A spec with its references filled in, its own `PORT`, and its port as its probe if it has no other. */
export const withPorts = (spec: ProcessSpec, lookup: Lookup): ProcessSpec => {
  const { name, args, env, ready, health, stop, on } = spec
  const argv = ([command, ...rest]: readonly [string, ...Array<string>], ...path: Array<string>) =>
    [command, ...rest.map((each) => filled(each, lookup, path))] as const
  const probe = <P extends Health>({ portOf, ...rest }: P, key: string) => ({
    ...rest,
    ...(portOf !== undefined && { port: lookup(portOf, [key, "port"]) ?? 1 }),
    ...(rest.http !== undefined && { http: filled(rest.http, lookup, [key, "http"]) }),
    ...(rest.exec && { exec: argv(rest.exec, key, "exec") }),
  })
  const port = spec.port === undefined ? undefined : lookup(name, ["port"])
  return {
    ...spec,
    ...(args && { args: args.map((each) => filled(each, lookup, ["command"])) }),
    ...(env && { env: filledEnv(env, lookup) }),
    ...(port !== undefined && { port, env: { PORT: String(port), ...filledEnv(env ?? {}, lookup) }, ready: { port } }),
    ...(ready && { ready: probe(ready, "ready") }),
    ...(health && { health: probe(health, "health") }),
    ...(stop?.command && { stop: { ...stop, command: argv(stop.command, "stop", "command") } }),
    ...(on && {
      on: Object.fromEntries(Object.entries(on).map(([event, hook]) => [event, hook && argv(hook, "on", event)])),
    }),
  }
}

/**
 * The port of each process that has one. An automatic port is the one in `kept`, or else the first free one from a
 * place that depends only on the folder and the name, so that it is the same after the daemon has been away.
 */
export const choosePorts = (
  { folder, processes }: StackSpec,
  kept: ReadonlyMap<string, number>,
  busy: Iterable<number>,
): ReadonlyMap<string, number> => {
  const ports = new Map(
    processes.flatMap(({ name, port }) => (typeof port === "number" ? [[name, port] as const] : [])),
  )
  const fixed = new Set(ports.values())
  const taken = new Set([...busy, ...fixed, ...kept.values()])
  for (const { name } of processes.filter(({ port }) => port === "auto")) {
    const old = kept.get(name) ?? 0
    let position = Number.parseInt(hash("sha1", `${folder}\0${name}`).slice(0, 8), 16)
    const at = () => autoPorts.first + (position % autoPorts.count)
    for (let left = autoPorts.count; left > 0 && taken.has(at()); left--) position++
    const port = old >= autoPorts.first && !fixed.has(old) ? old : at()
    ports.set(name, port)
    taken.add(port)
  }
  return ports
}

/** As `choosePorts`, but an automatic port that `claim` refuses counts as busy. `claim` is asked once for each. */
export const claimPorts = Effect.fnUntraced(function* (
  stack: StackSpec,
  kept: ReadonlyMap<string, number>,
  busy: ReadonlyArray<number>,
  claim: (port: number) => Effect.Effect<boolean>,
) {
  const [settled, refused] = [new Map(kept), new Set<number>()]
  let unclaimed = stack.processes.flatMap(({ name, port }) => (port === "auto" ? name : []))
  while (true) {
    const ports = choosePorts(stack, settled, [...busy, ...refused])
    const losers: Array<string> = []
    for (const name of unclaimed) {
      const port = ports.get(name) ?? 0
      // A refused port comes again only if the whole range is taken.
      if (refused.has(port) || (yield* claim(port))) settled.set(name, port)
      else {
        settled.delete(name)
        refused.add(port)
        losers.push(name)
      }
    }
    if (losers.length === 0) return ports
    unclaimed = losers
  }
})

/** The names by which a process's port is known: its own, and that of its replica set if they share the port. */
export const portNamesOf = ({ name, sharePort, replicaOf }: ProcessSpec): ReadonlyArray<string> =>
  sharePort && replicaOf ? [replicaOf, name] : [name]

/** The variables for a program that uses a stack: its own, and each port as `NAME_PORT`. */
export const variablesOf = ({ env = {} }: StackSpec, ports: ReadonlyMap<string, number>): Env => ({
  ...Object.fromEntries(
    Array.from(ports, ([name, port]) => [`${name.toUpperCase().replace(/\W/g, "_")}_PORT`, `${port}`]),
  ),
  ...filledEnv(env, (name) => ports.get(name)),
})
