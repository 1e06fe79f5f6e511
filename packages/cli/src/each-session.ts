import { type Info, Sessions, type SessionsApi } from "@ptyard/core"
import { printable, remarksOn } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { withSessions } from "./connection.ts"
import { reportError } from "./failure.ts"
import { Finished } from "./finished.ts"
import { ignoringClosedPipe, printJson, warn } from "./output.ts"
import { hostsNow, labelOf, select, type Selection, selectOnHosts, spansHosts } from "./selection.ts"

/** The error for a session's survivors, if it has any. */
export const survivorsOf = ({ name, survivors }: Info) =>
  survivors.length === 0 ? [] : [new Error(`these processes of "${name}" outlived SIGKILL: ${survivors.join(", ")}`)]

/** Runs `act` on the selected sessions at once. A failure on one session does not stop the others. */
const attemptEach = Effect.fnUntraced(function* <A, E, R>(
  { ids, isWhole }: Selection,
  act: (id: string, count: number) => Effect.Effect<A, E, R>,
) {
  const results = yield* Effect.forEach(ids, (id) => Effect.result(act(id, ids.length)), { concurrency: "unbounded" })
  const done = results.flatMap((result) => (result._tag === "Success" ? [result.success] : []))
  const errors = results.flatMap((result) => (result._tag === "Failure" ? [result.failure] : []))
  return { done, errors: isWhole ? errors : [new Finished({ exitCode: 4 }), ...errors] }
})

/** Reports every error. The first decides the exit code. */
const finish = (errors: ReadonlyArray<unknown>) => {
  const [exitCode] = errors.map(reportError)
  return exitCode === undefined ? Effect.void : Effect.fail(new Finished({ exitCode }))
}

/** What `act` needs to tell its session from the others: a prefix for its lines, and its host. A lone session has no prefix. */
export interface HostContext {
  readonly prefix?: string
  readonly host?: string | undefined
}

/** Puts a prefix before each line. */
export const prefixed = (text: string, { prefix }: HostContext): string =>
  prefix && text ? text.replace(/\n?$/, "").replace(/^/gm, () => prefix) + "\n" : text

/** Acts on the session that a name means, or across hosts on each that it stands for. `wherever` is as for `selectOnHosts`. */
export const onEachHost = Effect.fnUntraced(function* <E, R>(
  name: string,
  act: (id: string, among: HostContext) => Effect.Effect<void, E, R>,
  wherever = false,
) {
  const hosts = yield* hostsNow
  if (hosts.length === 0 || name.endsWith("/")) return yield* act(name, {})
  const sessions = yield* Sessions
  const actOn = Effect.fnUntraced(function* (wanted: string, isAlone: boolean) {
    const info = yield* sessions.get({ id: wanted })
    const among = isAlone ? { host: info.host } : { host: info.host, prefix: `${printable(labelOf(info))} | ` }
    yield* Effect.tapError(act(info.id, among), () => Effect.sync(() => isAlone || warn(`${labelOf(info)} has failed`)))
  })
  const { errors } = yield* attemptEach(yield* selectOnHosts([name], wherever), (id, count) =>
    actOn(id, count === 1 && !spansHosts(name, wherever ? hosts : [])),
  )
  yield* finish(errors)
})

/** Reports on the sessions that a command has ended or restarted, and on all that went wrong. */
export const reportOn = Effect.fnUntraced(function* (
  done: ReadonlyArray<Info>,
  errors: ReadonlyArray<unknown>,
  json: boolean,
) {
  for (const remark of done.flatMap(remarksOn)) warn(remark)
  if (json) yield* ignoringClosedPipe(printJson(done))
  yield* finish([...errors, ...done.flatMap(survivorsOf)])
})

/** Runs a command that ends or restarts the named sessions, and reports on all of them. */
export const eachSession = <E>(
  { names, json }: { readonly names: ReadonlyArray<string>; readonly json: boolean },
  act: (sessions: SessionsApi, id: string) => Effect.Effect<Info, E>,
) =>
  Effect.gen(function* () {
    const sessions = yield* Sessions
    const { done, errors } = yield* attemptEach(yield* select(names), (id) => act(sessions, id))
    yield* reportOn(done, errors, json)
  }).pipe(withSessions)
