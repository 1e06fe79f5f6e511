import * as Effect from "effect/Effect"
import { inspect, linesOf } from "../../agent/read.ts"
import type { Attention } from "../../domain/info.ts"
import { printable } from "../../text/printable.ts"
import { findQuestion } from "../../wait/question.ts"
import { unwrap } from "../../wait/screen-text.ts"
import type { SessionView } from "../../wait/subject.ts"
import type { RunEnd } from "./phase.ts"

/** A question counts once the output has paused for this long. */
const pauseMs = 250

/** Output that never pauses may be a spinner beside a question: it is looked at after this many pauses' time. */
const pausesPerLook = 4

/** More than this between two looks is a flood, which asks nothing. */
const floodBytes = 256 * 1024

const plainBell = "rang the bell"
const [ctrlC, lineFeed, carriageReturn] = [0x03, 0x0a, 0x0d]

const evidenceOf = (text: string) => {
  const characters = Array.from(printable(text.trim().slice(0, 400)))
  return characters.length > 200 ? `${characters.slice(0, 199).join("")}…` : characters.join("")
}

/** The last line that is not blank, from its beginning, however many rows it fills. */
const lastLine = ({ screen }: SessionView): string | undefined => {
  const linesIn = (scrollback: boolean) => unwrap(screen.read({ scrollback })).trimEnd().split("\n")
  const visible = linesIn(false)
  return (visible.length > 1 ? visible : linesIn(true)).at(-1)?.trim() || undefined
}

/** Says when the screen is worth a look: `since` is where the output ended a pause ago. A quiet session has no timer. */
export const scheduleLooks = Effect.fnUntraced(function* (view: SessionView, look: (since: number) => void) {
  for (let seen = view.buffer.runStart; ;) {
    yield* view.until(() => view.buffer.end > seen)
    for (let pauses = 1; view.buffer.end > seen; pauses++) {
      seen = view.buffer.end
      yield* Effect.sleep(pauseMs)
      if (view.buffer.end === seen || pauses % pausesPerLook === 0) look(seen)
    }
  }
})

/** Decides when a session needs a person. Each method is told what happened, and gives the session's attention. */
export const makeAttention = (view: SessionView) => {
  /** The question that was last raised. Once seen, it is not raised again. */
  let raised: string | undefined
  let lastLook: { readonly offset: number; readonly question?: string | undefined } = { offset: 0 }
  /** Output before this offset is older than the last input, or is its echo. */
  let answeredAt = 0
  let interrupted = false

  const question = (): string | undefined => {
    const { screen, info, buffer } = view
    const lines = screen.lines()
    const printed = buffer.end - Math.max(answeredAt, buffer.runStart)
    const { alternateScreen } = screen.modes()
    const agent = inspect(linesOf(lines.join("\n")))
    // What an agent says may end in a question mark, but it waits only at an approval.
    if (agent.state !== "unknown") return agent.question
    return findQuestion({ lines, cols: info.cols, cursor: screen.cursor(), alternateScreen, printed })
  }

  return {
    /** While the output goes on, a question counts only if the look before found it too. */
    looked: (since: number): Attention | null => {
      const { attention } = view.info
      const { end } = view.buffer
      const paused = end === since
      const asked = paused || end - lastLook.offset <= floodBytes ? question() : undefined
      const stands = paused || asked === undefined || asked === lastLook.question
      lastLook = { offset: end, question: paused ? undefined : asked }
      if (!stands || asked === raised) return attention
      raised = asked
      if (asked !== undefined) return { reason: "prompt", evidence: evidenceOf(asked) }
      return attention?.reason === "prompt" ? null : attention
    },

    /** The bell rang, or a notification came. Only the first of many changes anything. */
    alerted: (notification: string): Attention | null => {
      const { attention, viewers } = view.info
      const isNews = viewers === 0 && (attention === null || attention.evidence === plainBell)
      return isNews ? { reason: "bell", evidence: evidenceOf(notification || plainBell) } : attention
    },

    typed: (data: Uint8Array): null => {
      const last = data.at(-1)
      answeredAt = view.buffer.end + (last === carriageReturn || last === lineFeed ? 0 : data.length)
      interrupted = last === ctrlC
      raised = undefined
      return null
    },

    /** `defect` describes the internal error that ended the run, if one did. */
    ended: ({ by, status }: RunEnd, defect: string | undefined): Attention | null => {
      const { viewers, stack, attention } = view.info
      const stopped = by !== "program" || (interrupted && (status.exitCode === 130 || status.exitCode === 0))
      raised = undefined
      interrupted = false
      if (defect) return { reason: "crashed", evidence: evidenceOf(`ended by ${defect}`) }
      if (stopped || viewers > 0) return null
      // A stack's one-off steps are meant to end.
      if (status.exitCode === 0 && stack !== null) return null
      if (status.exitCode !== 0 && attention?.reason === "crash-loop") return attention
      const how = status.signal ? `killed by ${status.signal}` : `exited with code ${status.exitCode}`
      const said = view.buffer.end > view.buffer.runStart ? lastLine(view) : undefined
      return {
        reason: status.exitCode === 0 ? "finished" : "crashed",
        evidence: evidenceOf(said === undefined ? how : `${how}: ${said}`),
      }
    },
  }
}
