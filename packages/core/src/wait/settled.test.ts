import { expect, it } from "vitest"
import { makeChangeDetector, screenContent } from "./settled.ts"

/** Which of these frames of one row, after the first, count as change. */
const changes = (frames) => {
  const hasChanged = makeChangeDetector()
  return frames.map((frame) => hasChanged(screenContent([frame], { patterns: [], rows: [] }))).slice(1)
}

it.each([
  [["⠋ Building", "⠙ Building", "⠹ Building"]],
  [["| wait", "/ wait", "- wait", "\\ wait"]],
  [["· Pondering… (59s)", "✻ Pondering… (1m 0s)", "* Pondering… (1m 1s)"]],
  [["top - 09:59:59 up", "top - 10:00:00 up"]],
  [["9:59 AM", "10:00 PM"]],
  [["took 950ms   |", "took 1.2 s    |", "took 1h2m3s  |"]],
  [["Elapsed: 9", "Elapsed: 10"]],
])("ticking is not change: %j", (frames) => expect(changes(frames)).not.toContain(true))

it.each([
  [["The answer", "The answer is", "The answer is 4", "The answer is 42"]],
  [["[#   ]", "[##  ]", "[### ]"]],
  [["[⣿⣀⣀]", "[⣿⣿⣀]", "[⣿⣿⣿]"]],
  [["█▏", "█▎", "█▍"]],
  [["⠋ 10%", "⠙ 11%"]],
  [["3 steps", "4 steps"]],
  [["1 MB", "2 MB"]],
  [["", "12:00:01"]],
  [["tests .", "tests ..", "tests ...", "tests ...."]],
  [["idle", "busy", "idle", "busy"]],
])("progress is change: %j", (frames) => expect(changes(frames)).not.toContain(false))

it("an unknown animation stops being change once it has come round", () => {
  const frames = ["Loading.", "Loading..", "Loading..."]
  expect(changes([...frames, ...frames])).toEqual([true, true, false, false, false])
})
