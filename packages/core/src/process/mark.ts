// A tag that a process cannot lose by accident. Servers such as redis and nginx overwrite their environment with a
// title, but nothing touches the limit on file locks, which Linux ignores, every child inherits, and anyone can read.
import { createHash } from "node:crypto"
import { libc } from "./libc.ts"
import { hasProc } from "./platform.ts"

const locks = 10

/** Marks lie from here to twice this, far above any limit that a person would set. */
const leastMark = 2 ** 52

export const markOf = (tag: string): number =>
  leastMark + Number.parseInt(createHash("sha1").update(tag).digest("hex").slice(0, 13), 16)

/** The mark in the text of /proc/PID/limits, if there is one. */
export const markIn = (limits: string): number | undefined => {
  const soft = Number(/^Max file locks +(\d+)/m.exec(limits)?.[1])
  return soft >= leastMark ? soft : undefined
}

/** Whether children can be marked. A hard limit on file locks forbids it. */
export const canMark = (): boolean => hasProc() && libc()?.limit(locks)?.hard === Infinity

/** Calls `spawn`, whose children are given the mark of `tag` where that is possible. */
export const withMark = <A>(tag: string, spawn: () => A): A => {
  const calls = hasProc() ? libc() : undefined
  const own = calls?.limit(locks)
  if (!calls || !own || !calls.setLimit(locks, { ...own, soft: markOf(tag) })) return spawn()
  try {
    return spawn()
  } finally {
    calls.setLimit(locks, own)
  }
}
