import type { Clock } from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { type Milestone, OutputBuffer } from "../../buffer/output-buffer.ts"
import type { Size } from "../../domain/basics.ts"
import type { ExitStatus, Info } from "../../domain/info.ts"
import { ShellTracker } from "../../shell/tracker.ts"
import { headerBytes } from "../../store/log-format.ts"
import type { SessionLog } from "../../store/session-log.ts"
import { makeEmulator } from "../../terminal/emulator/emulator.ts"
import type { ShellMark } from "../../terminal/status/shell-mark.ts"
import type { EmulatorHooks } from "../../terminal/types.ts"
import type { ScreenPacker } from "../registry/screen-packer.ts"
import { makeCheckpointSchedule } from "./checkpoint-schedule.ts"
import { drawFor } from "./draw.ts"
import type { Handover } from "./handover.ts"
import { replayLog, type ReplayTarget } from "./replay.ts"

/** A run that goes on from an earlier daemon. `offset` is where the run began, and `skipTo` is `Terminal.skipTo`. */
export interface ContinuedRun {
  readonly offset: number
  readonly skipTo: (offset: number) => number
}

interface RecorderOptions extends Required<Omit<EmulatorHooks, "onShellMark">> {
  /** The shells' tracker has taken this mark. */
  readonly onShellMark: (mark: ShellMark) => void
  readonly info: () => Info
  readonly log: SessionLog | undefined
  readonly handover: Handover
  /** A batch with shells' marks has been drawn, and is about to be logged. */
  readonly onShellsChanged: () => void
  /** A replay has come to the start of a run. */
  readonly onReplayedStart: () => void
  readonly hold: boolean
  readonly scrollback: number
  readonly clock: Clock
  readonly packer: ScreenPacker
  /** A lossless reader has moved on. */
  readonly onRoom: () => void
}

/** Records a session's output, starts, resizes and exits in the screen, the log, the buffer and the shells' tracker, in step. */
export const makeRecorder = (options: RecorderOptions) => {
  const { info, log, handover, hold, clock, packer, onRoom } = options
  /**
   * Where the output that is being drawn comes from. Replayed output answers no query and raises no alert, and a
   * checkpoint calls no hook at all.
   */
  let source: "program" | "log" | "checkpoint" = "program"
  /** How many log records (starts, resizes and exits) have followed the last output. */
  let milestones = 0
  /** The last daemon has logged the end of this run, but has not stored that end in the session's record. */
  let isExitLogged = false
  /** The shells' tracker has had the marks up to this offset from an earlier daemon's note. */
  const shellsKnownTo = handover.typing?.offset ?? -1
  let hasNewMarks = false

  const bufferRef = Ref.makeUnsafe(new OutputBuffer(onRoom, { hold }))
  /** The output that is being drawn: the buffer that it goes to, its time, and its offset less the emulator's count. */
  let drawing = { buffer: Ref.getUnsafe(bufferRef), time: 0, shift: 0 }
  const shell = new ShellTracker(info().id, {
    read: (from, to) => drawing.buffer.slice(from, to),
    cols: () => info().cols,
  })
  if (handover.typing) shell.restore(handover.typing.shells, handover.commands)

  const hooks: EmulatorHooks = {
    colors: options.colors,
    onAnswer: (answer) => {
      if (source === "program") options.onAnswer(answer)
    },
    onAlert: (notification) => {
      if (source === "program") options.onAlert(notification)
    },
    onReport: (report) => {
      if (source !== "checkpoint") options.onReport(report)
    },
    onShellMark: (mark, count, length) => {
      if (source === "checkpoint" || drawing.shift + count <= shellsKnownTo) return
      hasNewMarks = true
      shell.marked(mark, { from: drawing.shift + count - length, to: drawing.shift + count, time: drawing.time })
      options.onShellMark(mark)
    },
  }
  const newEmulator = (size: Size) => makeEmulator(size, hooks, { scrollback: options.scrollback })
  let emulator = newEmulator(info())
  const packing = packer.track(() => emulator.sleep())

  const buffer = () => Ref.getUnsafe(bufferRef)
  const screen = () => {
    packing.touch()
    return emulator
  }

  const aboutToDraw = (into: OutputBuffer, time: number) => {
    drawing = { buffer: into, time, shift: into.end - emulator.written() }
  }

  const endShells = (exitCode: number | null, offset: number, time: number) =>
    shell.runEnded(exitCode, { from: offset, to: offset, time })

  const saveScreen = () => {
    const { cols, rows } = info()
    const logPosition = log?.place() ?? { file: 0, position: 0 }
    // Without a log, the snapshot is kept in the keeper's memory, so a short snapshot matters more than a quick one.
    const snapshot = (log && screen().floodSnapshot()) ?? screen().snapshot()
    handover.saveScreen({ ...logPosition, offset: buffer().end, milestones, cols, rows, snapshot })
  }
  const checkpoints = handover.isNeeded ? makeCheckpointSchedule(saveScreen, () => log?.limit()) : undefined

  const addMilestone = (record: Milestone["record"], more: Pick<Milestone, "restartBanner" | "status"> = {}) => {
    if (record._tag !== "Exit" || !isExitLogged) {
      log?.append(record, buffer().end, record._tag === "Exit" ? info() : record)
      milestones++
    }
    isExitLogged &&= record._tag === "Resize"
    buffer().addMilestone({ record, ...more })
    return record.time
  }

  const start = (run: number, needsNewEmulator: boolean): number => {
    const { cols, rows } = info()
    if (needsNewEmulator) emulator = newEmulator({ cols, rows })
    const restartBanner = run > 1 ? screen().drawRestartBanner("restarted") : undefined
    return addMilestone({ _tag: "Start", time: clock.currentTimeMillisUnsafe(), run, cols, rows }, { restartBanner })
  }

  const replayTarget: ReplayTarget = {
    shell,
    screen,
    aboutToDraw,
    onStart: options.onReplayedStart,
    onExit: (exitCode, offset, time) => {
      if (offset > shellsKnownTo) endShells(exitCode, offset, time)
    },
    bufferAt: (offset) => new OutputBuffer(onRoom, { offset }),
    restore: (checkpoint) => {
      source = "checkpoint"
      emulator = newEmulator(checkpoint)
      emulator.write(checkpoint.snapshot)
      source = "log"
    },
  }

  const replay = (from: SessionLog | undefined, isLive: boolean) =>
    Effect.suspend(() => {
      source = "log"
      return replayLog(replayTarget, from ?? handover.output, handover.loadScreen(), isLive)
    }).pipe(
      Effect.tap((replayed) =>
        Effect.sync(() => {
          screen().resize(info())
          milestones = replayed.milestones
        }),
      ),
      Effect.ensuring(
        Effect.sync(() => {
          source = "program"
        }),
      ),
    )

  /** Restores a session that has ended. If it has no log, at most the length of its output is known. */
  const replayEnded = Effect.fnUntraced(function* (printed: number | undefined) {
    const replayed = yield* replay(log, false)
    const restored = log ? replayed.buffer : replayTarget.bufferAt(printed ?? 0)
    if (!log && printed !== 0) screen().drawRestartBanner("output was not logged")
    const { endedAt, exitCode, signal } = info()
    restored.addMilestone({ record: { _tag: "Exit", time: endedAt ?? 0, exitCode }, status: { exitCode, signal } })
    endShells(exitCode, restored.end, endedAt ?? 0)
    yield* Ref.set(bufferRef, restored)
  })

  /**
   * Restores a session that is running, and joins the output that its terminal holds to the end of its log. Says whether
   * the replay reached back to the start of the run.
   */
  const replayLive = Effect.fnUntraced(function* ({ offset, skipTo }: ContinuedRun) {
    log?.continueLast()
    const replayed = yield* Effect.catch(replay(log, true), ({ message }) =>
      Effect.andThen(Effect.logError(message), Effect.orDie(replay(undefined, true))),
    )
    const { end } = replayed.buffer
    const next = offset + skipTo(end - offset)
    // `next` is past the log's end if some output never reached the disk.
    yield* Ref.set(bufferRef, next === end ? replayed.buffer : replayTarget.bufferAt(next))
    const hasBegun = replayed.lastRun === info().run || next > offset
    isExitLogged = hasBegun && next === end && replayed.endsInExit
    if (!hasBegun) start(info().run, false)
    checkpoints?.grew(replayed.unsavedBytes)
    // Without a save now, each of several short-lived daemons would have more to replay than the last.
    checkpoints?.saveIfWorthwhile()
    return buffer().start <= offset
  })

  return {
    buffer,
    screen,
    shell,
    /** The screen's title. Unlike `screen()`, this does not keep the screen unpacked. */
    title: (): string => emulator.title(),
    replayEnded,
    replayLive,
    saveScreen,
    /** Saves the screen now, if that is due soon. */
    checkpoint: (): void => checkpoints?.saveIfWorthwhile(),
    close: (): void => {
      checkpoints?.cancel()
      packing.forget()
    },

    /** Takes as much of a batch as can be drawn in `millis`, and says how much. With 0, it takes all and draws none. */
    output: (batch: Uint8Array, millis: number): number => {
      const time = clock.currentTimeMillisUnsafe()
      aboutToDraw(buffer(), time)
      const data = millis === 0 ? batch : batch.subarray(0, drawFor(millis, screen(), info(), batch))
      const { end: offset } = buffer()
      buffer().append(data)
      shell.drawn()
      if (hasNewMarks) options.onShellsChanged()
      hasNewMarks = false
      if (log) log.append({ _tag: "Output", time, data }, offset, info())
      else handover.noteOutput(data, { time, offset, cols: info().cols, rows: info().rows })
      milestones = 0
      checkpoints?.grew(data.length + headerBytes)
      return data.length
    },

    /** Records the start of a run, and gives its time. `needsNewEmulator` discards the screen of earlier runs. */
    start,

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
