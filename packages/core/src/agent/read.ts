import { inspect, type Reading } from "./inspect.ts"
import { pageOf, type Readable } from "./page.ts"
import type { Profile } from "./profile.ts"

/** How to read. */
export interface ReadOptions {
  /** Default: `Agent.profiles`. A list of one is used even if the screen shows none of its signs. */
  readonly profiles?: ReadonlyArray<Profile> | undefined
}

/**
 * Reads a coding agent's name, state and latest reply from its screen. Include the scrollback for a long reply. A
 * reply whose start has scrolled off the alternate screen is read as empty.
 */
export const read = (screen: Readable, options?: ReadOptions): Reading => {
  const page = pageOf(screen)
  const seen = inspect(page, options?.profiles)
  return { agent: seen.agent, state: seen.state, reply: page.alternate && !seen.showsStart ? "" : seen.reply }
}
