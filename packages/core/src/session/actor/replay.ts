// Rebuilds a stored session's buffer, screen and shells from its checkpoint and its log, in short turns.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { bufferBytes } from "../../buffer/byte-ring.ts"
import type { OutputBuffer } from "../../buffer/output-buffer.ts"
import type { ShellTracker } from "../../shell/tracker.ts"
import type { Checkpoint } from "../../store/checkpoint.ts"
import type { Entry } from "../../store/log-format.ts"
import type { SessionLog } from "../../store/session-log.ts"
import type { Emulator } from "../../terminal/types.ts"
import { drawFor, turnMs } from "./draw.ts"

/** The time limit for drawing in a replay. Ordinary output needs a small part of it. The rest is kept but not drawn. */
const replayMs = { ended: 3000, live: 30_000 }

/** What a log is replayed onto. */
export interface ReplayTarget {
  readonly shell: ShellTracker
  screen(): Emulator
  /** Replaces the screen. */
  restore(checkpoint: Checkpoint): void
  bufferAt(offset: number): OutputBuffer
  aboutToDraw(into: OutputBuffer, time: number): void
  onStart(): void
  onExit(exitCode: number | null, offset: number, time: number): void
}

const start = { file: 0, position: 0 }

/** Replays `source` onto a target. The source is the log, or for a session without a log, the latest entries. */
export const replayLog = Effect.fnUntraced(function* (
  target: ReplayTarget,
  source: SessionLog | Array<Entry>,
  checkpoint: Checkpoint | undefined,
  isLive: boolean,
) {
  const { shell, screen } = target
  const log = Array.isArray(source) ? undefined : source
  /** The bytes of the log that no checkpoint covers. */
  const unsavedBytes = log && (checkpoint || isLive) ? log.bytesSince(checkpoint ?? start) : 0
  // What comes before the checkpoint is drawn too, for the shells' marks and the reports in it.
  const entries = Array.isArray(source)
    ? source
    : yield* Stream.runCollect(source.tail(Math.max(bufferBytes, unsavedBytes)))
  let buffer = target.bufferAt(log ? 0 : (checkpoint?.offset ?? 0))
  let [milestones, lastRun, turnEnd] = [0, 0, 0]
  let deadline = performance.now() + replayMs[isLive && !checkpoint ? "live" : "ended"]
  /** The checkpoint, until the replay has reached it. */
  let pending = checkpoint

  const restore = () => {
    if (pending) target.restore(pending)
    pending = undefined
    deadline = performance.now() + replayMs[isLive ? "live" : "ended"]
  }

  for (const { record, offset, ...size } of entries) {
    if (offset !== buffer.end) {
      buffer = target.bufferAt(offset)
      milestones = 0
    }
    if (pending && (offset - pending.offset || milestones - pending.milestones) >= 0) restore()
    screen().resize(size)
    milestones = record._tag === "Output" ? 0 : milestones + 1
    if (record._tag === "Start") {
      lastRun = record.run
      buffer.addMilestone({ record })
      if (record.run > 1) screen().drawRestartBanner("restarted")
      target.onStart()
    }
    if (record._tag === "Exit") target.onExit(record.exitCode, offset, record.time)
    if (record._tag !== "Output") continue
    target.aboutToDraw(buffer, record.time)
    buffer.append(record.data)
    for (let rest = record.data; rest.length > 0 && performance.now() < deadline;) {
      rest = rest.subarray(drawFor(turnMs, screen(), size, rest))
      shell.drawn()
      if (performance.now() < turnEnd) continue
      yield* Effect.yieldNow
      turnEnd = performance.now() + turnMs
    }
  }
  restore()
  return { buffer, milestones, lastRun, unsavedBytes, endsInExit: entries.at(-1)?.record._tag === "Exit" }
})
