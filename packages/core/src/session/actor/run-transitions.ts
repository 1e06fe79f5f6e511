// The transitions that begin a run, take a run over from an earlier daemon, follow it, and end it.
import * as Effect from "effect/Effect"
import { identity } from "effect/Function"
import { isDeepStrictEqual } from "node:util"
import type { Info } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { SweepResult } from "../../process/tree.ts"
import type { Terminal } from "../../pty/host.ts"
import { monotonicMs } from "../../runtime/monotonic.ts"
import { withMarks } from "../../shell/scripts.ts"
import { isConversationId } from "../../store/record-schema.ts"
import { isPlainAgent } from "../conversation/reopen.ts"
import type { ConversationFound } from "./messages.ts"
import { type Phase, type PhaseEvent, type RunEnd, transition } from "./phase.ts"
import type { ScreenFinding } from "./screen-activity.ts"
import { innerShellFolder, isPlainShell, makeFolderSaver, mayHaveBeenHungUp, shutdownSpreadMs } from "./shell-resume.ts"
import { newRun, type StateCore } from "./state-core.ts"

export interface StartFacts {
  readonly hasMarks: boolean
  /** The run goes on with the conversation of the run before. */
  readonly isReopened: boolean
}

const lostInput = { reason: "problem", evidence: "some input was lost when the daemon died" } as const

/** A shell that ends by itself this soon after input was told to, by `exit` or Ctrl-D. It may first save its history. */
const toldToExitMs = 5000

/** What changes in a session's info when a run starts. */
const startPatch = (info: Info, { command, args, cwd }: Launch, terminal: Terminal): Partial<Info> => ({
  exitCode: null,
  signal: null,
  endedAt: null,
  endedBy: null,
  attention: null,
  survivors: [],
  run: info.run + 1,
  restarts: info.run > 0 ? info.restarts + 1 : info.restarts,
  activity: null,
  command,
  args,
  cwd,
  status: "running",
  pid: terminal.pid,
  ...((terminal.withheld.length > 0 || info.withheld) && { withheld: terminal.withheld }),
  ...(info.resumable && { resumable: false }),
  ...(info.keeperLost && { keeperLost: false }),
})

export const makeRunTransitions = (core: StateCore) => {
  const { options, files, clock, data, handover, recorder, attention, typing, newActivity, change, announce } = core
  /** When the last run ended, on the monotonic clock, if a shutdown may have been the cause. */
  let hungUpAt = -Infinity
  /** After a defect the emulator's state is not to be trusted with another run. */
  let isEmulatorDamaged = false

  const issueToken = () => recorder.shell.tokens.issue(clock.currentTimeMillisUnsafe())
  const isShell = () => isPlainShell({ info: data.info, owned: options.record.owned })

  const saveFolder = makeFolderSaver(files)
  /** Saves a shell's folder for `resume`, which starts the shell again where it was. */
  const saveShellFolder = () => {
    if (!data.running || !isShell()) return
    const { terminal } = data.running
    const own = terminal.folder()
    const folder = own ? (innerShellFolder(terminal.pid) ?? own) : recorder.shell.prompt?.cwd
    if (folder) saveFolder(data.info.run, folder)
  }

  const wasToldToExit = ({ status }: RunEnd) =>
    isShell() && status.signal === null && monotonicMs(clock) - data.run.typed.time < toldToExitMs

  const runningCommands = () => recorder.shell.commands.filter(({ to }) => to === null)

  const setConversation = (conversation: typeof data.conversation) => {
    if (isDeepStrictEqual(conversation, data.conversation)) return
    data.conversation = conversation
    core.save()
  }

  /** An agent that was quit in a shell is not to come back with the shell. An agent that a stop ends is. */
  const forgetQuitAgent = () => {
    const from = data.conversation?.typed?.from
    if (from === undefined || data.running?.phase._tag !== "Running" || data.info.resumable) return
    if (!runningCommands().some((command) => command.from === from)) setConversation(undefined)
  }

  /** Remembers whether a shutdown may have ended this run, in case the daemon's own signal is about to follow. */
  const rememberHangUp = (end: RunEnd) => {
    const { run, info } = data
    const { prompt } = recorder.shell
    const isAnswered = (prompt?.offset ?? -1) > run.typed.offset
    const unansweredMs = isAnswered ? Infinity : monotonicMs(clock) - run.typed.time
    hungUpAt = mayHaveBeenHungUp(end, unansweredMs) ? monotonicMs(clock) : -Infinity
    // The last look at the shell may have come before its last `cd`. A running command may be an inner shell.
    if (hungUpAt > -Infinity && prompt?.cwd && !prompt.command && !info.resumable && isShell())
      saveFolder(info.run, prompt.cwd)
  }

  return {
    /** What to spawn in place of a launch, if that is a shell which can be given marks. */
    withMarks: (launch: Launch): Launch | undefined =>
      options.shellIntegration() ? withMarks(launch, issueToken) : undefined,

    /** Gives the token with which a shell that has no marks can ask for them. */
    shellInvited: (token = issueToken()): string => {
      data.invited.add(token)
      return token
    },

    started: (launch: Launch, terminal: Terminal, { hasMarks, isReopened }: StartFacts): void => {
      const needsNewEmulator = isEmulatorDamaged
      // The flag stays set if the emulator throws.
      isEmulatorDamaged = true
      const startedAt = recorder.start(data.info.run + 1, needsNewEmulator)
      isEmulatorDamaged = false
      data.launch = launch
      if (!isReopened) data.conversation = undefined
      if (data.run.exit) data.run = newRun()
      data.run.hasMarks = hasMarks
      data.invited.clear()
      data.running = { terminal, activity: newActivity(), phase: { _tag: "Running" } }
      handover.runStarted()
      typing.runStarted()
      if (data.colors) handover.noteColors(data.colors)
      // Without a log, nothing else would show the earlier runs to the next daemon.
      if (files && !files.log && data.info.run > 0) recorder.saveScreen()
      change({ ...startPatch(data.info, launch, terminal), startedAt })
    },

    /** The held run is this session's from now on. Its output and screen cannot be seen before `resumed`. */
    adopted: (terminal: Terminal): void => {
      const { run } = data
      run.hasMarks = options.shellIntegration() && withMarks(data.launch, () => "") !== undefined
      // Whether the run has been typed into is not known, and the careful answer is yes.
      run.typed = { ...run.typed, inputs: 1 }
      data.running = { terminal, activity: newActivity(handover.status?.sources), phase: { _tag: "Running" } }
      terminal.resize(data.info)
      const input = handover.takeInput()
      if (input) terminal.write(input)
      const { activity = null, attention: noted = null } = handover.status ?? {}
      const { withheld } = terminal
      data.info = { ...data.info, activity, attention: noted, ...(withheld.length > 0 && { withheld }) }
      attention.resumed(handover.typing?.isInterrupted ?? false)
      if (terminal.hasLostInput) change({ attention: lostInput })
    },

    /** Rebuilds the output, screen and activity of an adopted run from its log. */
    resumed: Effect.gen(function* () {
      const { running } = data
      if (!options.held) return
      const { offset } = options.held
      // If the terminal could not be taken over, the log is all that there is of the run.
      const sawWholeRun = yield* recorder.replayLive({ offset, skipTo: running?.terminal.skipTo ?? identity })
      if (!running) return
      const { typing: noted } = handover
      if (noted?.isIncomplete !== false) recorder.shell.missedInput(noted?.offset ?? offset)
      data.run.isShellUnknown = noted?.isShellUnknown ?? !sawWholeRun
      typing.note()
      announce(running.activity.resumed(data.info.activity, handover.status?.entries ?? []))
    }),

    /** Rebuilds the output and screen of a session that ended under an earlier daemon. */
    replay: Effect.map(recorder.replayEnded(data.printed), () => {
      data.run = newRun({ info: data.info, offset: recorder.buffer().end })
    }),

    /** The screen is due for a look. `since` is where the output ended a pause ago. Gives what the look found. */
    looked: (since: number): ScreenFinding | undefined => {
      if (!data.running) return undefined
      announce(data.running.activity.looked(since))
      change({ attention: attention.looked() })
      // In a stop, an inner shell may end first, and the outer shell's folder must not replace the inner one's.
      if (data.running.phase._tag === "Running") saveShellFolder()
      forgetQuitAgent()
      return data.running.activity.finding()
    },

    conversationFound: ({ run, agent, id, from }: ConversationFound): void => {
      if (run !== data.info.run || (id !== null && !isConversationId(id))) return
      if (!isShell()) return setConversation({ agent, id })
      // The outermost command is what the session's own shell would have to be given again.
      const [outer] = runningCommands()
      if (outer && from !== undefined && runningCommands().at(-1)?.from === from)
        setConversation({ agent, id, typed: { line: outer.command, cwd: outer.cwd, from } })
    },

    keeperLost: (): void => change({ keeperLost: true }),

    phase: (): Phase | undefined => data.running?.phase,

    /** Moves the run's phase on, and gives the new phase. */
    advance: (event: PhaseEvent): Phase | undefined => {
      const { running } = data
      if (running) running.phase = transition(running.phase, event)
      return running?.phase
    },

    /** `defect` describes the internal error that ended the run, if there was such an error. */
    exited: (end: RunEnd, defect?: string): void => {
      const { by: endedBy, status, survivors } = end
      const patch = {
        status: "exited",
        ...status,
        endedBy,
        survivors,
        activity: data.running?.activity.ended() ?? null,
        attention: data.info.resumable ? null : attention.ended(end, defect, wasToldToExit(end)),
      } as const
      rememberHangUp(end)
      if (files && !files.log) data.printed = recorder.buffer().end
      data.running = undefined
      isEmulatorDamaged = defect !== undefined
      change({ ...patch, endedAt: recorder.exit(status) })
      data.run.exit = { info: data.info, offset: recorder.buffer().end }
      options.events.publish({ type: "pty.exited", properties: { id: data.info.id, exitCode: status.exitCode } })
    },

    /** After a sweep that no exit follows: `survivors` are the processes that outlived the sweep, if any. */
    swept: (survivors: Info["survivors"]): void => change({ survivors }),

    sweepEnded: ({ spared, killed }: SweepResult): void =>
      change({
        ...((spared.length > 0 || data.info.spared) && { spared }),
        ...((killed.length > 0 || data.info.killed) && { killed }),
      }),

    /** If the run was ended for a restart that then did not happen, the run counts as stopped. */
    restartAbandoned: (): void => {
      if (data.info.endedBy === "restart") change({ endedBy: "stop" })
    },

    /** A shell or an agent that the daemon's stop ends, or that the same signal has just ended, can be resumed. */
    shutdownBegan: (isSignalled: boolean): void => {
      if (!files || !(isShell() || isPlainAgent(core.record()))) return
      saveShellFolder()
      forgetQuitAgent()
      const phase = data.running?.phase
      const isRunning = phase !== undefined && (phase._tag === "Running" || phase.by === "program")
      if (isRunning || (isSignalled && monotonicMs(clock) - hungUpAt < shutdownSpreadMs))
        change({ resumable: true, attention: null })
    },
  }
}
