// What `up` does before and after the stack's own step: it gives each process a session, and says what has changed.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { UpOrder, UpResult } from "./api.ts"
import type { Process, Stack } from "./model.ts"
import { startOrder } from "./order.ts"
import type { ProcessSpec } from "./spec.ts"
import { stopStrays } from "./strays.ts"

const programOf = ({ command, args, cwd = ".", env, unsetEnv = [] }: ProcessSpec, { stack, baseEnv }: UpOrder) => ({
  command,
  args,
  env,
  cwd: resolve(stack.folder, cwd),
  baseEnv: Object.fromEntries(Object.entries(baseEnv).filter(([name]) => !unsetEnv.includes(name))),
})

/** Finds or makes a session for each process, and removes the stack's other sessions but for those in `ids`. */
export const assignSessions = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  order: UpOrder,
  before: Stack,
  ids: ReadonlyMap<string, string>,
  listed: ReadonlyArray<Info>,
) {
  const { name: stack, processes } = order.stack
  const wanted = startOrder(processes).map((spec) => ({ spec, program: programOf(spec, order) }))
  const removeAll = (infos: ReadonlyArray<Info>) =>
    Effect.forEach(infos, ({ id }) => Effect.ignore(sessions.remove({ id })), { concurrency: "unbounded" })

  // What an earlier daemon, or an earlier stack of this name, has left.
  const leftovers = listed.filter((info) => info.stack === stack && ids.get(info.name) !== info.id)
  // The same name in the same folder is the same process, whose id and logs go on.
  const isKept = ({ name, cwd }: Info) =>
    !ids.has(name) && wanted.some(({ spec, program }) => spec.name === name && program.cwd === cwd)
  yield* stopStrays(sessions, stack, leftovers, isKept)
  const dropped = leftovers.filter((info) => !isKept(info))
  yield* removeAll(dropped)

  const made: Array<Info> = []
  const assign = Effect.fnUntraced(function* ({ spec, program }: (typeof wanted)[number]) {
    const { name, title, size } = spec
    const look = { title, size, autoSize: size === undefined }
    const id = ids.get(name) ?? leftovers.find((info) => info.name === name && isKept(info))?.id
    if (id === undefined) {
      const fields = { name, stack, state: "waiting", pending: true, hold: order.hold } as const
      const info = yield* sessions.create({ ...program, ...look, ...fields })
      made.push(info)
      return { name, id: info.id, program }
    }
    if (!isDeepStrictEqual(before.processes.get(name)?.spec, spec))
      yield* Effect.ignore(sessions.update({ id, ...look }))
    return { name, id, program }
  })
  return { assigned: yield* Effect.tapError(Effect.forEach(wanted, assign), () => removeAll(made)), dropped }
})

const changeOf = (before: Process | undefined, after: Process | undefined): UpResult["processes"][number]["change"] => {
  if (after === undefined || after.want === "removed") return "removed"
  if (after.want !== "up") return "idle"
  if (before?.want !== "up" || before.phase.is === "failed") return "started"
  return before.spec === after.spec ? "unchanged" : "restarted"
}

/** What became of each process: the removed ones first, then the others in start order. */
export const upResult = (
  { stack }: UpOrder,
  before: Stack,
  after: Stack,
  ids: ReadonlyMap<string, string>,
  dropped: ReadonlyArray<Info>,
): UpResult => {
  const rank = new Map(startOrder(stack.processes).map(({ name }, index) => [name, index]))
  const processes = [...ids]
    .map(([name, id]) => ({ name, id, change: changeOf(before.processes.get(name), after.processes.get(name)) }))
    .sort((a, b) => (rank.get(a.name) ?? -1) - (rank.get(b.name) ?? -1))
  const gone = dropped.map(({ name, id }) => ({ name, id, change: "removed" }) as const)
  return { stack: stack.name, processes: [...gone, ...processes] }
}
