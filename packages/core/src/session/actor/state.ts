import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { isDeepStrictEqual } from "node:util"
import type { Size, TerminalColors } from "../../domain/basics.ts"
import { SessionNotFound } from "../../domain/errors.ts"
import type { ActivityState, Info } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { UpdateRequest } from "../../domain/requests.ts"
import type { Remains } from "../../process/tree.ts"
import type { HeldRun, Terminal } from "../../pty/host.ts"
import type { EventHub } from "../../runtime/event-hub.ts"
import { monotonicMs } from "../../runtime/monotonic.ts"
import { withoutUndefined } from "../../runtime/without-undefined.ts"
import { answerToHello, withMarks } from "../../shell/scripts.ts"
import type { SessionRecord } from "../../store/record.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import type { RunView, SessionView } from "../../wait/subject.ts"
import type { ScreenPacker } from "../registry/screen-packer.ts"
import { type Announcement, makeActivity, type RunActivity, type SavedActivity } from "./activity.ts"
import { makeAttention } from "./attention.ts"
import { makeHandover } from "./handover.ts"
import type { Fit, Input } from "./messages.ts"
import { type Phase, type PhaseEvent, type RunEnd, transition } from "./phase.ts"
import { makeRecorder } from "./recorder.ts"
import type { ProfileSource } from "./screen-activity.ts"
import { isPlainShell, makeFolderSaver, mayHaveBeenHungUp, shutdownSpreadMs } from "./shell-resume.ts"
import { makeTyping } from "./typing.ts"
import { makeWaiters } from "./waiters.ts"

/** A program that asks and never reads gets no more answers once this many bytes wait for it. */
const maxPendingAnswers = 64 * 1024

/** A resize waits this long for the output that was printed for the old size. */
const beforeResizeMs = 100

export interface StateOptions {
  readonly record: SessionRecord
  /** The run that goes on from an earlier daemon. */
  readonly held?: HeldRun | undefined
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

/** Enter, in the plain encoding and in kitty's. */
const endsInEnter = (data: Uint8Array) => /(?:[\r\n]|\x1b\[13u)$/.test(String.fromCharCode(...data.subarray(-5)))

const ctrlC = 0x03

const lostInput = { reason: "problem", evidence: "some input was lost when the daemon died" } as const

const newRun = (exit?: RunView["exit"]) => ({
  exit,
  entries: new Map<ActivityState, number>(),
  typed: { inputs: 0, offset: -1, time: -Infinity, answers: 0 },
  hasMarks: false,
  isShellUnknown: false,
})

/**
 * A session's state, and the named transitions that are the only way to change it. The actor alone holds them; all
 * others get the `view`. `onRoom` is called when output that was held back can be taken again.
 */
export const makeState = Effect.fnUntraced(function* (
  options: StateOptions,
  files: SessionFiles | undefined,
  onRoom: () => void,
) {
  let { info, launch, ready, printed } = options.record
  const { owned, tag } = options.record
  const handover = makeHandover(files, options.held, (): Terminal | undefined => running?.terminal)
  let run = newRun(info.status === "exited" ? { info, offset: 0 } : undefined)
  let running: { readonly terminal: Terminal; activity: RunActivity; phase: Phase } | undefined
  /** The size to go back to, while the session has a temporary one. */
  let ownSize: Size | undefined
  let colors: TerminalColors | undefined = handover.colors
  let removed: SessionNotFound | undefined
  /** The alert in the batch that is being drawn: a notification's text, or empty for the bell. */
  let alert: string | undefined
  let heldBack = false
  /** When the last run ended, on the monotonic clock, if a shutdown may have been the cause. */
  let hungUpAt = -Infinity
  /** After a defect the emulator's state is not to be trusted with another run. */
  let damaged = false

  /** The tokens of the shells that `exec` has invited, and that have not said hello yet. */
  const invited = new Set<string>()

  const answer = (text: string) => {
    if (!running || running.terminal.pendingInput() >= maxPendingAnswers) return
    run.typed = { ...run.typed, answers: run.typed.answers + 1 }
    running.terminal.write(Buffer.from(text))
  }

  const clock = yield* Clock.Clock
  const waiters = yield* makeWaiters
  const recorder = makeRecorder({
    ...options,
    info: () => info,
    log: files?.log,
    handover,
    onShellsChanged: () => typing.note(),
    onReplayedStart: () => {
      if (running) running.activity = newActivity(handover.status?.sources)
    },
    clock,
    onReport: (report) => running?.activity.reported(report),
    onAlert: (notification) => void (running && (alert = notification || (alert ?? ""))),
    onAnswer: answer,
    colors: () => colors,
    onShellMark: (mark) => {
      if (mark.type === "hello" && invited.delete(mark.token)) answer(answerToHello(mark.token, mark.name))
      running?.activity.shellMarked()
    },
    onRoom: () => {
      if (!heldBack || !recorder.buffer().hasRoom()) return
      heldBack = false
      onRoom()
    },
  })

  const view: SessionView = {
    get info() {
      return info
    },
    get buffer() {
      return recorder.buffer()
    },
    get screen() {
      return recorder.screen()
    },
    shell: recorder.shell,
    get run() {
      return run
    },
    get removed() {
      return removed
    },
    isReady: () =>
      ready &&
      (info.state === "completed" ||
        (info.state === "ready" && running?.phase._tag === "Running" && running.terminal.isAlive())),
    until: waiters.until,
  }
  const attention = makeAttention(view)
  const newActivity = (saved?: SavedActivity): RunActivity =>
    makeActivity(view, run.entries, options.profiles, () => monotonicMs(clock), saved)
  const issueToken = () => recorder.shell.tokens.issue(clock.currentTimeMillisUnsafe())

  const record = (): SessionRecord => ({ info: { ...info, ...ownSize }, launch, ready, owned, tag, printed })

  /** `change` does this for the info. The rest of the record can change while the info stays the same. */
  const save = () => handover.noteRecord(info.id, files?.save(record()))

  const change = (patch: Partial<Info>) => {
    const next = { ...info, ...patch }
    if (isDeepStrictEqual(next, info)) return
    const isNews = next.activity !== info.activity || next.attention !== info.attention
    info = next
    save()
    if (isNews) noteStatus()
    options.onInfo(info)
  }

  const noteStatus = () =>
    handover.noteStatus({
      activity: info.activity,
      attention: info.attention,
      entries: [...run.entries],
      sources: running?.activity.save(),
    })

  const saveFolder = makeFolderSaver(files)
  /** For `resume`, which starts a shell again where it was. */
  const saveShellFolder = () => {
    const folder = running && isPlainShell({ info, owned }) && (running.terminal.folder() ?? recorder.shell.prompt?.cwd)
    if (folder) saveFolder(info.run, folder)
  }

  const announce = (news: Announcement | undefined) => {
    if (!news) return
    const { activity } = info
    change({ attention: attention.announced(news), activity: news.activity })
    // The same state has been entered again.
    if (news.isNew && info.activity === activity) noteStatus()
  }

  /** Records queued output for up to `millis`, and says whether that was all of it. */
  const takeOutput = (millis: number) => {
    const emptied = running?.terminal.takeOutput((batch) => recorder.output(batch, millis)) ?? true
    announce(running?.activity.drawn())
    if (alert !== undefined) change({ attention: attention.alerted(alert) })
    alert = undefined
    return emptied
  }

  /** As `takeOutput`, unless a lossless reader is a whole buffer behind. */
  const takeOutputIfRoom = (millis: number) => {
    heldBack = !recorder.buffer().hasRoom()
    if (!heldBack) takeOutput(millis)
  }

  const onTyped = (data: Uint8Array, command: string | undefined) => {
    const offset = recorder.buffer().end
    const submits = command !== undefined || endsInEnter(data)
    run.typed = { ...run.typed, inputs: run.typed.inputs + 1, offset, time: monotonicMs(clock) }
    // Whatever was reading has had its answer, so a prompt that shows now is as good as any.
    if (submits || data.includes(ctrlC)) run.isShellUnknown = false
    recorder.shell.typed(data, { offset, time: clock.currentTimeMillisUnsafe() }, command)
    const news = running?.activity.typed(data.length, submits)
    const next = attention.typed(data)
    if (info.attention || news) change({ attention: next, activity: news ? news.activity : info.activity })
    if (submits) noteStatus()
  }
  const { isInterrupted } = attention
  const typing = makeTyping({ view, shell: recorder.shell, handover, isInterrupted, onTyped })

  const resize = ({ cols, rows }: Size) => {
    if (cols === info.cols && rows === info.rows) return
    takeOutputIfRoom(beforeResizeMs)
    running?.terminal.resize({ cols, rows })
    recorder.resize({ cols, rows })
    change({ cols, rows })
  }

  return {
    view,
    launch: (): Launch => launch,
    terminal: (): Terminal | undefined => running?.terminal,
    /** Tells those who wait. The actor calls it at the end of each turn, when the state is whole. */
    endTurn: waiters.checkAll,
    takeOutput,
    takeOutputIfRoom,

    title: recorder.title,
    handover,
    checkpoint: recorder.checkpoint,
    record,

    /** A shell that the daemon's stop ends, or that the same signal has just ended, can be resumed. */
    shutdownBegan: (isSignalled: boolean): void => {
      if (!files || !isPlainShell({ info, owned })) return
      saveShellFolder()
      const isRunning = running !== undefined && (running.phase._tag === "Running" || running.phase.by === "program")
      if (isRunning || (isSignalled && monotonicMs(clock) - hungUpAt < shutdownSpreadMs))
        change({ resumable: true, attention: null })
    },

    replay: Effect.map(recorder.replayEnded(printed), () => {
      run = newRun({ info, offset: recorder.buffer().end })
    }),

    /** The held run is this session's from now on. Nothing of it can be seen before `resumed`. */
    adopted: (terminal: Terminal): void => {
      run.hasMarks = options.shellIntegration() && withMarks(launch, () => "") !== undefined
      // How often it was typed into is not known, and so it has been.
      run.typed = { ...run.typed, inputs: 1 }
      running = { terminal, activity: newActivity(handover.status?.sources), phase: { _tag: "Running" } }
      terminal.resize(info)
      const input = handover.takeInput()
      if (input) terminal.write(input)
      const { activity = null, attention: noted = null } = handover.status ?? {}
      const { withheld } = terminal
      info = { ...info, activity, attention: noted, ...(withheld.length > 0 && { withheld }) }
      attention.resumed(handover.typing?.isInterrupted ?? false)
      if (terminal.hasLostInput) change({ attention: lostInput })
    },

    resumed: Effect.gen(function* () {
      if (!running || !options.held) return
      const { offset } = options.held
      const sawWholeRun = yield* recorder.replayLive({ offset, skipTo: running.terminal.skipTo })
      const { typing: noted } = handover
      if (noted?.isIncomplete !== false) recorder.shell.missedInput(noted?.offset ?? offset)
      run.isShellUnknown = noted?.isShellUnknown ?? !sawWholeRun
      typing.note()
      announce(running.activity.resumed(info.activity, handover.status?.entries ?? []))
    }),

    keeperLost: (): void => change({ keeperLost: true }),

    /** What to spawn in place of a launch, if that is a shell which can be given marks. */
    withMarks: (next: Launch): Launch | undefined =>
      options.shellIntegration() ? withMarks(next, issueToken) : undefined,

    /** Gives the token with which a shell that has no marks can ask for them. */
    shellInvited: (): string => {
      const token = issueToken()
      invited.add(token)
      return token
    },

    started: (next: Launch, terminal: Terminal, hasMarks: boolean): void => {
      const afresh = damaged
      // It stays set if the emulator throws.
      damaged = true
      const startedAt = recorder.start(info.run + 1, afresh)
      const { command, args, cwd } = (launch = next)
      damaged = false
      if (run.exit) run = newRun()
      run.hasMarks = hasMarks
      invited.clear()
      running = { terminal, activity: newActivity(), phase: { _tag: "Running" } }
      handover.runStarted()
      typing.runStarted()
      if (colors) handover.noteColors(colors)
      // Without a log, nothing else would show the next daemon the runs before.
      if (files && !files.log && info.run > 0) recorder.saveScreen()
      const blank = { exitCode: null, signal: null, endedAt: null, endedBy: null, attention: null, survivors: [] }
      const counts = { run: info.run + 1, restarts: info.run > 0 ? info.restarts + 1 : info.restarts }
      change({
        ...blank,
        ...counts,
        activity: null,
        command,
        args,
        cwd,
        status: "running",
        pid: terminal.pid,
        ...((terminal.withheld.length > 0 || info.withheld) && { withheld: terminal.withheld }),
        ...(info.resumable && { resumable: false }),
        ...(info.keeperLost && { keeperLost: false }),
        startedAt,
      })
    },

    phase: (): Phase | undefined => running?.phase,
    advance: (event: PhaseEvent): Phase | undefined => running && (running.phase = transition(running.phase, event)),

    /** `defect` describes the internal error that ended the run, if one did. */
    exited: (end: RunEnd, defect?: string): void => {
      const { by: endedBy, status, survivors } = end
      const patch = {
        status: "exited",
        ...status,
        endedBy,
        survivors,
        activity: running?.activity.ended() ?? null,
        attention: info.resumable ? null : attention.ended(end, defect),
      } as const
      const isAnswered = (recorder.shell.prompt?.offset ?? -1) > run.typed.offset
      const unansweredMs = isAnswered ? Infinity : monotonicMs(clock) - run.typed.time
      hungUpAt = mayHaveBeenHungUp(end, unansweredMs) ? monotonicMs(clock) : -Infinity
      // The last look at the shell may have come before its last `cd`.
      const lastFolder = recorder.shell.prompt?.cwd
      if (hungUpAt > -Infinity && lastFolder && !info.resumable && isPlainShell({ info, owned }))
        saveFolder(info.run, lastFolder)
      if (files && !files.log) printed = recorder.buffer().end
      running = undefined
      damaged = defect !== undefined
      change({ ...patch, endedAt: recorder.exit(status) })
      run.exit = { info, offset: recorder.buffer().end }
      options.events.publish({ type: "pty.exited", properties: { id: info.id, exitCode: status.exitCode } })
    },

    swept: (survivors: Info["survivors"]): void => change({ survivors }),

    sweepEnded: ({ spared, killed }: Remains): void =>
      change({
        ...((spared.length > 0 || info.spared) && { spared }),
        ...((killed.length > 0 || info.killed) && { killed }),
      }),

    /** A run that was ended for a restart that never came was stopped. */
    restartAbandoned: (): void => void (info.endedBy === "restart" && change({ endedBy: "stop" })),

    /** A size that is not its own lasts until `sizeReturned`, or until another is set. */
    resized: (size: Size, fit: Fit = "own"): void => {
      const own = ownSize ?? { cols: info.cols, rows: info.rows }
      const wasTemporary = ownSize !== undefined
      ownSize = fit === "own" ? undefined : own
      resize(fit === "bound" ? { cols: Math.min(size.cols, own.cols), rows: Math.min(size.rows, own.rows) } : size)
      if (wasTemporary && fit === "own") save()
    },

    sizeReturned: (): void => {
      if (ownSize) resize(ownSize)
      ownSize = undefined
    },

    typed: (input: Input): void => typing.type(input, running?.terminal),

    looked: (since: number): void => {
      if (!running) return
      announce(running.activity.looked(since))
      change({ attention: attention.looked() })
      saveShellFolder()
    },

    /** A viewer has come or gone, and so a person has seen the session. */
    viewed: (more: 1 | -1): void => change({ viewers: info.viewers + more, attention: null }),

    updated: ({
      name,
      title,
      autoSize,
      seen,
      logLimit,
      colors: newColors,
      supervision = {},
    }: Omit<UpdateRequest, "id">): void => {
      const { ready: isReady, problem, ...shown } = supervision
      const before = { info, ready }
      colors = newColors ?? colors
      if (newColors) handover.noteColors(newColors)
      if (logLimit !== undefined) files?.limitLog(logLimit)
      // A supervisor that gives a state and says nothing of readiness means the state as it stands.
      ready = isReady ?? (shown.state === undefined ? ready : true)
      // A title that was never set follows the name.
      title ??= info.title === info.name ? name : undefined
      const news = problem === undefined ? undefined : running?.activity.diagnosed(problem)
      change({
        ...(news && { attention: attention.announced(news), activity: news.activity }),
        ...(seen && { attention: null }),
        ...withoutUndefined({ name, title, autoSize, ...shown }),
      })
      if (info === before.info && (logLimit !== undefined || ready !== before.ready)) save()
    },

    stored: (logError: string | null): void => change({ logError }),

    closed: (): SessionNotFound => {
      running = undefined
      recorder.close()
      files?.close()
      return (removed = new SessionNotFound({ id: info.id, message: `session "${info.name}" was removed` }))
    },
  }
})

export type State = Effect.Success<ReturnType<typeof makeState>>
