// The results that `resume` reports for a saved stack.
import type { Info, Resumed } from "../domain/info.ts"
import { explainAll } from "./explain.ts"
import { resumableIds } from "./restore.ts"
import type { SavedStack } from "./saved.ts"
import type { Snapshot } from "./stack-actor.ts"

/** An entry for each process that was to run again. `listed` are the sessions from before the stack was restored. */
export const resumeResults = (saved: SavedStack, listed: ReadonlyArray<Info>, now: Snapshot): Array<Resumed> => {
  const stack = saved.order ? saved.key : null
  const wanted = resumableIds(saved.processes)
  const all = explainAll(now.stack)
  const results = [...now.stack.processes].flatMap(([name, { error }]): Array<Resumed> => {
    const before = saved.processes.find(({ process }) => process.spec.name === name)
    if (!before || !wanted.includes(before.id)) return []
    const { state, why = "" } = all.get(name) ?? {}
    const isBack = state !== "blocked" && state !== "failed"
    const lost =
      state === "stopped" && !listed.some(({ id }) => id === before.id) ? "its session's record is gone" : null
    return [{ id: now.ids.get(name) ?? "", name, stack, error: error?.message ?? lost ?? (isBack ? null : why) }]
  })
  const unsaved = listed.filter(
    (info) =>
      info.stack === saved.key &&
      info.run > 0 &&
      saved.order?.stack.processes.some(({ name }) => name === info.name) &&
      !saved.processes.some(({ process }) => process.spec.name === info.name),
  )
  const error = "the file with its state is missing from stacks/; `ptyard up` starts it anew"
  return [...results, ...unsaved.map(({ id, name }) => ({ id, name, stack, error }))]
}
