// Runs a process's hooks (its `on` commands). A hook runs beside the process, and nothing waits for it.
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import { check, type CommandContext } from "./checks.ts"
import type { Action } from "./model.ts"
import { Hooks } from "./spec.ts"

const hookLimit = "30 seconds"

/**
 * How long a closing supervisor waits for running hooks, such as one that reports the failure which ended a foreground
 * run.
 */
const closingLimit = "5 seconds"

export const makeHookRunner = Effect.gen(function* () {
  const running = yield* FiberMap.make<string, void, never>()
  yield* Effect.addFinalizer(() =>
    Effect.interruptible(Effect.timeoutOption(FiberMap.awaitEmpty(running), closingLimit)),
  )

  /** Starts a hook, unless it still runs from last time. `onEnd` is told how it failed, if it did. */
  const run = (
    id: string,
    { spec, event, evidence }: Extract<Action, { type: "hook" }>,
    context: CommandContext,
    onEnd: (failure: string | undefined) => Effect.Effect<void>,
  ) => {
    const variables = { PTYARD_NAME: spec.name, PTYARD_EVENT: event, PTYARD_EVIDENCE: evidence }
    const hook = check(
      { exec: spec.on?.[event] },
      { ...context, env: { ...context.env, ...variables } },
      hookLimit,
    ).pipe(
      Effect.onInterrupt(() => Effect.logWarning(`the ${event} hook of ${spec.name} was cut short`)),
      Effect.tap((failure) =>
        failure ? Effect.logWarning(`the ${event} hook of ${spec.name} failed (${failure})`) : Effect.void,
      ),
      Effect.flatMap(onEnd),
    )
    return Effect.asVoid(FiberMap.run(running, `${id} ${event}`, hook, { onlyIfMissing: true }))
  }

  return {
    run,
    /** Ends the hooks of a session that is gone. */
    cancel: (id: string) =>
      Effect.forEach(Object.keys(Hooks.fields), (event) => FiberMap.remove(running, `${id} ${event}`), {
        discard: true,
      }),
  }
})

export type HookRunner = Effect.Success<typeof makeHookRunner>
