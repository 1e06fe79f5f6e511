// The program that the watchdog runs when its owner has died. Each argument is a tree to end, as TAG:LEADER.
import { makeProcessTree } from "./tree.ts"

await Promise.all(
  process.argv.slice(2).map((entry) => {
    const [tag = "", leader] = entry.split(":")
    const tree = makeProcessTree(tag)
    if (leader) tree.lead(Number(leader))
    return tree.sweep({ graceMs: 500 })
  }),
)
