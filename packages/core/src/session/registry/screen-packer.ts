import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import { monotonicMs } from "../../runtime/monotonic.ts"

/** A screen that nobody has written or read for this long is packed, that is, compressed. */
const packAfterMs = 5000

/** With more screens unpacked than this, idle screens are packed sooner: the allocator never returns the peak's memory. */
const manyScreens = 16

/** Packing and unpacking cost some 20 ms, so a screen that was needed again soon is given longer the next time. */
const patience = { firstMs: 50, maxMs: 60_000, factor: 4, soonMs: 15_000 }

/** Packs away the screens that are not in use, which changes nothing that a reader can see. */
export const makeScreenPacker = Effect.gen(function* () {
  const clock = yield* Clock.Clock
  const unpacked = new Set<{ packIfIdle(): boolean }>()
  const joined = yield* Queue.sliding<void>(1)

  yield* Effect.gen(function* () {
    yield* unpacked.size > 0 ? Effect.timeoutOption(Queue.take(joined), "1 second") : Queue.take(joined)
    for (const screen of unpacked) if (screen.packIfIdle()) yield* Effect.yieldNow
  }).pipe(Effect.ignoreCause({ log: "Unhandled" }), Effect.forever, Effect.forkScoped)

  /** Tracks one screen, which `pack` compresses. `touch` must precede each use of the screen. */
  const track = (pack: () => void) => {
    let [patienceMs, touchedAt, packedAt] = [patience.firstMs, 0, -Infinity]
    const screen = {
      packIfIdle: () => {
        const now = monotonicMs(clock)
        if (now - touchedAt < Math.max(patienceMs, unpacked.size > manyScreens ? 0 : packAfterMs)) return false
        packedAt = now
        unpacked.delete(screen)
        pack()
        return true
      },
    }
    const touch = () => {
      touchedAt = monotonicMs(clock)
      if (unpacked.has(screen)) return
      const soon = touchedAt - packedAt < patience.soonMs
      patienceMs = soon ? Math.min(patienceMs * patience.factor, patience.maxMs) : patience.firstMs
      unpacked.add(screen)
      Queue.offerUnsafe(joined, undefined)
    }
    const forget = (): void => {
      unpacked.delete(screen)
    }
    return { touch, forget }
  }

  return { track }
})

export type ScreenPacker = Effect.Success<typeof makeScreenPacker>
