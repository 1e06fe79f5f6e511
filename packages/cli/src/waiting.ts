// What `wait` does with its condition: on one session, on all of several, or on the first of them.
import { type Info, type Match, Sessions, type WaitRequest } from "@ptyard/core"
import { defaultWaitMs, qualifiedName } from "@ptyard/core/internal/sessions"
import { monotonicNow } from "@ptyard/core/internal/system"
import { printable } from "@ptyard/core/internal/text"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { type HostContext, prefixed } from "./each-session.ts"
import { reportError } from "./failure.ts"
import { Finished } from "./finished.ts"
import { ignoringClosedPipe, print, printJson, write } from "./output.ts"
import { isMeantOnHost, labelOf, sessionsNamed } from "./selection.ts"

type Request = Omit<WaitRequest, "id">

/** Prints what a match has that its condition did not say already. */
const printMatch = ({ kind, text }: Match, among: HostContext) =>
  kind === "regex" || kind === "attention" || kind === "activity"
    ? ignoringClosedPipe(write(prefixed(`${text.split("\n").map(printable).join("\n")}\n`, among)))
    : Effect.void

/** A wait for the exit ends with the program's code. */
const withExitCode = (name: string, { kind, exitCode }: Match) => {
  if (kind !== "exit" || exitCode === 0) return Effect.void
  const message = `"${name}" has ended, but its exit code is not known: the keeper died while it ran`
  return Effect.fail(new Finished(exitCode === null ? { exitCode: 4, message } : { exitCode }))
}

export const waitForOne = Effect.fnUntraced(function* (
  id: string,
  request: Request,
  json: boolean,
  among: HostContext,
) {
  const match = yield* (yield* Sessions).wait({ ...request, id })
  yield* json ? ignoringClosedPipe(printJson({ ...match, host: among.host })) : printMatch(match, among)
  yield* withExitCode(id, match)
})

/** A session to wait for, with a name that tells it from the others. */
interface Awaited {
  readonly info: Info
  readonly label: string
}

const awaitedBy = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const { infos, isWhole } = yield* sessionsNamed(names)
  if (!isWhole) return yield* new Finished({ exitCode: 4 })
  // A stack's tasks that nobody has asked to run are not going to be ready, or to exit.
  const isNamed = (info: Info) => names.some((name) => !name.endsWith("/") && isMeantOnHost(info, name))
  const isIdle = (info: Info) => info.state === "stopped" && info.run === 0 && !isNamed(info)
  const awaited = infos.some((info) => !isIdle(info)) ? infos.filter((info) => !isIdle(info)) : infos
  const nameOf = (info: Info) =>
    infos.some((other) => other !== info && labelOf(other) === labelOf(info)) ? qualifiedName(info) : labelOf(info)
  return awaited.map((info): Awaited => ({ info, label: nameOf(info) }))
})

const waitFor = (awaited: Awaited, request: Request) =>
  Effect.map(
    Sessions.use((sessions) => sessions.wait({ ...request, id: awaited.info.id })),
    (match) => ({ ...awaited, match }),
  )

const waitForEach = (all: ReadonlyArray<Awaited>, request: Request) =>
  Effect.forEach(all, (each) => waitFor(each, request), { concurrency: "unbounded" })

/** Waits until all are ready at one time. The first may have failed, or been restarted, while the last was starting. */
const waitUntilAllReady = Effect.fnUntraced(function* (all: ReadonlyArray<Awaited>, request: Request) {
  const sessions = yield* Sessions
  let timeout = Duration.toMillis(request.timeout ?? defaultWaitMs)
  const deadline = (yield* monotonicNow) + timeout
  for (let before = all.map(({ info }) => info); ;) {
    const met = yield* waitForEach(all, { ...request, timeout })
    const after = yield* Effect.forEach(before, ({ id }) => sessions.get({ id }), { concurrency: 16 })
    if (after.every(({ run, state }, at) => run === before[at]?.run && state === before[at].state)) return met
    before = after
    timeout = Math.max(0, Math.round(deadline - (yield* monotonicNow)))
  }
})

const toJson = ({ info: { id, name, workspace, host }, match }: { readonly info: Info; readonly match: Match }) => ({
  id,
  name,
  workspace,
  host,
  ...match,
})

/** Waits for every session, and fails as soon as one wait does. Of several exit codes, the first that is not 0 counts. */
export const waitForAll = Effect.fnUntraced(function* (names: ReadonlyArray<string>, request: Request, json: boolean) {
  const isReadiness = request.conditions.some((condition) => Object(condition).ready)
  const met = yield* (isReadiness ? waitUntilAllReady : waitForEach)(yield* awaitedBy(names), request)
  if (json) yield* ignoringClosedPipe(printJson(met.map(toJson)))
  else for (const { match, label } of met) yield* printMatch(match, { prefix: `${printable(label)} | ` })
  for (const { match, label } of met) yield* withExitCode(label, match)
})

/** Waits for the first session to meet the condition, and fails only once every wait has failed. */
export const waitForAny = Effect.fnUntraced(function* (names: ReadonlyArray<string>, request: Request, json: boolean) {
  const errors: Array<unknown> = []
  const waits = (yield* awaitedBy(names)).map((each) =>
    Effect.tapError(waitFor(each, request), (error) => Effect.sync(() => errors.push(error))),
  )
  const first = yield* Effect.catch(Effect.raceAll(waits), () =>
    Effect.fail(new Finished({ exitCode: errors.map(reportError).at(-1) ?? 1 })),
  )
  yield* ignoringClosedPipe(json ? printJson(toJson(first)) : print(printable(first.label)))
  yield* withExitCode(first.label, first.match)
})
