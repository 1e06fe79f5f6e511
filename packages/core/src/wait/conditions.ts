// What can be said of a wait's conditions without reading any output.
import * as Duration from "effect/Duration"
import { isOver, type ProcessState } from "../domain/info.ts"
import type { WaitRequest } from "../domain/requests.ts"
import type { Condition } from "../domain/wait.ts"
import { printable, shortened } from "../text/printable.ts"
import { formatDuration } from "../text/units.ts"
import type { RunView, SessionView } from "./subject.ts"
import type { ConditionMatch } from "./watchers.ts"

const maxConditions = 64

/** Why a wait request is invalid for this session; undefined if the request is valid. */
export const invalidReason = (
  { info, buffer }: SessionView,
  { conditions, after }: WaitRequest,
): string | undefined => {
  if (conditions.length === 0 || conditions.length > maxConditions)
    return `a wait needs 1 to ${maxConditions} conditions`
  if (after !== undefined) {
    if (after < 0 || after > buffer.end)
      return `"${info.name}" has no offset ${after}: it has printed ${buffer.end} bytes`
    const patterns = conditions.filter((condition) => "text" in condition || "regex" in condition)
    if (patterns.length > 0 && patterns.every(({ screen }) => screen)) {
      return 'the screen is matched however old it is, so "screen" cannot go with "after"'
    }
  }
  if (info.state === null && conditions.some((condition) => "ready" in condition)) {
    return `"${info.name}" is not supervised, so it is never ready; wait for text that it prints instead`
  }
}

/** A condition in words, to follow "waiting for". */
export const describe = (condition: Condition): string => {
  const where = "screen" in condition && condition.screen ? " on the screen" : ""
  const short = (text: string) => printable(shortened(text, 80))
  const lengthOf = (time: Duration.Input) => formatDuration(Duration.toMillis(time))
  if ("text" in condition) return `"${short(condition.text)}"${where}`
  if ("regex" in condition) {
    return `/${short(typeof condition.regex === "string" ? condition.regex : condition.regex.source)}/${where}`
  }
  if ("idle" in condition) return `${lengthOf(condition.idle)} without output`
  if ("settled" in condition) return `a screen settled for ${lengthOf(condition.settled)}`
  if ("activity" in condition) return `the activity ${condition.activity.join(" or ")}`
  return "exit" in condition ? "its exit" : "ready" in condition ? "it to be ready" : "it to need attention"
}

const finalStates: ReadonlyArray<ProcessState | null> = ["completed", "failed", "blocked", "stopped"]

/**
 * Whether the session's status meets a condition. A condition on output always gives "never": the watchers decide
 * those.
 */
export const checkStatus = (
  { view, run, since }: { readonly view: SessionView; readonly run: RunView; readonly since: number },
  condition: Condition,
  index: number,
): ConditionMatch | "not yet" | "never" => {
  const { info } = view
  if ("activity" in condition) {
    const entry = [...run.entries].findLast(([state, offset]) => offset > since && condition.activity.includes(state))
    return entry ? { index, kind: "activity", text: entry[0] } : run.exit ? "never" : "not yet"
  }
  if ("exit" in condition) return run.exit ? { index, kind: "exit", exitCode: run.exit.info.exitCode } : "not yet"
  if ("attention" in condition)
    return info.attention
      ? { index, kind: "attention", text: info.attention.evidence }
      : isOver(info)
        ? "never"
        : "not yet"
  if ("ready" in condition)
    return view.isReady() ? { index, kind: "ready" } : finalStates.includes(info.state) ? "never" : "not yet"
  return "never"
}
