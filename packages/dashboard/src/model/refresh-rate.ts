// How often a dashboard that nobody touches wakes up. Each waking costs a few milliseconds, most of them for cold code.
import { clamp, type Model, sessionOf, uptimeOf } from "./model.ts"
import { sessionsInView } from "./workspaces.ts"

export const minute = 60_000

/** Each uptime that counts seconds is redrawn every second. With more such uptimes than this, none shows seconds. */
const maxTickingUptimes = 12

/** Whether the sessions in their first minute show their seconds. */
export const showsSeconds = (model: Model): boolean => {
  const young = sessionsInView(model).filter((info) => info.status === "running" && uptimeOf(model, info) < minute)
  return young.length > 0 && young.length <= maxTickingUptimes
}

/** Whether the next second can change anything. Minutes need no clock of their own: they move with each sample of usage. */
export const needsClock = (model: Model): boolean =>
  model.notice !== undefined ||
  (model.lookingSince !== undefined && Boolean(sessionOf(model, model.selected)?.attention)) ||
  showsSeconds(model)

/**
 * Milliseconds between samples of CPU and memory. A sample costs the daemon and the dashboard in proportion to the
 * number of sessions.
 */
export const usageInterval = ({ sessions = [] }: Model): number => clamp(sessions.length * 50, 2000, 30_000)
