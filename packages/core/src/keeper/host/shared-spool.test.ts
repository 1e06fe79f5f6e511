import { expect, test } from "vitest"
import { openSharedSpool, sharedSpoolBytes } from "./shared-spool.ts"

const open = (memory) => openSharedSpool(memory, () => {})
const fresh = () => Buffer.from(new ArrayBuffer(sharedSpoolBytes))
const read = (spool, text) => spool.keep(spool.window.write(text, "latin1"))
const stateOf = (spool) => [spool.offset(), spool.waiting().toString("latin1")]

test("the next process finds what was not dropped whole, and where in the run it stands", () => {
  const memory = fresh()
  const first = open(memory)
  read(first, "recorded")
  first.drop(8)
  read(first, "half ")
  read(first, "taken")
  first.drop(5)
  expect([stateOf(first), stateOf(open(memory))]).toEqual([
    [13, "taken"],
    [8, "half taken"],
  ])
})

test("a read whose count was never stored is found once, NULs and all, but for the filler's own byte at its end", () => {
  const memory = fresh()
  const first = open(memory)
  read(first, "a longer read before ")
  first.window.write("\xfe lost\0\xfe", "latin1")
  for (let later = 0; later < 2; later++) expect(stateOf(open(memory))).toEqual([0, "a longer read before \xfe lost\0"])
})

test.each(["copyWithin", "fill"])("a death just after a read's %s neither loses nor doubles it", (step) => {
  const memory = fresh()
  const first = open(memory)
  const target = step === "fill" ? first.window : memory
  target[step] = (...args) => {
    delete target[step]
    target[step](...args)
    throw new Error("killed")
  }
  expect(() => read(first, "once")).toThrow("killed")
  expect(stateOf(open(memory))).toEqual([0, "once"])
})
