// Processes as scoped resources. Each call brings up a temporary stack, in sessions that this program owns.
import type * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { randomBytes } from "node:crypto"
import { Session } from "../../client/session.ts"
import type { Env } from "../../domain/basics.ts"
import { InvalidRequest, Unreachable } from "../../domain/errors.ts"
import { type CreateError, Sessions } from "../../domain/sessions.ts"
import type { Match } from "../../domain/wait.ts"
import { absolute } from "../../process/caller.ts"
import { withSessionsClock } from "../../runtime/sessions-clock.ts"
import { readyTimeoutMillis } from "../policy.ts"
import { ProcessSupervisor } from "../service.ts"
import { answerQuestions } from "./answers.ts"
import { failWithOutput, type ProcessNotReady } from "./not-ready.ts"
import { type Check, type Spec, split, type Stack, validateSpec, validateStack, type ValidStack } from "./spec.ts"

/** A supervised process that has become ready. */
export interface Handle {
  /** Its port, which stays the same over restarts. Reading it throws if the process was given none. */
  readonly port: number
  /** The groups that its `log` probe last matched, from the first; empty for any other probe. */
  readonly groups: Match["groups"]
  /** The named groups of that match. */
  readonly named: Match["named"]
  readonly session: Session
}

/** A stack that has become ready. */
export interface StackHandle {
  /** The name that it runs under: its own, with a random suffix. */
  readonly name: string
  /** Its own variables, and each port as `NAME_PORT`. */
  readonly env: Env
  /** By name. */
  readonly processes: Readonly<Record<string, Handle>>
}

/** How starting a process or a stack can fail. */
export type StartError = ProcessNotReady | CreateError

type Services = ProcessSupervisor | Sessions

/** An object's `port`. Where there is none, no number would be right, so reading it throws. */
const withPort = <A extends object>(target: A, name: string, port: number | undefined) => {
  const get = () => {
    if (port !== undefined) return port
    throw new InvalidRequest({ message: `${name} has no port; give it one, such as port: "auto"` })
  }
  return Object.defineProperty(target, "port", { get, enumerable: port !== undefined }) as A & Pick<Handle, "port">
}

const runCheck = (check: Check<unknown>, process: Pick<Handle, "port">) =>
  Effect.suspend(() => {
    const result = check(process)
    return Effect.isEffect(result) ? result : Effect.fail("it gave no Effect; wrap a promise in Effect.tryPromise")
  })

const bringUp = Effect.fnUntraced(function* ({ timeout, ...given }: ValidStack) {
  const [supervisor, sessions] = [yield* ProcessSupervisor, yield* Sessions]
  // A name of its own keeps the stack apart from its like in other programs, and from one that a person has brought up.
  const name = `${[...given.name].slice(0, 100).join("")}@${randomBytes(4).toString("hex")}`
  const parts = given.processes.map(split)
  // The sessions are made first, so that they are owned before anything runs in them.
  const members = yield* Effect.forEach(parts, (part) => {
    const { command, size, logLimit } = part.spec
    const request = {
      name: part.spec.name,
      command,
      size,
      logLimit,
      stack: name,
      workspaceFolder: absolute(given.folder),
      state: "waiting",
      pending: true,
    } as const
    return Effect.map(Session.spawn(request), (session) => ({ ...part, session }))
  })
  yield* Effect.addFinalizer(() => Effect.ignore(supervisor.down({ stack: name })))
  const stack = { ...given, name, processes: parts.map(({ spec }) => spec) }
  const result = yield* supervisor.up({ stack, temporary: true })

  const handles = yield* Effect.forEach(
    members,
    Effect.fnUntraced(function* ({ spec, check, schedule, session }) {
      const port = result.processes.find(({ id }) => id === session.id)?.port
      const matched: Pick<Handle, "groups" | "named"> = { groups: [], named: {} }
      const handle: Handle = withPort({ ...matched, session }, spec.name, port)
      const answering = answerQuestions(supervisor, session.id, {
        check: check ? runCheck(check, withPort({}, spec.name, port)) : Effect.void,
        schedule: schedule ?? Schedule.recurs(0),
        onMatch: ({ groups, named }) => Object.assign(handle, { groups, named }),
      })
      if (spec.ready?.askOwner || schedule) yield* Effect.forkScoped(answering)
      return [spec.name, handle] as const
    }),
  )
  yield* Effect.catchTag(supervisor.awaitReady({ stack: name, timeout }), "StackNotReady", (error) =>
    failWithOutput(sessions, error),
  )
  return { name, env: result.env ?? {}, processes: Object.fromEntries(handles) } satisfies StackHandle
})

/** Brings a stack up in a scope of its own, so that a failure or an interruption ends it at once. */
const acquire = <R>(valid: ValidStack) =>
  Effect.flatMap(
    Effect.flatMap(Effect.scope, Scope.fork),
    (scope) =>
      bringUp(valid).pipe(
        Effect.catchTag(["StackNotFound", "StackConflict"], () =>
          Effect.fail(new Unreachable({ message: `${valid.name} was removed while it was starting` })),
        ),
        Scope.provide(scope),
        withSessionsClock,
        Effect.onExit((exit) => (exit._tag === "Failure" ? Scope.close(scope, exit) : Effect.void)),
      ),
    // Validation has erased what the probes and schedules need, which is `R`.
  ) as Effect.Effect<StackHandle, StartError, Services | Scope.Scope | R>

/**
 * Starts a stack, and waits until it is ready. When the scope closes, its processes are stopped, dependents first, and
 * their sessions are removed.
 */
export const stack = <R = never, R2 = never>(
  spec: Stack<R, R2>,
): Effect.Effect<StackHandle, StartError, ProcessSupervisor | Sessions | Scope.Scope | R | R2> =>
  Effect.withSpan(Effect.flatMap(validateStack(spec), acquire<R | R2>), "Process.stack")

/**
 * Starts a supervised process, and waits until it is ready; with neither a probe nor a port, only until it is running.
 * When the scope closes, its whole tree is ended.
 */
export const start = <R = never, R2 = never>(
  spec: Spec<R, R2>,
): Effect.Effect<Handle, StartError, ProcessSupervisor | Sessions | Scope.Scope | R | R2> =>
  Effect.gen(function* () {
    const valid = yield* validateSpec(spec)
    // A schedule may restart a broken process for ever, and the caller must still learn that it is broken.
    const probeTimeout = Duration.toMillis(valid.processes[0]?.ready?.timeout ?? readyTimeoutMillis)
    const { processes } = yield* acquire<R | R2>({ ...valid, timeout: valid.timeout ?? probeTimeout + 60_000 })
    return processes[valid.name] as Handle
  }).pipe(Effect.withSpan("Process.start"))

/**
 * A process as a service. Given an effect for its spec, it needs what that effect needs, so it starts after the
 * processes that it uses and stops before them.
 */
export const layer = <I, R = never, R2 = never, E = never, R3 = never>(
  service: Context.Key<I, Handle>,
  spec: Spec<R, R2> | Effect.Effect<Spec<R, R2>, E, R3>,
): Layer.Layer<I, StartError | E, Exclude<ProcessSupervisor | Sessions | R | R2 | R3, Scope.Scope>> =>
  Layer.effect(service, Effect.flatMap(Effect.isEffect(spec) ? spec : Effect.succeed(spec), start<R, R2>))
