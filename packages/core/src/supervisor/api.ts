// The requests, results and errors of the `ProcessSupervisor` service.
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional } from "effect/Schema"
import { Env, Inheritance, Time } from "../domain/basics.ts"
import { InvalidRequest, type Unreachable } from "../domain/errors.ts"
import { ExitStatus, type Info, StackSource } from "../domain/info.ts"
import { CreateRequest } from "../domain/requests.ts"
import type { CreateError } from "../domain/sessions.ts"
import { Match } from "../domain/wait.ts"
import { absolute, fromCaller } from "../process/caller.ts"
import { Restart, StackSpec } from "./spec.ts"

const stack = Schema.String
const message = Schema.String

/** No stack of this name is up. */
export class StackNotFound extends Schema.TaggedError<StackNotFound>()("StackNotFound", { stack, message }) {}

export const stackNotUp = (stack: string, more = ""): StackNotFound =>
  new StackNotFound({ stack, message: `no stack named "${stack}" is up${more}` })

/** The error for a restart of what runs in a stack, when nothing does. */
export const nothingRuns = (stack: string | undefined): InvalidRequest =>
  new InvalidRequest({ message: `nothing of the stack "${stack}" is running; \`ptyard up\` starts it` })

/** A stack of this name is up from another folder. */
export class StackConflict extends Schema.TaggedError<StackConflict>()("StackConflict", { stack, message }) {}

export const folderConflict = (stack: string, folder: string): StackConflict =>
  new StackConflict({
    stack,
    message: `a stack named "${stack}" is up from ${folder}; take it down there, or give one of them another name`,
  })

/** A stack did not become ready: the process `process`, whose session is `id`, failed, was stopped or took too long. */
export class StackNotReady extends Schema.TaggedError<StackNotReady>()("StackNotReady", {
  stack,
  process: Schema.String,
  id: Schema.String,
  reason: Schema.Literals(["failed", "timeout"]),
  message,
}) {}

/** Any error that is particular to the `ProcessSupervisor` service. */
export const SupervisorError = Schema.Union([StackNotFound, StackConflict, StackNotReady])
export type SupervisorError = typeof SupervisorError.Type

/** A stack to bring up, or a new version of one that is up. */
export const UpRequest = Schema.Struct({
  stack: StackSpec,
  /** Start only these, and what they depend on. Default: all but those with `autostart: false`. */
  names: optional(Schema.Array(Schema.String)),
  /** Default: the caller's environment. A change in it restarts nothing, and holds from each process's next run. */
  baseEnv: optional(Env),
  /** Default: the caller's umask, limits, priority and processors. They hold like `baseEnv`. */
  inherit: optional(Inheritance),
  /** If the stack is up, it keeps its `baseEnv` and `inherit`, and `source` is read again with that environment. */
  keepEnv: optional(Schema.Boolean),
  /** Where the stack was read from. A `restart` of one of its processes then reads it again. */
  source: optional(StackSource),
  /** Return only once the processes that are restarted or removed have been stopped, but for those `rolling`. */
  awaitStops: optional(Schema.Boolean),
  /** As in `CreateRequest`. */
  hold: optional(Schema.Boolean),
  /** For `Process`: the stack runs only in pending sessions that the caller has made and owns, and is never resumed. */
  temporary: optional(Schema.Boolean),
})
export type UpRequest = typeof UpRequest.Type

/** Fills in this process's folder, environment and limits where a request leaves them open. */
export const upFromCaller = (request: UpRequest) => {
  const { cwd: folder, baseEnv, inherit } = fromCaller({ ...request, cwd: absolute(request.stack.folder) })
  return { ...request, stack: { ...request.stack, folder }, baseEnv, inherit }
}

export type FilledUpRequest = ReturnType<typeof upFromCaller>

/**
 * What `up` does with each process, in start order. One that is `idle` was not asked for, and is not running.
 * `stack` is the name that the stack has been given, which differs from its own if it runs `sideBySide`, or if another
 * file of its folder has that name.
 */
export const UpResult = Schema.Struct({
  stack,
  processes: Schema.Array(
    Schema.Struct({
      name: Schema.String,
      id: Schema.String,
      change: Schema.Literals(["started", "restarted", "unchanged", "idle", "removed"]),
      port: Schema.optionalKey(Schema.Int),
      /** It is a replica that is replaced in its turn. `awaitReady` waits for that, and fails if the change does. */
      rolling: Schema.optionalKey(Schema.Literal(true)),
      /** With `awaitStops`: what its stop had to kill, if anything. */
      killed: Schema.optionalKey(Schema.Array(Schema.String)),
    }),
  ),
  /** If the stack has ports or variables of its own: those variables, and each process's port as `NAME_PORT`. */
  env: Schema.optionalKey(Env),
})
export type UpResult = typeof UpResult.Type

/** A stack to stop. */
export const DownRequest = Schema.Struct({
  /** Default: the one stack that is up from `folder`. */
  stack: optional(stack),
  /** Refuse if the stack is up from another folder than this. */
  folder: optional(Schema.String),
  /** With `folder`: where the stack was read from, since a folder can have the stacks of several files. */
  source: optional(StackSource),
  /** Send SIGKILL to all at once, also in the middle of an earlier `down`. */
  kill: optional(Schema.Boolean),
})
export type DownRequest = typeof DownRequest.Type

/** A stack to wait for. Default `names`: all that were asked to run. Default `timeout`: none but each probe's own. */
export const AwaitReadyRequest = Schema.Struct({
  stack,
  names: optional(Schema.Array(Schema.String)),
  timeout: optional(Time),
})
export type AwaitReadyRequest = typeof AwaitReadyRequest.Type

/** Names one stack. */
export const StackTarget = Schema.Struct({ stack })
export type StackTarget = typeof StackTarget.Type

/** How a stack's run ended. `process` is the one that decided it, or null when there was nothing left to run. */
export const StackEnd = Schema.Struct({ exitCode: Schema.Int, process: Schema.NullOr(Schema.String), message })
export type StackEnd = typeof StackEnd.Type

/** A single session to keep running. */
export const StartRequest = Schema.Struct({ ...CreateRequest.fields, restart: Restart })
export type StartRequest = typeof StartRequest.Type

/** What a supervisor asks the owner of a process with `askOwner`. */
export const Ask = Schema.TaggedUnion({
  /** Is the run ready? */
  Check: {},
  /** The run's `log` probe has matched. The run is ready once the owner has heard that. */
  Matched: { groups: Match.fields.groups, named: Match.fields.named },
  /** How long until the restart after run number `epoch`? With `afresh`, the schedule begins again. */
  Delay: { exit: ExitStatus, afresh: Schema.Boolean, epoch: Schema.Int },
})
export type Ask = typeof Ask.Type

/** An open question. Its `token` is never used again, so a late answer counts for nothing. */
export const Question = Schema.Struct({ token: Schema.String, ask: Ask })
export type Question = typeof Question.Type

/** A check has passed unless it has a `failure`. Without a `delay`, in milliseconds, restarting is over. */
export const Answer = Schema.Struct({ failure: optional(Schema.String), delay: optional(Schema.Number) })
export type Answer = typeof Answer.Type

/** The id of a session, the token of the question about it that the caller has `seen`, and any answer to that. */
export const QuestionRequest = Schema.Struct({
  id: Schema.String,
  seen: optional(Schema.String),
  answer: optional(Answer),
})
export type QuestionRequest = typeof QuestionRequest.Type

/**
 * How a supervisor reads a stack again, for the `restart` of a process that was brought up with a `source`. Without
 * one, it runs what it ran before. `StackFile.reader` is the one that the daemon has.
 */
export const StackReader = Context.Reference<
  ((source: StackSource, env: Env) => Effect.Effect<StackSpec, InvalidRequest>) | undefined
>("@ptyard/core/StackReader", { defaultValue: () => undefined })

/** How any request about a stack that is up can fail. */
export type StackLookupError = StackNotFound | InvalidRequest | Unreachable

/** The operations of the `ProcessSupervisor` service. */
export interface ProcessSupervisorApi {
  /** Starts a stack, or applies a new version of it. It returns once every process has a session. */
  readonly up: (request: UpRequest) => Effect.Effect<UpResult, StackConflict | CreateError>
  /** Stops a stack, dependents first, and returns its sessions, which stay readable. */
  readonly down: (request: DownRequest) => Effect.Effect<ReadonlyArray<Info>, StackLookupError | StackConflict>
  /** Waits until the processes are ready or have completed, and fails as soon as one cannot be. */
  readonly awaitReady: (request: AwaitReadyRequest) => Effect.Effect<void, StackLookupError | StackNotReady>
  /** Waits until a process has failed for good, or nothing is left to run. It stops nothing. */
  readonly awaitEnd: (request: StackTarget) => Effect.Effect<StackEnd, StackLookupError>
  /** Starts one session with a restart policy, outside any stack. */
  readonly start: (request: StartRequest) => Effect.Effect<Info, CreateError>
  /**
   * For `Process`, whose probes and schedules stay in the program that has them. It waits until a session's oldest open
   * question is another than the one `seen`, and gives that question, or null if there is none.
   */
  readonly nextQuestion: (request: QuestionRequest) => Effect.Effect<Question | null, InvalidRequest | Unreachable>
}
