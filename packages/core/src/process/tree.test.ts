import { expect, onTestFinished, test } from "vitest"
import { limitTagOf, spawners } from "./limit-tag.ts"
import { isInteractiveShell } from "./shell.ts"
import { indexProcesses } from "./table.ts"
import { makeProcessTree } from "./tree.ts"

const row = (pid, fields = {}) => ({ pid, parent: 1, session: pid, started: "1", tags: [], ...fields })
const pidsOf = (tree, rows) =>
  tree
    .members(indexProcesses(rows))
    .map(({ pid }) => pid)
    .sort()

test("a tree is the leader's session, all with the tag, and their descendants", () => {
  const tree = makeProcessTree("mine")
  tree.lead(10)
  const rows = [
    row(10),
    row(11, { session: 10 }),
    row(12, { tags: ["outer", "mine"] }),
    row(13, { parent: 12 }),
    row(14),
  ]
  expect(pidsOf(tree, rows)).toEqual([10, 11, 12, 13])
  // Once seen, a member is known though it has lost every tie.
  expect(pidsOf(tree, [row(13), row(14)])).toEqual([13])
})

test("a keeper that was seen while it started a tree's program is no member, and nor are its other children", () => {
  spawners.add(20)
  onTestFinished(() => spawners.delete(20))
  const limitTag = limitTagOf("mine")
  const rows = [row(20, { limitTag }), row(21, { parent: 20, limitTag }), row(22, { parent: 20 })]
  expect(pidsOf(makeProcessTree("mine"), rows)).toEqual([21])
})

test("a tree has the marked processes of the trees inside it, but not of those around it", () => {
  const rows = [
    row(10, { tags: ["outer", "mine", "inner"] }),
    row(11, { limitTag: limitTagOf("inner") }),
    row(12, { limitTag: limitTagOf("outer") }),
  ]
  expect(pidsOf(makeProcessTree("mine"), rows)).toEqual([10, 11])
})

test("a pid that was reused is not a member", () => {
  const tree = makeProcessTree("mine")
  tree.lead(10)
  pidsOf(tree, [row(10), row(11, { parent: 10 })])
  expect(pidsOf(tree, [row(11, { started: "2" })])).toEqual([])
  expect(pidsOf(tree, [row(10, { started: "2" })])).toEqual([])
})

test("a table from before the leader began does not make the tree forget it", () => {
  const tree = makeProcessTree("mine")
  const stale = indexProcesses([row(1)], performance.now() - 1)
  tree.lead(10)
  expect(tree.members(stale)).toEqual([])
  expect(pidsOf(tree, [row(10)])).toEqual([10])
})

test.each([
  [["-bash"], true],
  [["/bin/zsh", "-l"], true],
  [["bash", "--norc"], true],
  [["bash", "-lc", "true"], false],
  [["sh", "deploy.sh"], false],
  [["ssh"], false],
])("%j is an interactive shell: %s", (argv, expected) => expect(isInteractiveShell(argv)).toBe(expected))
