/** A daemon that lives this long has no part in a loop of crashes. */
export const steadyMs = 10_000

/** After this many deaths in a row, the next daemon still starts without a pause. */
const freeRestarts = 2

/**
 * The pause before the next daemon, after so many have died young. SIGKILL comes from outside, so the next daemon may
 * well live, and is not kept waiting long.
 */
export const pauseMs = (streak: number, wasKilled: boolean): number =>
  streak <= freeRestarts ? 0 : Math.min(100 * 2 ** (streak - freeRestarts - 1), wasKilled ? 400 : 30_000)
