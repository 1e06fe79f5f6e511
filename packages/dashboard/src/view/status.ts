import type { ActivityState, Attention, Info } from "@ptyard/core"
import { formatDuration } from "@ptyard/core/internal/text"
import { activityOf, outageOf, stateOf } from "../model/list.ts"
import { type Model, uptimeOf } from "../model/model.ts"
import { minute } from "../model/refresh-rate.ts"
import type { Tone } from "./theme.tsx"

/** Each state has a symbol of its own kind, so that none depends on colour. */
const stateStyles: Record<string, readonly [symbol: string, tone: Tone]> = {
  running: ["●", "good"],
  ready: ["●", "good"],
  starting: ["◐", "accent"],
  pending: ["○", "dim"],
  waiting: ["○", "accent"],
  backoff: ["↻", "warn"],
  completed: ["✓", "good"],
  stopped: ["■", "dim"],
  blocked: ["⊘", "warn"],
  failed: ["✗", "bad"],
}

/** The symbol and tone of each activity. Here `blocked` means waiting for a person, and not for a dependency. */
const activityStyles: Record<ActivityState, readonly [symbol: string, tone: Tone]> = {
  idle: ["●", "good"],
  working: ["◐", "accent"],
  blocked: ["◆", "warn"],
  done: ["✓", "good"],
  error: ["✗", "bad"],
}

const formatUptime = (millis: number, seconds: boolean): string => {
  if (millis < minute) return seconds ? `${Math.max(0, Math.floor(millis / 1000))}s` : "<1m"
  return formatDuration(millis - (millis % minute))
}

const formatBytes = (bytes: number): string => {
  const mebibytes = bytes / 2 ** 20
  if (mebibytes < 999.5) return `${Math.max(1, Math.round(mebibytes))}M`
  return `${(mebibytes / 1024).toFixed(mebibytes < 10_188 ? 1 : 0)}G`
}

/** A run whose exit code was lost has neither succeeded nor failed, unless it died with its daemon. */
const outcomeOf = ({ exitCode, endedBy }: Info) => {
  if (exitCode === null && endedBy !== "daemon-crash") return "unknown"
  return exitCode === 0 ? "completed" : "failed"
}

/** What the list and the pane say of a session. A figure that does not apply is empty. */
export const statusOf = (model: Model, info: Info, seconds: boolean) => {
  const reachable = outageOf(model, info) === undefined
  const state = reachable ? stateOf(info) : "unknown"
  const ended = reachable && info.status === "exited"
  const running = reachable && info.status === "running"
  const activity = reachable ? activityOf(info) : undefined
  const ending = outcomeOf(info)
  const [symbol, tone] = activity
    ? activityStyles[activity.state]
    : (stateStyles[state === "exited" ? ending : state] ?? ["?", "dim"])
  const load = running ? model.loads.get(info.id) : undefined
  return {
    state,
    progress: activity && activity.progress !== null ? `${activity.progress}%` : "",
    symbol,
    tone,
    running,
    exit: ended && info.run > 0 ? `exit ${info.exitCode ?? "?"}` : "",
    uptime: running ? formatUptime(uptimeOf(model, info), seconds) : "",
    ports: load?.ports.map((port) => `:${port}`) ?? [],
    cpu: load?.cpu === undefined ? "" : `${Math.round(load.cpu)}%`,
    memory: load === undefined ? "" : formatBytes(load.memoryBytes),
  }
}

export const toneOf = ({ reason }: Attention): Tone =>
  reason === "crashed" || reason === "crash-loop" || reason === "problem" ? "bad" : "warn"
