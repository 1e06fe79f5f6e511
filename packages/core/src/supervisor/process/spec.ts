// What `Process` takes, and how that is split into plain data for a supervisor and the code that stays in this program.
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import * as Struct from "effect/Struct"
import { Name, Time } from "../../domain/basics.ts"
import type { ExitStatus } from "../../domain/info.ts"
import { uniqueName } from "../../domain/names.ts"
import { validator } from "../../domain/validate.ts"
import { portReference } from "../ports.ts"
import { type Health, ProcessSpec, Readiness, RestartOptions, RestartPolicy, StackSpec } from "../spec.ts"

/** One check of readiness. It is made again until it succeeds with anything but `false`. */
export type Check<R = never> = (process: { readonly port: number }) => Effect.Effect<unknown, unknown, R>

/** How to tell that a run is ready: a check, a pattern for its output, or a probe with options such as `timeout`. */
export type Probe<R = never> =
  | Check<R>
  | RegExp
  | (Omit<Readiness, "askOwner"> & { readonly check?: Check<R> | undefined })

/** The delays before restarts. */
export type Delays<R> = Schedule.Schedule<unknown, ExitStatus, unknown, R>

/** When to run a process again. A bare `Schedule` restarts it after each failure, for as long as the schedule goes on. */
export type Restart<R = never> =
  | RestartPolicy
  | Delays<R>
  | (Omit<typeof RestartOptions.Type, "schedule" | "askOwner"> & { readonly schedule?: Delays<R> | undefined })

/** A process of a stack. `$PORT` in its arguments, variables and probes stands for its own port. */
export interface StackMember<R = never, R2 = never> extends Omit<ProcessSpec, "ready" | "restart"> {
  /** Default: once its `port` takes connections. With no port either, it need only be running, unless another needs it. */
  readonly ready?: Probe<R> | undefined
  /** Default: `never`. */
  readonly restart?: Restart<R2> | undefined
}

const onlyInStacks = ["name", "dependsOn", "autostart", "replicaOf", "endsStack"] as const

/** A process on its own. `R` is what its probe needs, and `R2` what its restart schedule needs. */
export interface Spec<R = never, R2 = never> extends Omit<StackMember<R, R2>, (typeof onlyInStacks)[number]> {
  /** Default: that of its command. */
  readonly name?: string | undefined
  /** How long it has to become ready, over all restarts. Default: a minute more than its probe's `timeout`. */
  readonly timeout?: Duration.Input | undefined
}

/** Processes that are brought up together. Any `StackSpec` is one. */
export interface Stack<R = never, R2 = never> extends Omit<StackSpec, "processes"> {
  readonly processes: ReadonlyArray<StackMember<R, R2>>
  /** How long all have to become ready. Default: no limit but each probe's own. */
  readonly timeout?: Duration.Input | undefined
}

const AnyCheck = Schema.declare((value): value is Check<unknown> => Predicate.isFunction(value), {
  expected: "a function that gives an Effect",
})
const AnyDelays = Schema.declare((value): value is Delays<unknown> => Schedule.isSchedule(value), {
  expected: "a Schedule",
})

/** A `StackMember` with its shorthands written out. */
const Member = Schema.Struct({
  ...ProcessSpec.fields,
  ready: optional(
    Schema.Struct({ ...Struct.omit(Readiness.fields, ["askOwner"]), check: optional(AnyCheck) }).check(
      Schema.makeFilter(({ check, log }) => !check || log === undefined || "a probe takes check or log, not both"),
    ),
  ),
  restart: optional(
    Schema.Union([
      RestartPolicy,
      Schema.Struct({ ...Struct.omit(RestartOptions.fields, ["askOwner"]), schedule: optional(AnyDelays) }),
    ]),
  ),
})
type Member = typeof Member.Type

const Single = Schema.Struct({
  ...Struct.omit(Member.fields, onlyInStacks),
  name: optional(Name),
  timeout: optional(Time),
})
const Several = Schema.Struct({ ...StackSpec.fields, processes: Schema.Array(Member), timeout: optional(Time) })

/** A stack that has been validated. */
export type ValidStack = typeof Several.Type

const probeOptions = (ready: Probe<unknown> | undefined) => {
  if (ready instanceof RegExp) return { log: ready }
  // A bare Effect is refused as a `check`, which says what to write instead.
  return Predicate.isFunction(ready) || Effect.isEffect(ready) ? { check: ready } : ready
}

/** Writes out a spec's shorthands. The spec has not been validated yet, so it may have any shape. */
const expand = (spec: Spec<unknown, unknown>) => {
  if (!Predicate.isObject(spec)) return spec
  const { ready, restart } = spec
  return {
    ...spec,
    ready: probeOptions(ready),
    restart: Schedule.isSchedule(restart) ? { policy: "on-failure", schedule: restart } : restart,
  }
}

/** Validates a single process, and gives it as a stack of one. */
export const validateSpec = (given: Spec<unknown, unknown>) =>
  Effect.map(validator(Single)(expand(given) as typeof Single.Type), ({ timeout, ...spec }) => {
    const name = spec.name ?? uniqueName(spec.command, new Set())
    return { name, timeout, processes: [{ ...spec, name }] } satisfies ValidStack
  })

/** Validates a stack. */
export const validateStack = (given: Stack<unknown, unknown>) =>
  validator(Several)(
    (Array.isArray(given?.processes) ? { ...given, processes: given.processes.map(expand) } : given) as ValidStack,
  )

/** A spec in which `$PORT` and `${PORT}` have become references to its own port, if it has one. */
const withOwnPort = (spec: ProcessSpec): ProcessSpec => {
  const { name, port, args, env, ready, health } = spec
  if (port === undefined) return spec
  const fill = (text: string) => text.replace(/\$PORT\b|\$\{PORT\}/g, () => portReference(name))
  const fillProbe = <P extends Health>(probe: P): P => ({
    ...probe,
    ...(probe.http !== undefined && { http: fill(probe.http) }),
    ...(probe.exec && { exec: probe.exec.map(fill) }),
  })
  return {
    ...spec,
    args: args?.map(fill),
    env: env && Object.fromEntries(Object.entries(env).map(([key, value]) => [key, fill(value)])),
    ready: ready && fillProbe(ready),
    health: health && fillProbe(health),
  }
}

const readinessOf = ({ check, ...ready }: NonNullable<Member["ready"]>, { name, port }: Member): Readiness => {
  if (check || ready.log !== undefined) return { ...ready, askOwner: true }
  const kinds = [ready.port, ready.portOf, ready.http, ready.exec, ready.auto, ready.completed]
  // Options alone, such as a `timeout`, are for the probe that a process with a port has anyway.
  return port !== undefined && kinds.every((kind) => kind === undefined) ? { ...ready, portOf: name } : ready
}

const restartOf = (restart: Member["restart"]): ProcessSpec["restart"] => {
  if (typeof restart !== "object") return restart
  const { schedule, ...options } = restart
  return schedule ? { ...options, max: options.max ?? Infinity, askOwner: true } : options
}

/** A process as a supervisor takes it, and the code that the supervisor will ask this program to run. */
export const split = (member: Member) => {
  const { ready, restart } = member
  return {
    spec: withOwnPort({ ...member, ready: ready && readinessOf(ready, member), restart: restartOf(restart) }),
    check: ready?.check,
    schedule: typeof restart === "object" ? restart.schedule : undefined,
  }
}
