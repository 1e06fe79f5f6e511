// The program that the watchdog runs when its owner has died. Each argument is a tree to end, as JSON in base64.
import { defaultGraceMs } from "../domain/grace.ts"
import { makeProcessTree } from "./tree.ts"
import type { WatchedTree } from "./watchdog.ts"

for (const entry of process.argv.slice(2)) {
  const { tag, leader, ...options }: WatchedTree = JSON.parse(Buffer.from(entry, "base64url").toString())
  const tree = makeProcessTree(tag)
  if (leader) tree.lead(leader)
  void tree.sweep({ graceMs: defaultGraceMs, ...options })
}
