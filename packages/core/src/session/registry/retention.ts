// Which ended sessions a daemon deletes, by the user's `keep`.
import { type Info, isOver } from "../../domain/info.ts"
import type { Keep } from "../../domain/keep.ts"

const dayMs = 24 * 60 * 60 * 1000

/** Whether a session may run again without anyone naming it. */
const isInUse = (info: Info) => !info.archived && (!isOver(info) || info.resumable === true)

/**
 * The ended sessions that are too old, or that do not fit beside newer sessions. The newest is never deleted for its
 * size, and a stack's sessions stay for as long as any of them is in use.
 */
export const expired = (
  all: ReadonlyArray<Info>,
  { days, size }: Keep,
  now: number,
  bytesOf: (info: Info) => number,
): Array<Info> => {
  const stacksInUse = new Set(all.filter(isInUse).flatMap(({ stack }) => stack ?? []))
  const ended = all.filter((info) => info.archived || !(isInUse(info) || stacksInUse.has(info.stack ?? "")))
  const newestFirst = ended.reverse().sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0))
  let total = 0
  return newestFirst.filter((info, rank) => {
    total += bytesOf(info)
    return now - (info.endedAt ?? now) > days * dayMs || (rank > 0 && total > size)
  })
}
