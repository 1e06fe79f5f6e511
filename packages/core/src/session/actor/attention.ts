import type { Activity, Attention } from "../../domain/info.ts"
import { newsOfCommand } from "../../shell/activity.ts"
import type { Prompt } from "../../shell/prompt.ts"
import { printable, shortened } from "../../text/printable.ts"
import { unwrap } from "../../wait/screen-text.ts"
import type { SessionView } from "../../wait/subject.ts"
import type { Announcement } from "./activity.ts"
import type { RunEnd } from "./phase.ts"

const plainBell = "rang the bell"
const ctrlC = 0x03

const reasons = { blocked: "prompt", error: "problem", done: "finished", idle: undefined, working: undefined } as const
const needs = { permission: "needs a permission", question: "has a question", auth: "needs you to sign in" }

const describeActivity = ({ state, kind, message }: Activity) => {
  const specific = message ?? (kind ? needs[kind] : undefined)
  if (specific !== undefined) return specific
  if (state === "blocked") return "waits for you"
  return state === "done" ? "its work is done" : "reported an error"
}

const evidenceOf = (text: string) => printable(shortened(text.trim(), 200))

/** The attention that a `handOver` with this message raises. */
export const requestOf = (message: string | null | undefined): Attention | null =>
  typeof message === "string" ? { reason: "prompt", evidence: evidenceOf(message) } : null

/** The last line that is not blank, from its beginning, however many rows it fills. */
const lastLine = ({ screen }: SessionView): string | undefined => {
  const linesIn = (scrollback: boolean) => unwrap(screen.read({ scrollback })).trimEnd().split("\n")
  const visible = linesIn(false)
  return (visible.length > 1 ? visible : linesIn(true)).at(-1)?.trim() || undefined
}

/** Decides when a session needs a person. Each method is told what happened, and gives the session's attention. */
export const makeAttention = (view: SessionView) => {
  /** The attention that the current activity has raised. Once a person has seen it, it is not raised again. */
  let raised: Attention | undefined
  let interrupted = false
  /** The prompt whose command was running at the last announcement. The shell may be at its next prompt by now. */
  let busyPrompt: Prompt | undefined

  /** The news of a long command that has ended since the last announcement. */
  const takeCommandNews = (): Attention | undefined => {
    const news = busyPrompt && newsOfCommand(busyPrompt)
    const { prompt } = view.shell
    busyPrompt = prompt?.command && !prompt.end ? prompt : undefined
    if (!news || view.info.viewers > 0) return undefined
    return requestOf(view.info.handOver) ?? { ...news, evidence: evidenceOf(news.evidence) }
  }

  const raise = (activity: Activity): Attention | null => {
    const { attention, viewers } = view.info
    const reason = reasons[activity.state]
    if (!reason || attention?.reason === "crash-loop" || (reason === "finished" && viewers > 0)) return attention
    raised = requestOf(view.info.handOver) ?? { reason, evidence: evidenceOf(describeActivity(activity)) }
    return raised
  }

  return {
    /** The activity is about to change. The attention that the old activity raised is withdrawn. */
    announced: ({ activity, isNew }: Announcement): Attention | null => {
      const { attention, activity: before } = view.info
      const commandNews = takeCommandNews()
      if (commandNews) {
        // The news outlasts the shell's next activity, so it is not recorded as raised by this activity.
        raised = undefined
        return commandNews
      }
      // A shell's everyday commands raise nothing.
      const reason = activity && activity.source !== "shell" ? reasons[activity.state] : undefined
      if (activity && isNew && reason) return raise(activity)
      // An agent's result is out of sight while it redraws its screen.
      const isHidden =
        activity === null && !["report", "rules"].includes(before?.source ?? "") && before?.state !== "blocked"
      const goesOn = (activity !== null && reason === raised?.reason) || typeof view.info.handOver === "string"
      return attention?.reason === raised?.reason && !isHidden && !goesOn ? null : attention
    },

    /** The session has come from an earlier daemon, with the attention that it had there. */
    resumed: (wasInterrupted: boolean): void => {
      const { attention, activity } = view.info
      interrupted = wasInterrupted
      if (activity?.source === "shell") return
      if (attention && Object.values(reasons).some((reason) => reason === attention.reason)) raised = attention
    },

    /** Whether the last key was Ctrl-C, so that the end of the program is no news. */
    isInterrupted: (): boolean => interrupted,

    /** A question on the screen that input has not answered is raised again. */
    looked: (): Attention | null => {
      const { attention, activity } = view.info
      return !raised && activity?.state === "blocked" && activity.source !== "report" ? raise(activity) : attention
    },

    /** The bell rang, or a notification came. Of several alerts in a row, only the first changes anything. */
    alerted: (notification: string): Attention | null => {
      const { attention, viewers } = view.info
      const isNews = viewers === 0 && (attention === null || attention.evidence === plainBell)
      return isNews ? { reason: "bell", evidence: evidenceOf(notification || plainBell) } : attention
    },

    typed: (data: Uint8Array): null => {
      interrupted = data.at(-1) === ctrlC
      raised = undefined
      return null
    },

    /**
     * `defect` describes the internal error that ended the run, if there was such an error. `wasToldToExit` is for a shell,
     * whose exit code is then only that of its last command.
     */
    ended: ({ by, status }: RunEnd, defect: string | undefined, wasToldToExit: boolean): Attention | null => {
      const { viewers, stack, attention } = view.info
      const stopped = by !== "program" || (interrupted && (status.exitCode === 130 || status.exitCode === 0))
      raised = undefined
      interrupted = false
      busyPrompt = undefined
      if (defect) return { reason: "crashed", evidence: evidenceOf(`ended by ${defect}`) }
      if (status.exitCode === null && !stopped)
        return { reason: "crashed", evidence: "it has ended, and its exit code was lost with its keeper" }
      if (stopped || wasToldToExit || viewers > 0) return null
      // A stack's one-off steps are meant to end.
      if (status.exitCode === 0 && stack !== null) return null
      if (status.exitCode !== 0 && attention?.reason === "crash-loop") return attention
      if (status.exitCode === 0 && attention?.reason === "problem") return attention
      const how = status.signal ? `killed by ${status.signal}` : `exited with code ${status.exitCode}`
      const said = view.buffer.end > view.buffer.runStart ? lastLine(view) : undefined
      return {
        reason: status.exitCode === 0 ? "finished" : "crashed",
        evidence: evidenceOf(said === undefined ? how : `${how}: ${said}`),
      }
    },
  }
}
