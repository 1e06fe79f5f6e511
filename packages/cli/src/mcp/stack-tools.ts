// The tools that start, inspect and stop a stack of supervised processes.
import { type Info, ProcessSupervisor, Sessions } from "@ptyard/core"
import { shortened, shownState } from "@ptyard/core/internal/text"
import * as Tool from "effect/ai/Tool"
import * as Toolkit from "effect/ai/Toolkit"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { HostFlag, refuseHostFlag, WorkspaceFlag } from "../connection.ts"
import { lastLinesOf } from "../logs/merge.ts"
import { findStack } from "../selection.ts"
import { readStack } from "../stack/file.ts"
import { takeNamedStackDown } from "../stack/take-down.ts"
import { longCall, longCallDependencies } from "./long-call.ts"
import { failureWith, fit, summary, withToolFailure } from "./reply.ts"
import { between, Count, defaultWorkMs, maxMs, optionalParameter, Summary, ToolFailure } from "./schema.ts"

const stack = Schema.String.annotate({ description: "The stack's name" })

const Process = Schema.Struct({
  ...Summary.fields,
  stack: Schema.NullOr(Schema.String),
  why: Schema.NullOr(Schema.String),
  restarts: Schema.Int,
})
const processes = { processes: Schema.Array(Process), total: Schema.Int }

const start = Tool.make("start_stack", {
  description:
    "Starts the processes of a project's stack file (ptyard.yaml, Procfile, mprocs or process-compose; else what its npm run dev does) in their order, keeps them running, and waits until all are ready. If the stack is up, only what has changed or is broken is restarted. It is an error, with the last lines, if one fails. Each process is a session.",
  parameters: Schema.Struct({
    file: optionalParameter(Schema.String, "The stack file, or its folder. Default: this server's folder"),
    names: optionalParameter(Schema.Array(Schema.String), "Only these processes, and what they depend on"),
    wait: optionalParameter(Schema.Boolean, "Default: true"),
    timeoutMs: optionalParameter(between(1, maxMs), `For the wait; the stack stays up. Default: ${defaultWorkMs}`),
  }),
  success: Schema.Struct({ stack: Schema.String, warnings: Schema.Array(Schema.String), ...processes }),
  failure: ToolFailure,
  dependencies: [...longCallDependencies, ProcessSupervisor, HostFlag, WorkspaceFlag],
})

const inspect = Tool.make("inspect_stack", {
  description:
    'Lists the processes of a stack, the first that fit out of "total", each with its state, why it is in that state, and how often it was restarted.',
  parameters: Schema.Struct({
    stack: optionalParameter(Schema.String, "The stack's name. Default: all stacks"),
    skip: optionalParameter(Count, "Leave out this many"),
  }),
  success: Schema.Struct(processes),
  failure: ToolFailure,
  dependencies: [Sessions],
}).annotate(Tool.Readonly, true)

const stop = Tool.make("stop_stack", {
  description: "Stops a stack's processes, dependents first. Their logs stay readable.",
  parameters: Schema.Struct({ stack }),
  success: Schema.Struct(processes),
  failure: ToolFailure,
  dependencies: [ProcessSupervisor, Sessions],
})

const restart = Tool.make("restart_stack", {
  description:
    "Restarts the running processes of a stack, or the named ones, in the order of their dependencies, and waits until they are ready. Named replicas are replaced one at a time. It is an error, with the last lines, if one fails.",
  parameters: Schema.Struct({
    stack,
    names: optionalParameter(Schema.Array(Schema.String), "Only these processes"),
    dependents: optionalParameter(Schema.Boolean, "Also restart what needs them, jobs included"),
    timeoutMs: optionalParameter(between(1, maxMs), `For the wait; the restart goes on. Default: ${defaultWorkMs}`),
  }),
  success: Schema.Struct(processes),
  failure: ToolFailure,
  dependencies: longCallDependencies,
})

export const stackTools = Toolkit.make(start, inspect, restart, stop)

/** The sessions of the stack that has exactly this name, or of all stacks. */
const membersOf = (name: string | undefined) =>
  Sessions.use((sessions) =>
    Effect.map(sessions.list(), (all) =>
      all.filter((info) => info.stack !== null && (name ?? info.stack) === info.stack),
    ),
  )

const statesIn = (name: string) =>
  Effect.map(membersOf(name), (all) => all.map((info) => `${info.name}: ${shownState(info)}`).join(", "))

const listing = <A extends object>(fields: A, infos: ReadonlyArray<Info>, skip = 0) => {
  const all = infos.slice(skip).map((info) => ({
    ...summary(info),
    stack: info.stack,
    why: info.why && shortened(info.why, 300),
    restarts: info.restarts,
  }))
  return fit(all.length, (count) => ({ ...fields, processes: all.slice(0, count), total: infos.length }))
}

const failWithLastLines = ({ id, message }: { readonly id: string; readonly message: string }) =>
  Effect.flatMap(lastLinesOf(id), (lines) => failureWith(message, "Its last lines", lines.join("\n")))

export const stackHandlers = stackTools.toLayer({
  start_stack: Effect.fnUntraced(function* ({ file, names: given, wait = true, timeoutMs: timeout = defaultWorkMs }) {
    yield* refuseHostFlag("start_stack")
    const supervisor = yield* ProcessSupervisor
    const loaded = yield* readStack(file === undefined ? [] : [file], given)
    const names = given?.length ? given : undefined
    const { stack: name } = yield* supervisor.up({ stack: loaded.stack, source: loaded.source, names })
    const ready = Effect.catchTag(
      supervisor.awaitReady({ stack: name, names, timeout }),
      "StackNotReady",
      failWithLastLines,
    )
    if (wait) yield* longCall(ready, statesIn(name))
    const warnings = loaded.warnings.slice(0, 5).map((warning) => shortened(warning, 300))
    return listing({ stack: name, warnings }, yield* membersOf(name))
  }, withToolFailure),

  inspect_stack: Effect.fnUntraced(function* ({ stack: name, skip }) {
    const members = name === undefined ? yield* membersOf(undefined) : yield* findStack(name)
    return listing({}, members, skip)
  }, withToolFailure),

  restart_stack: Effect.fnUntraced(function* ({ stack: name, names, dependents, timeoutMs: timeout = defaultWorkMs }) {
    const [member] = yield* findStack(name)
    if (!member?.stack) return yield* failureWith(`no stack is named "${name}"`, "")
    const request = { id: member.id, names: names?.length ? names : undefined, dependents, timeout }
    const restarting = Effect.catchTag((yield* Sessions).restartStack(request), "WaitFailed", failWithLastLines)
    return listing({}, yield* longCall(restarting, statesIn(member.stack)))
  }, withToolFailure),

  stop_stack: Effect.fnUntraced(function* ({ stack: name }) {
    const stopped = yield* takeNamedStackDown(name)
    const survivors = stopped.flatMap((info) => info.survivors)
    if (survivors.length > 0) return yield* failureWith(`these could not be ended: ${survivors.join(", ")}`, "")
    return listing({}, stopped)
  }, withToolFailure),
})
