import type { Info } from "../../domain/info.ts"

type Named = Pick<Info, "name" | "stack">

/** Who has which name, so that making a session costs the same however many there are. */
export const makeNameIndex = <Holder>() => {
  /** By the name, and then by the stack. */
  const holders = new Map<string, Map<string | null, Holder>>()
  const names = new Map<Holder, Named>()

  const remove = (holder: Holder): void => {
    const old = names.get(holder)
    if (!old) return
    names.delete(holder)
    const byStack = holders.get(old.name)
    if (byStack?.get(old.stack) === holder) byStack.delete(old.stack)
    if (byStack?.size === 0) holders.delete(old.name)
  }

  return {
    remove,
    set: (holder: Holder, { name, stack }: Named): void => {
      if (names.get(holder)?.name === name) return
      remove(holder)
      names.set(holder, { name, stack })
      holders.set(name, (holders.get(name) ?? new Map()).set(stack, holder))
    },
    get: ({ name, stack }: Named): Holder | undefined => holders.get(name)?.get(stack),
    /** Whether any session has this name, in a stack or outside all stacks. */
    has: (name: string): boolean => holders.has(name),
  }
}
