// Gives each process of a stack a session, and applies the stack.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { isDeepStrictEqual } from "node:util"
import type { Env } from "../domain/basics.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { upFromCaller, UpResult } from "./api.ts"
import type { Keeper } from "./keeper.ts"
import type { Process } from "./model.ts"
import { startOrder } from "./order.ts"
import type { ProcessSpec } from "./spec.ts"
import { stopStrays } from "./strays.ts"

type Change = UpResult["processes"][number]["change"]

const programOf = ({ command, args, cwd = ".", env, unsetEnv = [] }: ProcessSpec, folder: string, baseEnv: Env) => ({
  command,
  args,
  env,
  cwd: resolve(folder, cwd),
  baseEnv:
    unsetEnv.length === 0
      ? baseEnv
      : Object.fromEntries(Object.entries(baseEnv).filter(([name]) => !unsetEnv.includes(name))),
})

const changeOf = (before: Process | undefined, after: Process): Change => {
  if (after.want === "removed") return "removed"
  if (after.want !== "up") return "idle"
  if (before?.want !== "up" || before.phase.is === "failed") return "started"
  return before.spec === after.spec ? "unchanged" : "restarted"
}

/** Starts a stack on its keeper, or applies a new version of it. */
export const bringUp = (sessions: SessionsApi, keeper: Keeper, request: ReturnType<typeof upFromCaller>) =>
  keeper.transact(
    Effect.fnUntraced(function* (apply) {
      const { stack, names, baseEnv, hold } = request
      const { slots } = keeper
      const listed = yield* sessions.list()
      // Word of a removal may be late, or among events that were missed.
      for (const [name, slot] of slots) {
        if (listed.some(({ id }) => id === slot.id)) continue
        yield* apply({ type: "stop", name, options: {} })
        slots.delete(name)
      }
      const own = new Set(Array.from(slots.values(), ({ id }) => id))
      // What an earlier daemon, or an earlier stack of this name, has left.
      const leftovers = listed.filter((info) => info.stack === stack.name && !own.has(info.id))
      const specs = startOrder(stack.processes).flat()
      const programs = new Map(specs.map((spec) => [spec.name, programOf(spec, stack.folder, baseEnv)]))
      // The same name in the same folder is the same process, whose id and logs go on.
      const isKept = ({ name, cwd }: Info) => !slots.has(name) && programs.get(name)?.cwd === cwd
      yield* stopStrays(sessions, stack.name, leftovers, isKept)
      const dropped = leftovers.filter((info) => !isKept(info))
      yield* Effect.forEach(dropped, ({ id }) => Effect.ignore(sessions.remove({ id })), { concurrency: "unbounded" })

      const before = keeper.stack().processes
      for (const spec of specs) {
        const { name, title, size } = spec
        const program = programs.get(name)
        const look = { title, size, autoSize: size === undefined }
        let id = slots.get(name)?.id ?? leftovers.find((info) => info.name === name && isKept(info))?.id
        if (id === undefined) {
          const fields = { name, stack: stack.name, state: "waiting", pending: true, hold } as const
          id = (yield* sessions.create({ ...program, ...look, ...fields })).id
        } else if (!isDeepStrictEqual(before.get(name)?.spec, spec)) {
          yield* Effect.ignore(sessions.update({ id, ...look }))
        }
        slots.set(name, Object.assign(slots.get(name) ?? { id }, { program }))
      }
      const ids = new Map(Array.from(slots, ([name, { id }]) => [name, id]))
      yield* apply({ type: "up", specs, names })

      const processes = [...ids].map(([name, id]) => {
        const after = keeper.stack().processes.get(name)
        return { name, id, change: after ? changeOf(before.get(name), after) : "removed" }
      })
      const rank = new Map(specs.map(({ name }, index) => [name, index]))
      const gone = dropped.map(({ name, id }) => ({ name, id, change: "removed" }) as const)
      const inOrder = processes.toSorted((a, b) => (rank.get(a.name) ?? -1) - (rank.get(b.name) ?? -1))
      return { stack: stack.name, processes: [...gone, ...inOrder] } satisfies UpResult
    }),
  )
