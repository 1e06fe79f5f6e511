import * as Duration from "effect/Duration"
import { keyNames, parseChord } from "../terminal/input/keys.ts"
import { didYouMean } from "../text/nearest.ts"
import { patternProblem } from "../wait/pattern.ts"
import { logPathOf } from "./log-file.ts"
import { dependenciesOf, findCycle } from "./order.ts"
import { neverCompletes } from "./policy.ts"
import { withPorts } from "./ports.ts"
import { type Health, maxProcesses, type ProcessSpec, type Readiness, tooManyProcesses } from "./spec.ts"
import { timetableFlaw } from "./timetable.ts"

/** Something wrong with a stack. `path` leads to it from the list of processes: a name, then keys. */
export interface Flaw {
  readonly path: ReadonlyArray<string>
  readonly message: string
}

/** The error message for the first of these keys that does not exist, if there is one. */
export const unknownKeyIn = (keys: ReadonlyArray<string> = []): string | undefined => {
  const key = keys.find((each) => parseChord(each) === undefined)
  return key === undefined ? undefined : `unknown key "${key}"${didYouMean(key, keyNames)}`
}

function* commandFlaws(path: ReadonlyArray<string>, program: string | undefined): Generator<Flaw> {
  if (program?.trim() === "") yield { path, message: "is empty" }
}

function* probeFlaws(path: ReadonlyArray<string>, probe: Readiness & Health, kinds: ReadonlyArray<keyof Readiness>) {
  const given = [...kinds, "auto" as const, "completed" as const]
    .filter((kind) => probe[kind] !== undefined)
    .map(String)
  if (probe.askOwner && probe.log === undefined) given.push("check")
  if (given.length !== 1) {
    const has = given.length === 0 ? "none" : given.join(" and ")
    yield { path, message: `needs exactly one of ${kinds.join(", ")}, and has ${has}` }
  }
  if (probe.http !== undefined && !(/^https?:\/\//i.test(probe.http) && URL.canParse(probe.http))) {
    yield { path: [...path, "http"], message: `"${probe.http}" is not a URL such as http://localhost:3000/` }
  }
  yield* commandFlaws([...path, "exec"], probe.exec?.[0])
  for (const key of ["interval", "timeout"] as const) {
    if (Duration.toMillis(probe[key] ?? 1) <= 0) yield { path: [...path, key], message: "must be more than zero" }
  }
  const message = typeof probe.log === "string" && patternProblem(probe.log)
  if (message) yield { path: [...path, "log"], message }
}

function* problemFlaws({ name, problems }: ProcessSpec): Generator<Flaw> {
  const sources = (problems ? (problems.rules ?? []) : []).flatMap(({ on, off }) => [on, off ?? on])
  const message = sources.map(patternProblem).find(Boolean)
  if (message) yield { path: [name, "problems"], message }
}

/** A spec with a dummy port in place of each reference, and a flaw for each reference that cannot be resolved. */
const withTrialPorts = (spec: ProcessSpec, all: ReadonlyMap<string, ProcessSpec>) => {
  const flaws = new Map<string, Flaw>()
  const withPort = () => [...all.values()].flatMap(({ name, port }) => (port === undefined ? [] : name))
  const tried = withPorts(spec, (name, path) => {
    if (all.get(name)?.port !== undefined) return 1
    if ([...all.values()].some(({ replicaOf, sharePort }) => sharePort && replicaOf === name)) return 1
    // In a stack without ports, `${server.port}` is some other program's business, as in a Spring setting.
    if (withPort().length === 0 && path.at(-1) !== "port") return undefined
    const message = all.has(name)
      ? `${name} has no port; give it one, such as "port: auto"`
      : `there is no process "${name}" whose port this could be${didYouMean(name, withPort())}`
    flaws.set(`${path} ${name}`, { path: [spec.name, ...path], message })
    return 1
  })
  return { spec: tried, flaws: flaws.values() }
}

function* processFlaws(written: ProcessSpec, all: ReadonlyMap<string, ProcessSpec>): Generator<Flaw> {
  const { spec, flaws } = withTrialPorts(written, all)
  const { name } = spec
  yield* flaws
  if (all.get(name) !== written) yield { path: [name], message: "two processes have this name" }
  yield* commandFlaws([name, "command"], spec.command)
  for (const on of dependenciesOf(spec)) {
    const path = [name, "dependsOn", on]
    const dependency = all.get(on)
    if (dependency === undefined) {
      const others = [...all.keys()].filter((other) => other !== name)
      yield { path, message: `there is no process "${on}"${didYouMean(on, others)}` }
    } else if (spec.dependsOn?.[on] === "completed" && neverCompletes(dependency)) {
      yield { path, message: `${on} can never complete, because its restart policy is always` }
    }
  }
  if (spec.ready) yield* probeFlaws([name, "ready"], spec.ready, ["log", "port", "http", "exec"])
  if (spec.ready?.completed && neverCompletes(spec))
    yield { path: [name, "ready"], message: `${name} can never complete, because its restart policy is always` }
  if (spec.sharePort && spec.port === undefined)
    yield { path: [name, "sharePort"], message: 'needs a port, such as "port: 3000"' }
  if (spec.health) yield* probeFlaws([name, "health"], spec.health, ["port", "http", "exec"])
  if (spec.stop?.keys && spec.stop.signal) yield { path: [name, "stop"], message: "takes a signal or keys, not both" }
  const message = unknownKeyIn(spec.stop?.keys)
  if (message) yield { path: [name, "stop", "keys"], message }
  for (const key of Object.keys(spec.env ?? {})) {
    if (!/^[^=\0]+$/.test(key)) yield { path: [name, "env", key], message: "is not the name of a variable" }
  }
  if (spec.watch?.includes("")) yield { path: [name, "watch"], message: "has an empty path" }
  if (logPathOf(spec) === "") yield { path: [name, "logFile"], message: "is empty" }
  for (const [event, hook] of Object.entries(spec.on ?? {})) yield* commandFlaws([name, "on", event], hook?.[0])
  yield* problemFlaws(spec)
  const unfollowable = spec.schedule && timetableFlaw(spec.schedule)
  if (unfollowable) yield { path: [name, "schedule"], message: unfollowable }
  if (spec.schedule && neverCompletes(spec))
    yield {
      path: [name, "schedule"],
      message: "does not go with the restart policy always, under which a job never ends",
    }
}

/** What keeps these processes from being run as a stack, beyond what their Schema checks. */
export const flawsOf = (specs: ReadonlyArray<ProcessSpec>): ReadonlyArray<Flaw> => {
  if (specs.length === 0) return [{ path: [], message: "there are no processes to run" }]
  if (specs.length > maxProcesses) return [{ path: [], message: tooManyProcesses(specs.length) }]
  const all = new Map(specs.map((spec) => [spec.name, spec]))
  const flaws = specs.flatMap((spec) => [...processFlaws(spec, all)])
  const cycle = flaws.length === 0 ? findCycle(specs) : undefined
  if (cycle === undefined) return flaws
  const [first = "", second = ""] = cycle
  return [{ path: [first, "dependsOn", second], message: `the dependencies form a cycle: ${cycle.join(" -> ")}` }]
}

/** A flaw as one line. */
export const describeFlaw = ({ path, message }: Flaw): string =>
  path.length === 0 ? message : `${path.join(".")}: ${message}`
