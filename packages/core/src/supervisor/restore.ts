// What becomes of a saved stack: under the same keeper it goes on as it stood, and otherwise `resume` brings it up again.
import type { Info } from "../domain/info.ts"
import { type Now, toWall } from "./clock.ts"
import type { Process } from "./model.ts"
import { startOrder } from "./order.ts"
import type { SavedProcess, SavedStack } from "./saved.ts"
import { broughtUp } from "./transitions.ts"

type Listed = ReadonlyMap<string, Info>

export interface Restored extends SavedProcess {
  /** Undefined if its session has gone. */
  readonly info: Info | undefined
  /** The process's session, if the current run has already been spawned in it. */
  readonly begun: Info | undefined
}

const isSettled = ({ phase }: Process) => phase.is === "completed" || phase.is === "failed"

const isLive = ({ want, phase }: Process) => want === "up" && ["running", "backoff", "scheduled"].includes(phase.is)

/**
 * Whether `resume` should start a process again. A missing session was removed by hand, unless it never ran and so was
 * never stored.
 */
const shouldResume = ({ id, process }: SavedProcess, listed: Listed) =>
  isLive(process) && (listed.has(id) || (process.epoch === 0 && process.phase.is === "scheduled"))

export const canResume = ({ processes }: SavedStack, listed: Listed): boolean =>
  processes.some((saved) => shouldResume(saved, listed))

/** The sessions that `resume` would run again, at once or when their dependencies allow. */
export const resumableIds = (processes: ReadonlyArray<Pick<SavedProcess, "id" | "process">>): Array<string> =>
  processes.some(({ process }) => isLive(process))
    ? processes.flatMap(({ id, process }) => (process.want === "up" && !isSettled(process) ? id : []))
    : []

const inStartOrder = ({ order, processes }: SavedStack) => {
  const ranks = new Map(startOrder(order?.stack.processes ?? []).map(({ name }, rank) => [name, rank]))
  const rankOf = ({ process }: SavedProcess) => ranks.get(process.spec.name) ?? ranks.size
  return processes.toSorted((a, b) => rankOf(a) - rankOf(b))
}

/** The error in converting between the wall clock and the monotonic clock, each of which is rounded to milliseconds. */
const roundingMillis = 1

/** The processes of a stack whose runs the keeper has held, each in the state that the earlier daemon saved. */
export const restoreForTakeOver = (saved: SavedStack, listed: Listed, now: Now): Array<Restored> =>
  inStartOrder(saved).map((each) => {
    const [info, { phase }] = [listed.get(each.id), each.process]
    if (!info) {
      // A job whose session was removed has still completed, for those that need it.
      const process: Process = {
        ...each.process,
        want: "stopped",
        phase: isSettled(each.process) ? phase : { is: "idle" },
      }
      return { ...each, info, begun: undefined, process }
    }
    const hasBegun =
      phase.is === "running" &&
      (phase.stage !== "spawning" ||
        info.status === "running" ||
        (info.startedAt ?? 0) >= toWall(phase.since, now) - roundingMillis)
    return { ...each, info, begun: hasBegun ? info : undefined }
  })

/**
 * The processes of a stack that `resume` brings up again. What had completed or failed stays so. A process that someone
 * has restarted by hand meanwhile is taken as it runs.
 */
export const restoreForResume = (saved: SavedStack, listed: Listed): Array<Restored> =>
  inStartOrder(saved).flatMap((each) => {
    const info = listed.get(each.id)
    const { want, phase } = each.process
    if (want === "removed") return []
    // The monotonic clock may have been reset by a reboot since the process ended.
    const longAgo = Number.MIN_SAFE_INTEGER
    const inactive: Process = {
      ...each.process,
      inheritedNeeds: undefined,
      phase: phase.is === "completed" || phase.is === "failed" ? { ...phase, at: longAgo } : { is: "idle" },
    }
    const isRunning = info?.status === "running"
    const process: Process =
      shouldResume(each, listed) || isRunning
        ? broughtUp(inactive)
        : { ...inactive, want: isLive(each.process) ? "stopped" : want }
    return { ...each, info, process, logged: { offset: 0 }, begun: isRunning ? info : undefined }
  })
