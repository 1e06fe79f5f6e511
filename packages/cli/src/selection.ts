// Which sessions a command's names stand for.
import { Hosts, Sessions } from "@ptyard/core"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { warn } from "./output.ts"

/** Names each of several hosts that a listing has left out, and says whether there was one. */
export const warnOfMissingHosts = Effect.gen(function* () {
  const [hosts = []] = yield* Stream.runCollect(Stream.take(yield* Hosts, 1))
  const missing = hosts.filter(({ state }) => state !== "up")
  for (const { host, error } of missing) warn(`${host} is down: ${error ?? "no answer yet"}`)
  return missing.length > 0
})

/** The same names, each once, with the ids of a stack's sessions in place of `STACK/`. */
export const withStacksExpanded = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const all = names.some((name) => name.endsWith("/")) ? yield* (yield* Sessions).list() : []
  const expanded = names.flatMap((name) => {
    const members = all.filter(({ host, stack }) => stack !== null && [`${stack}/`, `${host}:${stack}/`].includes(name))
    return members.length === 0 || all.some((info) => info.name === name) ? name : members.map(({ id }) => id)
  })
  return new Set(expanded)
})

/** The named sessions, or all of them when none is named. */
export const sessionsNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const sessions = yield* Sessions
  return names.length === 0
    ? yield* Effect.tap(sessions.list(), warnOfMissingHosts)
    : yield* Effect.forEach(yield* withStacksExpanded(names), (id) => sessions.get({ id }))
})
