// A tag that a process cannot lose by accident. Servers such as redis and nginx overwrite their environment with a
// title, but nothing touches the limit on file locks, which Linux ignores, every child inherits, and anyone can read.
import { createHash } from "node:crypto"
import { libc } from "./libc.ts"
import { hasProc } from "./platform.ts"

const rlimitLocks = 10

/** Marks lie from here to twice this, far above any limit that a person would set. */
const minLimitTag = 2 ** 52

export const limitTagOf = (tag: string): number =>
  minLimitTag + Number.parseInt(createHash("sha1").update(tag).digest("hex").slice(0, 13), 16)

/** The mark in the text of /proc/PID/limits, if there is one. */
export const limitTagIn = (limits: string): number | undefined => {
  const soft = Number(/^Max file rlimitLocks +(\d+)/m.exec(limits)?.[1])
  return soft >= minLimitTag ? soft : undefined
}

/** Whether children can be marked. A hard limit on file locks forbids it. */
export const canMark = (): boolean => hasProc() && libc()?.limit(rlimitLocks)?.hard === Infinity

/** Calls `spawn`, whose children are given the mark of `tag` where that is possible. */
export const withLimitTag = <A>(tag: string, spawn: () => A): A => {
  const calls = hasProc() ? libc() : undefined
  const own = calls?.limit(rlimitLocks)
  if (!calls || !own || !calls.setLimit(rlimitLocks, { ...own, soft: limitTagOf(tag) })) return spawn()
  try {
    return spawn()
  } finally {
    calls.setLimit(rlimitLocks, own)
  }
}
