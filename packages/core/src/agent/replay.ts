// Reads a turn that was printed faster than the scrollback could be watched, by drawing its output again in slices.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Size } from "../domain/basics.ts"
import { makeEmulator } from "../terminal/emulator/emulator.ts"
import { scrollbackRows } from "../terminal/emulator/grid.ts"
import type { Observer } from "./observer.ts"
import { type Page, pageOf, stitch } from "./page.ts"

const LF = 0x0a

/** All that was drawn since the offset `from`, as far as the session's buffer still has it. */
export const replaySince = Effect.fnUntraced(function* (observer: Observer, from: number, size: Size) {
  const emulator = makeEmulator(size)
  const end = yield* observer.offset
  let page: Page | undefined
  let lines = 0
  const read = () => {
    page = stitch(page, pageOf(emulator.read({ scrollback: true })))
    return page
  }

  const draw = (data: Uint8Array) => {
    let start = 0
    for (let at = data.indexOf(LF); at >= 0; at = data.indexOf(LF, at + 1)) {
      if (++lines % (scrollbackRows / 4) !== 0) continue
      emulator.write(data.subarray(start, at + 1))
      start = at + 1
      read()
    }
    emulator.write(data.subarray(start))
  }

  yield* observer.sessions.output({ id: observer.id, from, skip: true }).pipe(
    Stream.takeUntil(({ offset, data }) => offset + data.length >= end),
    Stream.runForEach(({ data }) => Effect.sync(() => draw(data))),
  )
  return read()
})
