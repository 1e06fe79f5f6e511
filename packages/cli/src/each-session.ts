import { type Info, Sessions, type SessionsApi } from "@ptyard/core"
import { remarksOn } from "@ptyard/core/internal"
import * as Effect from "effect/Effect"
import { withSessions } from "./connection.ts"
import { reportError } from "./failure.ts"
import { Finished } from "./finished.ts"
import { printJson, warn } from "./output.ts"
import { withStacksExpanded } from "./selection.ts"

/** The error for a session's survivors, if it has any. */
export const survivorsOf = ({ name, survivors }: Info) =>
  survivors.length === 0 ? [] : [new Error(`these processes of "${name}" outlived SIGKILL: ${survivors.join(", ")}`)]

/** Does the same to several sessions at once. One that fails does not spare the others, and decides the exit code. */
export const eachSession = <E>(
  { names, json }: { readonly names: ReadonlyArray<string>; readonly json: boolean },
  act: (sessions: SessionsApi, id: string) => Effect.Effect<Info, E>,
) =>
  Effect.gen(function* () {
    const sessions = yield* Sessions
    const results = yield* Effect.forEach(yield* withStacksExpanded(names), (id) => Effect.result(act(sessions, id)), {
      concurrency: "unbounded",
    })
    const done = results.flatMap((result) => (result._tag === "Success" ? [result.success] : []))
    const errors = results.flatMap((result) => (result._tag === "Failure" ? [result.failure] : []))
    for (const remark of done.flatMap(remarksOn)) warn(remark)
    if (json) yield* printJson(done)
    const [exitCode] = [...errors, ...done.flatMap(survivorsOf)].map(reportError)
    if (exitCode !== undefined) return yield* new Finished({ exitCode })
  }).pipe(withSessions)
