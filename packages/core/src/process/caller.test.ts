import { expect, test } from "vitest"
import { currentInheritance, fromCaller } from "./caller.ts"

test("what a program leaves out of its inheritance is the caller's, so that the daemon's never applies", () => {
  const own = currentInheritance()
  expect(fromCaller({ inherit: { nice: 7, limits: { nofile: [100, 200] } } }).inherit).toEqual({
    ...own,
    nice: 7,
    limits: { ...own.limits, nofile: [100, 200] },
  })
})
