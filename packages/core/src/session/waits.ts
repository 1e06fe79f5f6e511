import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { InvalidRequest, type SessionNotFound, WaitFailed } from "../domain/errors.ts"
import { type ExitStatus, isOver } from "../domain/info.ts"
import type { WaitRequest } from "../domain/requests.ts"
import type { Condition, Match } from "../domain/wait.ts"
import { makeLineReader } from "../terminal/plain-lines.ts"
import { formatDuration } from "../text/units.ts"
import type { Input } from "./input.ts"
import type { SessionState } from "./state.ts"

type WaitError = WaitFailed | InvalidRequest | SessionNotFound
type Found = Partial<Match> & Pick<Match, "kind">

/** The end of the current run; of the first, if there has been none. */
export const awaitExit = (state: SessionState): Effect.Effect<ExitStatus, SessionNotFound> =>
  Effect.flatten(
    state.until((): Effect.Effect<ExitStatus, SessionNotFound> | false => {
      const { exitCode, signal } = state.info
      if (exitCode !== null) return Effect.succeed({ exitCode, signal })
      return state.removed && Effect.fail(state.removedError())
    }),
  )

const failure = (state: SessionState, reason: WaitFailed["reason"], what: string) => {
  const { id, name, exitCode } = state.info
  return new WaitFailed({ id, reason, exitCode, screen: state.screen.read().text, message: `"${name}" ${what}` })
}

const watch = (state: SessionState, from: number, condition: Condition): Effect.Effect<Found, WaitError> => {
  const ended = () => state.removed || state.info.status === "exited"
  const poll = (check: () => Found | undefined | false, isLost = ended) =>
    Effect.flatten(
      state.until((): Effect.Effect<Found, WaitError> | false => {
        const found = check()
        if (found) return Effect.succeed(found)
        return isLost() && Effect.fail(failure(state, "exited", `exited with code ${state.info.exitCode}`))
      }),
    )
  if ("exit" in condition) return Effect.map(awaitExit(state), ({ exitCode }) => ({ kind: "exit", exitCode }))
  const over = () => state.removed || isOver(state.info)
  if ("ready" in condition) return poll(() => state.info.state === "ready" && { kind: "ready" }, over)
  if ("attention" in condition) {
    return poll(() => (state.info.attention ? { kind: "attention", text: state.info.attention.evidence } : false), over)
  }
  if ("idle" in condition || "settled" in condition) {
    return Effect.fail(new InvalidRequest({ message: "idle and settled waits are not supported" }))
  }
  const reader = makeLineReader()
  let offset = Math.max(from, state.ring.start)
  return poll(() => {
    const lines: Array<string> = []
    while (offset < state.ring.end) {
      const data = state.ring.read(offset)
      offset += data.length
      for (const line of reader.push(data)) lines.push(line)
    }
    const text = condition.screen ? state.screen.read().text : [...lines, reader.partial()].join("\n")
    if ("text" in condition) return text.includes(condition.text) && { kind: "text", text: condition.text }
    const match = new RegExp(condition.regex, "m").exec(text)
    return match !== null && { kind: "regex", text: match[0], groups: match.slice(1).map((group) => group ?? null) }
  })
}

/** Waits for the first of some conditions. */
export const wait = (state: SessionState, input: Input, request: WaitRequest): Effect.Effect<Match, WaitError> => {
  const { conditions, after } = request
  const timeout = request.timeout ?? (conditions.every((each) => "exit" in each) ? Infinity : 30_000)
  const from = after === undefined ? input.mark() : Math.max(after, state.runStart)
  return Effect.raceAll(
    conditions.map((condition, index) =>
      Effect.map(watch(state, from, condition), (found): Match => ({
        index,
        offset: state.ring.end,
        text: "",
        groups: [],
        named: {},
        exitCode: null,
        ...found,
      })),
    ),
  ).pipe(
    Effect.timeoutOrElse({
      duration: timeout,
      orElse: () =>
        Effect.fail(failure(state, "timeout", `timed out after ${formatDuration(Duration.toMillis(timeout))}`)),
    }),
  )
}
