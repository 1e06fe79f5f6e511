// A session's mutable data, the parts that are wired to it, and the few operations that all transitions are built from.
// Only state.ts and run-transitions.ts use this, and only in the actor's turn.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { isDeepStrictEqual } from "node:util"
import type { TerminalColors } from "../../domain/basics.ts"
import type { SessionNotFound } from "../../domain/errors.ts"
import type { ActivityState, Info } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { HeldRun, Terminal } from "../../pty/host.ts"
import type { EventHub } from "../../runtime/event-hub.ts"
import { monotonicMs } from "../../runtime/monotonic.ts"
import { answerToHello } from "../../shell/scripts.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import type { RunView, SessionView } from "../../wait/subject.ts"
import type { ScreenPacker } from "../registry/screen-packer.ts"
import { type ActivityTracker, makeActivityTracker, type SavedActivity } from "./activity-tracker.ts"
import type { Announcement } from "./activity.ts"
import { makeAttention } from "./attention.ts"
import { makeHandover } from "./handover.ts"
import { isFocusReport, staysInLine } from "./non-answers.ts"
import type { Phase } from "./phase.ts"
import { makeRecorder } from "./recorder.ts"
import type { ProfileSource } from "./screen-activity.ts"
import { initialSizing, type Sizing } from "./size.ts"
import { makeTyping } from "./typing.ts"
import { makeWaiters } from "./waiters.ts"

/** A program that sends queries and never reads gets no more answers once this many bytes wait for it. */
const maxPendingAnswers = 64 * 1024

export interface StateOptions {
  readonly record: SessionRecord
  /** The run that goes on from an earlier daemon. */
  readonly held?: HeldRun | undefined
  /** Hold the program back, rather than drop output, until the first lossless reader comes. */
  readonly hold: boolean
  readonly events: EventHub
  readonly packer: ScreenPacker
  readonly profiles: ProfileSource
  /** Whether shells are started with marks. */
  readonly shellIntegration: () => boolean
  readonly scrollback: number
  /** Called with each new info. */
  readonly onInfo: (info: Info) => void
}

/** The writable side of a `RunView`. */
export const newRun = (exit?: RunView["exit"]) => ({
  exit,
  entries: new Map<ActivityState, number>(),
  typed: { inputs: 0, offset: -1, time: -Infinity, answers: 0 },
  hasMarks: false,
  isShellUnknown: false,
})

interface SessionData {
  /** Replace this through `change`, which also stores and publishes it. */
  info: Info
  launch: Launch
  ready: SessionRecord["ready"]
  printed: SessionRecord["printed"]
  conversation: SessionRecord["conversation"]
  /** The current or last run. */
  run: ReturnType<typeof newRun>
  /** What exists only while a run is under way. */
  running: { readonly terminal: Terminal; activity: ActivityTracker; phase: Phase } | undefined
  sizing: Sizing
  colors: TerminalColors | undefined
  removed: SessionNotFound | undefined
  /** The tokens of the shells that `exec` has invited, and that have not said hello yet. */
  readonly invited: Set<string>
}

/** Enter, in the plain encoding and in kitty's. */
const endsInEnter = (input: Uint8Array) => /(?:[\r\n]|\x1b\[13u)$/.test(String.fromCharCode(...input.subarray(-5)))

const ctrlC = 0x03

/** A plain bell this soon after a person's key answers that key, as when a completion fails. */
const keyBellMs = 3000

/** Makes a session's data and its parts. `onRoom` is called when output that was held back can be taken again. */
export const makeStateCore = Effect.fnUntraced(function* (
  options: StateOptions,
  files: SessionFiles | undefined,
  onRoom: () => void,
) {
  const { record: first } = options
  const { owned, tag } = first
  const clock = yield* Clock.Clock
  const waiters = yield* makeWaiters
  const handover = makeHandover(files, options.held, (): Terminal | undefined => data.running?.terminal)
  const data: SessionData = {
    info: first.info,
    launch: first.launch,
    ready: first.ready,
    printed: first.printed,
    conversation: first.conversation,
    run: newRun(first.info.status === "exited" ? { info: first.info, offset: 0 } : undefined),
    running: undefined,
    sizing: initialSizing,
    colors: handover.colors,
    removed: undefined,
    invited: new Set(),
  }
  /** The alert in the batch that is being drawn: a notification's text, or empty for the bell. */
  let alert: string | undefined
  /** Output waits in its queue, because a lossless reader is a whole buffer behind. */
  let isHeldBack = false

  /** Types the terminal's own answer to a program's query. */
  const answer = (text: string) => {
    const { running, run } = data
    if (!running || running.terminal.pendingInput() >= maxPendingAnswers) return
    run.typed = { ...run.typed, answers: run.typed.answers + 1 }
    running.terminal.write(Buffer.from(text))
  }

  const recorder = makeRecorder({
    ...options,
    info: () => data.info,
    log: files?.log,
    handover,
    onShellsChanged: () => typing.note(),
    onReplayedStart: () => {
      if (data.running) data.running.activity = newActivity(handover.status?.sources)
    },
    clock,
    onReport: (report) => data.running?.activity.reported(report),
    onAlert: (notification) => {
      if (data.running) alert = notification || (alert ?? "")
    },
    onAnswer: answer,
    colors: () => data.colors,
    onShellMark: (mark) => {
      if (mark.type === "hello" && data.invited.delete(mark.token)) answer(answerToHello(mark.token, mark.name))
      data.running?.activity.shellMarked()
    },
    onRoom: () => {
      if (!isHeldBack || !recorder.buffer().hasRoom()) return
      isHeldBack = false
      onRoom()
    },
  })

  const view: SessionView = {
    get info() {
      return data.info
    },
    get buffer() {
      return recorder.buffer()
    },
    get screen() {
      return recorder.screen()
    },
    shell: recorder.shell,
    get run() {
      return data.run
    },
    get removed() {
      return data.removed
    },
    isReady: () => {
      const { ready, info, running } = data
      if (!ready) return false
      if (info.state === "completed") return true
      return info.state === "ready" && running?.phase._tag === "Running" && running.terminal.isAlive()
    },
    until: waiters.until,
  }
  const attention = makeAttention(view)
  const newActivity = (saved?: SavedActivity): ActivityTracker =>
    makeActivityTracker(view, data.run.entries, options.profiles, () => monotonicMs(clock), saved)

  /** The record to store, which has the session's own size, never a temporary size. */
  const record = (): SessionRecord => {
    const { info, sizing, launch, ready, printed, conversation } = data
    return { info: { ...info, ...sizing.ownSize }, launch, ready, owned, tag, printed, conversation }
  }

  /** Stores the record. `change` calls this; call it directly when the rest of the record changes without the info. */
  const save = () => handover.noteRecord(data.info.id, files?.save(record()))

  /** Changes the info, stores it, and publishes it. A patch that changes nothing does none of that. */
  const change = (patch: Partial<Info>) => {
    const { info } = data
    const next = { ...info, ...patch }
    if (isDeepStrictEqual(next, info)) return
    data.info = next
    save()
    if (next.activity !== info.activity || next.attention !== info.attention) noteStatus()
    options.onInfo(data.info)
  }

  const noteStatus = () =>
    handover.noteStatus({
      activity: data.info.activity,
      attention: data.info.attention,
      entries: [...data.run.entries],
      sources: data.running?.activity.save(),
    })

  const announce = (news: Announcement | undefined) => {
    if (!news) return
    const { activity } = data.info
    change({ attention: attention.announced(news), activity: news.activity })
    // The same state has been entered again, which the info does not show.
    if (news.isNew && data.info.activity === activity) noteStatus()
  }

  /** When a person last pressed a key, unless that was Enter. */
  let lastKeyAt = -Infinity

  /** Records queued output for up to `millis`, and says whether the queue is now empty. */
  const takeOutput = (millis: number) => {
    const emptied = data.running?.terminal.takeOutput((batch) => recorder.output(batch, millis)) ?? true
    announce(data.running?.activity.drawn())
    const answersKey = alert === "" && monotonicMs(clock) - lastKeyAt < keyBellMs
    if (alert !== undefined && !answersKey) change({ attention: attention.alerted(alert) })
    alert = undefined
    return emptied
  }

  /** As `takeOutput`, unless a lossless reader is a whole buffer behind. */
  const takeOutputIfRoom = (millis: number) => {
    isHeldBack = !recorder.buffer().hasRoom()
    if (!isHeldBack) takeOutput(millis)
  }

  const onTyped = (input: Uint8Array, command: string | undefined, isKey: boolean) => {
    const { run } = data
    const offset = recorder.buffer().end
    const submits = command !== undefined || endsInEnter(input)
    run.typed = { ...run.typed, inputs: run.typed.inputs + 1, offset, time: monotonicMs(clock) }
    // Whatever program was reading has had its answer, so a prompt that shows from now on can be trusted.
    if (submits || input.includes(ctrlC)) run.isShellUnknown = false
    recorder.shell.typed(input, { offset, time: clock.currentTimeMillisUnsafe() }, command)
    if (isFocusReport(input)) return data.running?.activity.leftOpen()
    lastKeyAt = isKey && !submits ? run.typed.time : -Infinity
    const isAsking = data.info.activity?.state === "blocked" && data.info.activity.source === "screen"
    if (isAsking && data.running && staysInLine(input, data.running.terminal)) return data.running.activity.leftOpen()
    const news = data.running?.activity.typed(input.length, submits)
    const next = attention.typed(input)
    if (data.info.attention || news) change({ attention: next, activity: news ? news.activity : data.info.activity })
    if (submits) noteStatus()
  }
  const { isInterrupted } = attention
  const typing = makeTyping({ view, shell: recorder.shell, handover, isInterrupted, onTyped })

  return {
    options,
    files,
    clock,
    data,
    view,
    waiters,
    handover,
    recorder,
    attention,
    typing,
    newActivity,
    record,
    save,
    change,
    announce,
    takeOutput,
    takeOutputIfRoom,
  }
})

export type StateCore = Effect.Success<ReturnType<typeof makeStateCore>>
