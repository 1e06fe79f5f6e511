import { closeSync } from "node:fs"
import { makeProcessTree } from "../../process/tree.ts"
import type { KeeperLink } from "../client.ts"
import type { KeptRun } from "../protocol.ts"

/**
 * A link on which a `spawn` that has failed leaves no program. A suspended keeper carries out its orders when it wakes,
 * so it gets one only if it has just answered. If it falls silent after that, the late program is killed.
 */
export const withGuardedForks = (link: KeeperLink, receive: (count: number) => Array<number>): KeeperLink => {
  const discard = ({ id, pid }: KeptRun) => {
    const tree = makeProcessTree(id)
    tree.lead(pid)
    // The release hangs up the terminal, which ends most programs even if the sweep fails.
    tree.sweep({ signal: "SIGKILL", graceMs: 0 }).catch(() => {})
    link.tell("release", { id })
    for (const fd of receive(2)) closeSync(fd)
  }
  return {
    ...link,
    askThen: async (type, request, use) => {
      if (type !== "spawn") return link.askThen(type, request, use)
      await link.ask("status", {})
      return link.askThen(type, request, use, (late) => discard(late as KeptRun))
    },
  }
}
