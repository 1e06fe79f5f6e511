import type { Info } from "../../domain/info.ts"

export type Named = Pick<Info, "name" | "stack" | "workspace">

/** A stack's name is unique among all workspaces. */
const scopeOf = ({ stack, workspace }: Named) => (stack === null ? `workspace ${workspace}` : `stack ${stack}`)

/** Who has which name, so that making a session costs the same however many there are. */
export const makeNameIndex = <Holder>() => {
  /** By the name, and then by the stack or the workspace. */
  const holders = new Map<string, Map<string, Holder>>()
  const names = new Map<Holder, Named>()

  const remove = (holder: Holder): void => {
    const old = names.get(holder)
    if (!old) return
    names.delete(holder)
    const byScope = holders.get(old.name)
    if (byScope?.get(scopeOf(old)) === holder) byScope.delete(scopeOf(old))
    if (byScope?.size === 0) holders.delete(old.name)
  }

  return {
    remove,
    set: (holder: Holder, { name, stack, workspace }: Named): void => {
      if (names.get(holder)?.name === name) return
      remove(holder)
      const named = { name, stack, workspace }
      names.set(holder, named)
      holders.set(name, (holders.get(name) ?? new Map()).set(scopeOf(named), holder))
    },
    get: (named: Named): Holder | undefined => holders.get(named.name)?.get(scopeOf(named)),
    /** All who have this name in a workspace, in a stack or outside all stacks. */
    inWorkspace: (name: string, workspace: string): Array<Holder> =>
      [...(holders.get(name)?.values() ?? [])].filter((holder) => names.get(holder)?.workspace === workspace),
  }
}
