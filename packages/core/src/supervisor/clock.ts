// The supervisor measures lengths of time on the monotonic clock, and reads the wall clock only for the calendar.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { monotonicMs } from "../runtime/monotonic.ts"

/** One moment on both clocks, in milliseconds. */
export interface Now {
  /** All processes share this clock until the machine reboots, so a time on it holds for every daemon of one keeper. */
  readonly monotonic: number
  readonly wall: number
}

export const readClocks: Effect.Effect<Now> = Clock.clockWith((clock) =>
  Effect.sync(() => ({
    monotonic: Math.floor(monotonicMs(clock)),
    wall: clock.currentTimeMillisUnsafe(),
  })),
)

/** What the wall clock, as it is set now, showed at a monotonic time. */
export const toWall = (time: number, now: Now): number => time + now.wall - now.monotonic

export const toMonotonic = (time: number, now: Now): number => time + now.monotonic - now.wall
