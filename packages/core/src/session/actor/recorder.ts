import type { Clock } from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import * as Stream from "effect/Stream"
import { bufferBytes } from "../../buffer/byte-ring.ts"
import { type Milestone, OutputBuffer } from "../../buffer/output-buffer.ts"
import type { Size } from "../../domain/basics.ts"
import type { ExitStatus, Info } from "../../domain/info.ts"
import { ShellTracker } from "../../shell/tracker.ts"
import type { SessionLog } from "../../store/session-log.ts"
import { makeEmulator } from "../../terminal/emulator/emulator.ts"
import type { ShellMark } from "../../terminal/status/shell-mark.ts"
import type { EmulatorHooks } from "../../terminal/types.ts"
import type { ScreenPacker } from "../registry/screen-packer.ts"
import { drawFor, turnMs } from "./draw.ts"

/** A whole buffer of ordinary output is replayed in a small part of this. What is left then is kept but not drawn. */
const replayMs = 3000

interface RecorderOptions extends Required<Omit<EmulatorHooks, "onShellMark">> {
  /** The shells' tracker has taken this mark. */
  readonly onShellMark: (mark: ShellMark) => void
  readonly info: () => Info
  readonly log: SessionLog | undefined
  readonly hold: boolean
  readonly clock: Clock
  readonly packer: ScreenPacker
  /** A lossless reader has moved on. */
  readonly onRoom: () => void
}

/** Puts what happens in a session where it is kept: the screen, the log on disk, the buffer and the shells' tracker, always in step. */
export const makeRecorder = ({ info, log, hold, clock, packer, onRoom, onShellMark, ...others }: RecorderOptions) => {
  const bufferRef = Ref.makeUnsafe(new OutputBuffer(onRoom, { hold }))
  /** The output that is being drawn: the buffer that it goes to, its time, and its offset less the emulator's count. */
  let drawing = { buffer: Ref.getUnsafe(bufferRef), time: 0, shift: 0 }
  const shell = new ShellTracker(info().id, {
    read: (from, to) => drawing.buffer.slice(from, to),
    cols: () => info().cols,
  })
  const hooks: EmulatorHooks = {
    ...others,
    onShellMark: (mark, count, length) => {
      shell.marked(mark, { from: drawing.shift + count - length, to: drawing.shift + count, time: drawing.time })
      onShellMark(mark)
    },
  }
  let emulator = makeEmulator(info(), hooks)
  const packing = packer.track(() => emulator.sleep())

  const buffer = () => Ref.getUnsafe(bufferRef)
  const screen = () => {
    packing.touch()
    return emulator
  }

  const aboutToDraw = (into: OutputBuffer, time: number) =>
    void (drawing = { buffer: into, time, shift: into.end - emulator.written() })

  const endShells = (exitCode: number, offset: number, time: number) =>
    shell.runEnded(exitCode, { from: offset, to: offset, time })

  const addMilestone = (record: Milestone["record"], more: Pick<Milestone, "mark" | "status"> = {}) => {
    log?.append(record, buffer().end, record._tag === "Exit" ? info() : record)
    buffer().addMilestone({ record, ...more })
    return record.time
  }

  /** Rebuilds the buffer and the screen of a stored session from the end of its log, in short turns. */
  const replay = Effect.gen(function* () {
    const entries = log ? yield* Stream.runCollect(log.tail(bufferBytes)) : []
    let restored = new OutputBuffer(onRoom)
    const deadline = performance.now() + replayMs
    let turnEnd = 0
    for (const { record, offset, ...size } of entries) {
      if (offset !== restored.end) restored = new OutputBuffer(onRoom, { offset })
      screen().resize(size)
      if (record._tag === "Start") {
        restored.addMilestone({ record })
        if (record.run > 1) screen().markRestart("restarted")
      }
      if (record._tag === "Exit") endShells(record.exitCode, offset, record.time)
      if (record._tag !== "Output") continue
      aboutToDraw(restored, record.time)
      restored.append(record.data)
      for (let rest = record.data; rest.length > 0 && performance.now() < deadline;) {
        rest = rest.subarray(drawFor(turnMs, screen(), size, rest))
        shell.drawn()
        if (performance.now() < turnEnd) continue
        yield* Effect.yieldNow
        turnEnd = performance.now() + turnMs
      }
    }
    screen().resize(info())
    const { endedAt, signal } = info()
    const exitCode = info().exitCode ?? 1
    restored.addMilestone({ record: { _tag: "Exit", time: endedAt ?? 0, exitCode }, status: { exitCode, signal } })
    endShells(exitCode, restored.end, endedAt ?? 0)
    yield* Ref.set(bufferRef, restored)
  })

  return {
    buffer,
    screen,
    shell,
    replay,
    close: packing.forget,

    /** Takes as much of a batch as can be drawn in `millis`, and says how much. With 0, it takes all and draws none. */
    output: (batch: Uint8Array, millis: number): number => {
      const time = clock.currentTimeMillisUnsafe()
      aboutToDraw(buffer(), time)
      const data = millis === 0 ? batch : batch.subarray(0, drawFor(millis, screen(), info(), batch))
      log?.append({ _tag: "Output", time, data }, buffer().end, info())
      buffer().append(data)
      shell.drawn()
      return data.length
    },

    /** Records the start of a run, and gives its time. `afresh` discards the screen of the runs before. */
    start: (run: number, afresh: boolean): number => {
      const { cols, rows } = info()
      if (afresh) emulator = makeEmulator({ cols, rows }, hooks)
      const mark = run > 1 ? screen().markRestart("restarted") : undefined
      return addMilestone({ _tag: "Start", time: clock.currentTimeMillisUnsafe(), run, cols, rows }, { mark })
    },

    resize: (size: Size): void => {
      screen().resize(size)
      if (info().status === "running") addMilestone({ _tag: "Resize", time: clock.currentTimeMillisUnsafe(), ...size })
    },

    /** Records the end of the run, and gives its time. */
    exit: (status: ExitStatus): number => {
      const record = { _tag: "Exit", time: clock.currentTimeMillisUnsafe(), exitCode: status.exitCode } as const
      endShells(status.exitCode, buffer().end, record.time)
      return addMilestone(record, { status })
    },
  }
}
