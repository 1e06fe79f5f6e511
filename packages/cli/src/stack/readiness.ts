// What a command says when it has waited for a stack: what went wrong, or else what is up.
import { ProcessSupervisor, Sessions, type StackNotReady, type UpResult } from "@ptyard/core"
import { printable, sentence, shownState } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { Finished } from "../finished.ts"
import { lastLinesOf } from "../logs/merge.ts"
import { warn } from "../output.ts"
import { type Column, table } from "../table.ts"

export const showLastLines = Effect.fnUntraced(function* (id: string, name: string) {
  const lines = yield* lastLinesOf(id)
  const shown = [`--- the last lines of ${name} ---`, ...lines]
  if (lines.length > 0) process.stderr.write(`${shown.map(printable).join("\n")}\n`)
})

const explainFailure = Effect.fnUntraced(function* ({ id, process: name, reason, message }: StackNotReady) {
  warn(message)
  yield* showLastLines(id, name)
  return yield* new Finished({ exitCode: reason === "timeout" ? 124 : 1 })
})

/** Waits until a stack is ready. It says nothing, unless that fails. */
export const awaitReady = (stack: string, names: ReadonlyArray<string> | undefined, timeout: number | undefined) =>
  ProcessSupervisor.use((supervisor) => supervisor.awaitReady({ stack, names, timeout })).pipe(
    Effect.catchTag("StackNotReady", explainFailure),
  )

/** The lines of a table of a stack's processes and their addresses. A process with a problem also gets a warning. */
export const readyTable = Effect.fnUntraced(function* ({ processes }: UpResult) {
  const sessions = yield* Sessions
  const [infos, usages] = yield* Effect.all([sessions.list(), Effect.orElseSucceed(sessions.usage(), () => [])])
  const rows = processes.map(({ id, name, change, port }) => ({
    name,
    change,
    info: infos.find((info) => info.id === id),
    ports: port === undefined ? (usages.find((usage) => usage.id === id)?.ports ?? []) : [port],
  }))
  for (const { name, info } of rows)
    if (info?.activity?.source === "rules" && info.activity.state === "error") warn(sentence(name, info))
  const columns: ReadonlyArray<Column<(typeof rows)[number]>> = [
    { heading: "NAME", text: ({ name }) => name },
    { heading: "STATE", text: ({ info }) => (info && shownState(info)) ?? "" },
    { heading: "CHANGE", text: ({ change }) => change },
    { heading: "ADDRESS", text: ({ info, ports }) => (info?.status === "running" ? addressesOf(ports) : "") },
  ]
  return table(rows, columns, Infinity)
})

const addressesOf = (ports: ReadonlyArray<number>) => ports.map((port) => `localhost:${port}`).join(" ")
