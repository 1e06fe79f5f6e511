import * as Effect from "effect/Effect"
import { inspect, linesOf } from "../agent/read.ts"
import type { Attention } from "../domain/info.ts"
import { printable } from "../text/printable.ts"
import { findQuestion } from "../wait/question.ts"
import type { Ending } from "./phase.ts"
import type { SessionState } from "./state.ts"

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

/** Decides when a session needs a person. Its fiber sleeps on no timer while the session is quiet. */
export const makeAttention = Effect.fnUntraced(function* (state: SessionState) {
  let alert: string | undefined
  /** The question that was last raised. Once seen, it is not raised again. */
  let raised: string | undefined
  /** Output before this offset is older than the last input, or is its echo. */
  let answeredAt = 0
  let interrupted = false

  state.onAlert = (notification) => (alert = notification || (alert ?? plainBell))

  const clear = () => {
    if (state.info.attention) state.setInfo({ attention: null })
  }

  const question = (): string | undefined => {
    const { screen, info, ring, runStart } = state
    const lines = screen.lines()
    const printed = ring.end - Math.max(answeredAt, runStart)
    const { alternateScreen } = screen.modes()
    const agent = inspect(linesOf(lines.join("\n")))
    // What an agent says may end in a question mark, but it waits only at an approval.
    if (agent.state !== "unknown") return agent.question
    return findQuestion({ lines, cols: info.cols, cursor: screen.cursor(), alternateScreen, printed })
  }

  const settleOn = (asked: string | undefined) => {
    if (asked === raised) return
    raised = asked
    if (asked !== undefined) state.setInfo({ attention: { reason: "prompt", evidence: evidenceOf(asked) } })
    else if (state.info.attention?.reason === "prompt") clear()
  }

  /** Follows one burst of output to its end. */
  const followOutput = Effect.gen(function* () {
    let lookedAt = state.ring.end
    let before: string | undefined
    for (let pauses = 1; ; pauses++) {
      const { end } = state.ring
      yield* Effect.sleep(pauseMs)
      if (!state.pty) return
      if (state.ring.end === end) return settleOn(question())
      if (pauses % pausesPerLook !== 0) continue
      const asked = state.ring.end - lookedAt > floodBytes ? undefined : question()
      if (asked === undefined || asked === before) settleOn(asked)
      before = asked
      lookedAt = state.ring.end
    }
  })

  yield* Effect.suspend(() => {
    const { end } = state.ring
    return state.until(() => state.ring.end > end)
  }).pipe(Effect.andThen(followOutput), Effect.forever, Effect.forkScoped({ startImmediately: true }))

  return {
    /** After each batch of output, before anyone is told of it. Only the first of many bells is an event. */
    onOutput: () => {
      if (alert === undefined) return
      const { attention, viewers } = state.info
      if (viewers === 0 && (attention === null || attention.evidence === plainBell)) {
        state.publish({ attention: { reason: "bell", evidence: evidenceOf(alert) } })
      }
      alert = undefined
    },
    onTyped: (data: Uint8Array) => {
      const last = data.at(-1)
      if (last === undefined) return
      answeredAt = state.ring.end + (last === carriageReturn || last === lineFeed ? 0 : data.length)
      interrupted = last === ctrlC
      raised = undefined
      clear()
    },
    onSeen: clear,
    after: ({ by, status }: Ending): Attention | null => {
      const { viewers, stack, attention } = state.info
      const stopped = by !== "program" || (interrupted && (status.exitCode === 130 || status.exitCode === 0))
      raised = undefined
      interrupted = false
      if (stopped || viewers > 0) return null
      // A stack's one-off steps are meant to end.
      if (status.exitCode === 0 && stack !== null) return null
      if (status.exitCode !== 0 && attention?.reason === "crash-loop") return attention
      const how = status.signal ? `killed by ${status.signal}` : `exited with code ${status.exitCode}`
      const said = state.ring.end > state.runStart ? state.screen.lines().findLast((row) => row !== "") : undefined
      return {
        reason: status.exitCode === 0 ? "finished" : "crashed",
        evidence: evidenceOf(said === undefined ? how : `${how}: ${said.trim()}`),
      }
    },
  }
})
