// Which changes of a process call for one of its hooks.
import { goalOf } from "./explain.ts"
import { type Action, evidenceOf, type Process, type Stack } from "./model.ts"
import type { Hooks } from "./spec.ts"

/** For each hook: a function that gives the evidence if the hook's event happened between `before` and `after`. */
const events: Record<keyof Hooks, (before: Process, after: Process) => string | undefined | false> = {
  // Once a run: a watcher that restarts its server on each save must not open the browser each time.
  ready: ({ phase: before }, { phase, spec }) =>
    before.is === "running" &&
    before.stage === "starting" &&
    phase.is === "running" &&
    phase.stage === "ready" &&
    goalOf(spec.ready),
  problem: (before, after) => evidenceOf(before) === undefined && evidenceOf(after),
  failed: (before, { phase, lastRun }) => {
    if (phase.is === "failed") return before.phase.is !== "failed" && `it ${phase.ending.cause}`
    return lastRun !== undefined && lastRun !== before.lastRun && lastRun.exitCode !== 0 && `it ${lastRun.cause}`
  },
}

export const hookActions = (before: Stack, after: Stack): Array<Action> =>
  [...after.processes].flatMap(([name, process]) => {
    const { spec, epoch } = process
    const old = before.processes.get(name)
    if (!spec.on || !old) return []
    return (["ready", "problem", "failed"] as const).flatMap((event): Array<Action> => {
      const evidence = spec.on?.[event] && events[event](old, process)
      return evidence ? [{ type: "hook", spec, epoch, event, evidence }] : []
    })
  })
