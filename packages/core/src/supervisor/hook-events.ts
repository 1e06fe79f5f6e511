// Which changes of a process call for one of its hooks.
import { goalOf, loopStreak } from "./explain.ts"
import { type Action, evidenceOf, type Process, type Stack } from "./model.ts"
import { limitOf, resetsBackoff } from "./policy.ts"
import type { Hooks } from "./spec.ts"

/** A limit on restarts may never be reached, once the delays have grown. This many quick failures do not wait for it. */
const longStreak = 11

/** How many quick failures in a row count as a failure of the process, although it is still being restarted. */
const failingStreak = ({ spec }: Process) => (limitOf(spec).max === Infinity ? loopStreak : longStreak)

/** A process fails when it enters a crash loop, or when it is given up outside such a loop. */
const failure = (before: Process, after: Process) => {
  const { phase, lastRun, streak, spec } = after
  if (phase.is === "backoff") {
    const isNew = before.phase.is !== "backoff" && streak === failingStreak(after) && phase.ending.exitCode !== 0
    return isNew && `it ${phase.ending.cause}, and has ended ${streak} times in a row`
  }
  const wasLooping = before.streak >= failingStreak(before)
  if (phase.is === "failed") {
    const uptime = before.phase.is === "running" ? phase.at - before.phase.since : 0
    const endsLoop = wasLooping && !resetsBackoff(spec, phase.ending, uptime)
    return before.phase.is !== "failed" && !endsLoop && `it ${phase.ending.cause}`
  }
  const hasFailedRun = lastRun !== undefined && lastRun !== before.lastRun && lastRun.exitCode !== 0
  return hasFailedRun && !wasLooping && `it ${lastRun.cause}`
}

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
  failed: failure,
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
