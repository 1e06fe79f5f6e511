import type { Clock } from "effect/Clock"
import type { SessionLog } from "../store/session-log.ts"
import { bufferBytes } from "./byte-ring.ts"
import { drawFor } from "./draw.ts"
import type { SessionState } from "./state.ts"
import type { Milestone } from "./timeline.ts"

/**
 * The most that the ring keeps for a stalled lossless reader. A running program is held back long before this;
 * only the last bytes of run after run, which cannot be refused, add up to it.
 */
const maxHeldBytes = 64 * 1024 * 1024

type Unstamped<R> = R extends unknown ? Omit<R, "time"> : never

/** Puts what happens in a session where it is kept: the screen, the log on disk and the buffer, always in step. */
export const makeRecorder = (state: SessionState, log: SessionLog | undefined, clock: Clock) => {
  const slowest = () => {
    let offset = state.ring.end
    for (const hold of state.holds) offset = Math.min(offset, hold.offset)
    return offset
  }
  return {
    /** False while a lossless reader is a whole buffer behind. */
    hasRoom: () => state.ring.end - slowest() < bufferBytes,

    /** Takes as much of a batch as can be drawn in `millis`, and says how much. With 0, it takes all and draws none. */
    output: (batch: Uint8Array, millis: number): number => {
      const { ring } = state
      const data = millis === 0 ? batch : batch.subarray(0, drawFor(millis, state.screen, state.info, batch))
      log?.append({ _tag: "Output", time: clock.currentTimeMillisUnsafe(), data }, ring.end, state.info)
      ring.append(data)
      ring.trim(Math.max(slowest(), ring.end - maxHeldBytes))
      state.timeline.trim(ring.oldest)
      return data.length
    },

    milestone: (event: Unstamped<Milestone["record"]>, extra: Pick<Milestone, "mark" | "status"> = {}) => {
      const record = { ...event, time: clock.currentTimeMillisUnsafe() }
      log?.append(record, state.ring.end, record._tag === "Exit" ? state.info : record)
      state.timeline.add({ offset: state.ring.end, record, ...extra })
      return record.time
    },
  }
}
