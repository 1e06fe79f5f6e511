// At a logout or a shutdown, the programs are signalled along with the daemon, or a moment sooner. Such an exit is
// neither a failure nor a completion, and `resume` must bring the program back.
import { constants } from "node:os"
import { neededAs, type Process, type Stack } from "./model.ts"
import { broughtUp } from "./transitions.ts"

/**
 * An exit at most this long before the daemon's signal is attributed to the same shutdown. Too long a window would
 * rerun a job that had just finished, so the window is shorter the more the exit looks like a job's normal end.
 */
const leadMillis = { bySignal: 5000, afterReady: 1000, beforeReady: 300 }

const shutdownSignals = ["SIGTERM", "SIGHUP", "SIGINT", "SIGKILL"] as const

const wasEndedByShutdown = (stack: Stack, { spec, phase }: Process, now: number) => {
  if ((phase.is !== "completed" && phase.is !== "failed") || phase.ending.by !== "program") return false
  const { exitCode } = phase.ending
  // A job is believed when it says that it has completed.
  const isJob = spec.ready?.completed || neededAs(stack, "completed").has(spec.name)
  if (exitCode === 0 && isJob) return false
  const isBySignal = exitCode === null || shutdownSignals.some((name) => exitCode === 128 + constants.signals[name])
  return now - phase.at <= leadMillis[isBySignal ? "bySignal" : phase.wasReady ? "afterReady" : "beforeReady"]
}

/** The stack to save for `resume` when a signal ends the daemon: what the shutdown has ended still runs in it. */
export const beforeShutdown = (stack: Stack, now: number): Stack => {
  const ender = stack.processes.get(stack.end?.process ?? "")
  const wereUp = ender && wasEndedByShutdown(stack, ender, now) ? stack.upUntilEnd : undefined
  const running = { is: "running", stage: "spawning", since: now } as const
  const processes = new Map(stack.processes)
  for (const [name, process] of stack.processes) {
    const wasTakenDown = process.want === "down" && wereUp?.has(name) === true
    if (process.want !== "up" && !wasTakenDown) continue
    if (wasEndedByShutdown(stack, process, now)) processes.set(name, { ...broughtUp(process), phase: running })
    else if (wasTakenDown) processes.set(name, { ...process, want: "up" })
  }
  return { processes, end: wereUp ? undefined : stack.end }
}
