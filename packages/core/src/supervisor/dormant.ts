// Dormant stacks: those that an earlier daemon has left for `resume`. Their saved files hold environments, so they are
// kept only while something can be resumed.
import * as Effect from "effect/Effect"
import { basename } from "node:path"
import { type Info, isOver, type Resumed } from "../domain/info.ts"
import type { UpdateRequest } from "../domain/requests.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { fileNameOf } from "../store/stack-store.ts"
import { readClocks } from "./clock.ts"
import { canResume, resumableIds } from "./restore.ts"
import { type DamagedStack, type Persistence, loadStacks, makeSaver, type SavedStack } from "./saved.ts"

/** The key under which a session's supervisor state is saved: its stack's name, or else its own id. */
const keyOf = ({ stack, id }: Info) => stack ?? id

const isPartOf = ({ path }: DamagedStack, info: Info) => fileNameOf(keyOf(info)) === basename(path)

/** `isUp` says whether this daemon supervises the stack, or the single session, with a key. */
export const makeDormant = (sessions: SessionsApi, { store, era }: Persistence, isUp: (key: string) => boolean) => {
  /** The key of each session that is part of a dormant or damaged stack. */
  const keys = new Map<string, string>()

  const load = Effect.gen(function* () {
    const all = yield* sessions.list()
    return { ...loadStacks(store, yield* readClocks), all, listed: new Map(all.map((info) => [info.id, info])) }
  })

  const show = (id: string, supervision: UpdateRequest["supervision"]) =>
    Effect.ignore(sessions.update({ id, supervision }))

  const setResumable = (infos: ReadonlyArray<Info>, ids: ReadonlyArray<string>) =>
    Effect.forEach(infos, ({ id, status, resumable = false }) => {
      const wanted = status !== "running" && ids.includes(id)
      return wanted === resumable ? Effect.void : show(id, { resumable: wanted })
    })

  /** Deletes a stack that has nothing to resume, and gives the sessions that `resume` would run. */
  const review = (saved: SavedStack, listed: ReadonlyMap<string, Info>) => {
    if (!saved.order?.temporary && canResume(saved, listed)) return resumableIds(saved.processes)
    store.open(saved.key).delete()
    return []
  }

  /** A session of a damaged stack has no supervisor, so this clears the state that its last supervisor gave it. */
  const disown = (info: Info, { error }: DamagedStack) => {
    if (info.status === "running") return show(info.id, { state: null, why: null })
    return isOver(info) ? Effect.void : show(info.id, { state: "stopped", why: error })
  }

  /**
   * At the daemon's start: updates the sessions of dormant and damaged stacks, and gives the stacks whose runs the
   * keeper still holds.
   */
  const open = Effect.gen(function* () {
    const { stacks, damaged, all, listed } = yield* load
    const held = stacks.filter((saved) => saved.era === era && saved.processes.some(({ id }) => listed.has(id)))
    const dormant = stacks.filter((saved) => !held.includes(saved))
    const ids = dormant.flatMap((saved) => review(saved, listed))
    for (const { key, processes } of dormant) for (const { id } of processes) keys.set(id, key)
    for (const stack of damaged) {
      store.report(`skipping a stack: ${stack.error}`)
      for (const info of all.filter((each) => isPartOf(stack, each))) {
        keys.set(info.id, keyOf(info))
        yield* disown(info, stack)
        if (info.resumable) ids.push(info.id)
      }
    }
    const supervised = all.filter(({ id, state, stack }) => state !== null || stack !== null || keys.has(id))
    yield* setResumable(supervised, ids)
    return held
  })

  /** Forgets a stack that has been taken down, so that it is not resumed. */
  const drop = Effect.fnUntraced(function* (key: string) {
    store.open(key).delete()
    yield* setResumable(
      (yield* sessions.list()).filter((info) => keyOf(info) === key),
      [],
    )
  })

  /** Excludes from `resume` a session that a user has stopped or removed. */
  const withdraw = Effect.fnUntraced(function* (id: string) {
    const key = keys.get(id)
    if (key === undefined || isUp(key)) return
    const { stacks, all, listed } = yield* load
    if (isUp(key)) return
    const members = all.filter((info) => keyOf(info) === key)
    const found = stacks.find((saved) => saved.key === key)
    if (!found) return members.length === 0 ? store.open(key).delete() : undefined
    const processes = found.processes.map((each) =>
      each.id === id ? { ...each, process: { ...each.process, want: "stopped" as const } } : each,
    )
    const byName = new Map(processes.map((each) => [each.process.spec.name, each]))
    const stack = { processes: new Map(processes.map(({ process }) => [process.spec.name, process])), end: found.end }
    const sessionOf = (name: string) => (byName.get(name)?.id === id ? byName.get(name) : undefined)
    makeSaver({ store, era: found.era }, key, found).save({ ...found, stack, sessionOf })
    yield* setResumable(members, review({ ...found, processes }, listed))
  })

  /** The stacks to resume, and a failure for each that cannot be read. */
  const toResume = Effect.map(load, ({ stacks, damaged, all, listed }) => ({
    stacks: stacks.filter((saved) => saved.era !== era && !isUp(saved.key) && canResume(saved, listed)),
    failures: damaged.map((stack): Resumed => {
      const member = all.find((info) => isPartOf(stack, info))
      if (!member) return { id: "", name: "a stack", stack: null, error: `${stack.error}; delete its folder` }
      const remedy =
        member.stack === null ? "start it anew" : "`ptyard up` starts it anew, and `ptyard down` forgets it"
      const id = member.stack === null ? member.id : ""
      return { id, name: member.stack ?? member.name, stack: null, error: `${stack.error}; ${remedy}` }
    }),
  }))

  return { open, drop, withdraw, toResume }
}
