import type { Clock } from "effect/Clock"
import type { SessionLog } from "../store/session-log.ts"
import { bufferBytes } from "./byte-ring.ts"
import type { SessionState } from "./state.ts"
import type { Milestone } from "./timeline.ts"

/**
 * The most that the ring keeps for a stalled lossless reader. A running program is held back long before this;
 * only the last bytes of run after run, which cannot be refused, add up to it.
 */
const maxHeldBytes = 64 * 1024 * 1024

type Unstamped<R> = R extends unknown ? Omit<R, "time"> : never

/** Puts what happens in a session where it is kept: first the log on disk, then the buffer and the screen. */
export const makeRecorder = (state: SessionState, log: SessionLog | undefined, clock: Clock) => {
  const slowest = () => {
    let offset = state.ring.end
    for (const hold of state.holds) offset = Math.min(offset, hold.offset)
    return offset
  }
  return {
    /** False while a lossless reader is a whole buffer behind. */
    hasRoom: () => state.ring.end - slowest() < bufferBytes,

    output: (data: Uint8Array) => {
      const { ring } = state
      log?.append({ _tag: "Output", time: clock.currentTimeMillisUnsafe(), data }, ring.end, state.info)
      ring.append(data)
      ring.trim(Math.max(slowest(), ring.end - maxHeldBytes))
      state.timeline.trim(ring.oldest)
      state.screen.write(data)
    },

    milestone: (event: Unstamped<Milestone["record"]>, extra: Pick<Milestone, "mark" | "status"> = {}) => {
      const record = { ...event, time: clock.currentTimeMillisUnsafe() }
      log?.append(record, state.ring.end, record._tag === "Exit" ? state.info : record)
      state.timeline.add({ offset: state.ring.end, record, ...extra })
      return record.time
    },
  }
}
