import { type Info, Sessions } from "@ptyard/core"
import { describeExit, printable, remarksOn, sentence } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { withSessions } from "../connection.ts"
import * as flags from "../flags.ts"
import { print, printJson } from "../output.ts"

const unsupervised = ({ status, endedBy, signal, exitCode }: Info) => {
  if (status !== "exited") return status === "running" ? "is running" : "has not been started"
  if (endedBy === "daemon-crash") return "ended when the daemon died"
  if (endedBy === "stop") return "was stopped on request"
  return describeExit({ exitCode, signal })
}

const explain = (info: Info) => {
  const { name, state, restarts } = info
  if (state === null) {
    const remarks = remarksOn({ ...info, spared: [], withheld: [] }).map((remark) => ` Its stop ${remark}.`)
    return `${name} ${unsupervised(info)}.${remarks.join("")} It is not supervised, so nothing restarts it.`
  }
  const count = restarts === 0 ? "" : ` It has been restarted ${restarts === 1 ? "once" : `${restarts} times`}.`
  return `${sentence(name, info)}.${count}`
}

export const why = Command.make(
  "why",
  { id: flags.name, json: flags.json },
  Effect.fnUntraced(function* ({ id, json }) {
    const info = yield* (yield* Sessions).get({ id })
    const { name, status, state, onlyRunning, restarts, exitCode } = info
    const text = explain(info)
    yield* json
      ? printJson({
          id: info.id,
          name,
          status,
          state,
          ...(onlyRunning && { onlyRunning }),
          restarts,
          exitCode,
          why: text,
        })
      : print(printable(text))
  }, withSessions),
).pipe(
  Command.withDescription("Explain why a process is in its state"),
  Command.withExamples([{ command: "ptyard why api" }]),
)
