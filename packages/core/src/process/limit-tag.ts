// The limit tag: a process tree's tag, hashed and stored as the soft limit on file locks, where a process cannot lose
// it by accident. Servers such as redis and nginx overwrite their environment with a title, but nothing touches this
// limit, which Linux ignores, every child inherits, and anyone can read.
import { createHash } from "node:crypto"
import { libc } from "./libc.ts"
import { hasProc } from "./platform.ts"

const rlimitLocks = 10

/** Limit tags lie between this number and twice this number, far above any limit that a person would set. */
const minLimitTag = 2 ** 52

export const limitTagOf = (tag: string): number =>
  minLimitTag + Number.parseInt(createHash("sha1").update(tag).digest("hex").slice(0, 13), 16)

/** The limit tag in the text of /proc/PID/limits, if there is one. */
export const limitTagIn = (limits: string): number | undefined => {
  const soft = Number(/^Max file locks +(\d+)/m.exec(limits)?.[1])
  return soft >= minLimitTag ? soft : undefined
}

/**
 * The pids of the keepers that start programs for this process. A keeper bears a tree's limit tag while it starts that
 * tree's program, and a scan that saw it then would take it, and all other sessions with it, for a member.
 */
export const spawners = new Set<number>()

/** Whether children can be given a limit tag. A hard limit on file locks prevents that. */
export const canSetLimitTag = (): boolean => hasProc() && libc("limits")?.limit(rlimitLocks)?.hard === Infinity

/** Calls `spawn`, whose children get the limit tag of `tag` where that is possible. */
export const withLimitTag = <A>(tag: string, spawn: () => A): A => {
  const calls = hasProc() ? libc("limits") : undefined
  const own = calls?.limit(rlimitLocks)
  if (!calls || !own || !calls.setLimit(rlimitLocks, { ...own, soft: limitTagOf(tag) })) return spawn()
  try {
    return spawn()
  } finally {
    calls.setLimit(rlimitLocks, own)
  }
}
