import { expect, test } from "vitest"
import { makeMemoryReturner } from "./memory.ts"

/** A daemon of 100 MiB, whose seconds the test plays. */
const makeDaemon = () => {
  const daemon = { liveMiB: 100, garbageMiB: 0, collections: 0 }
  let utilization = 0
  const check = makeMemoryReturner({
    utilization: () => utilization,
    rss: () => (daemon.liveMiB + daemon.garbageMiB) * 2 ** 20,
    collect: (onDone) => {
      daemon.garbageMiB = 0
      daemon.collections++
      onDone()
    },
  })
  const pass = (seconds, busy) => {
    utilization = busy
    for (let second = 0; second < seconds; second++) check()
  }
  const work = (seconds, garbageMiB) => {
    daemon.garbageMiB += garbageMiB
    pass(seconds, 1)
  }
  return Object.assign(daemon, { work, rest: (seconds) => pass(seconds, 0) })
}

test("collects when a rest begins, and never during work", () => {
  const daemon = makeDaemon()
  daemon.work(60, 40)
  daemon.rest(2)
  expect(daemon.collections).toBe(0)
  daemon.rest(1)
  expect(daemon.garbageMiB).toBe(0)
})

test("does not pause for a little garbage", () => {
  const daemon = makeDaemon()
  daemon.work(1, 7)
  daemon.rest(100)
  expect(daemon.collections).toBe(0)
})

test("collects twice and no more, if what has grown is in use", () => {
  const daemon = makeDaemon()
  daemon.liveMiB += 40
  daemon.rest(100)
  expect(daemon.collections).toBe(2)
})

test.each([3, 4, 13, 14])("hands back each burst's memory, with rests of %i s between them", (seconds) => {
  const daemon = makeDaemon()
  for (const garbageMiB of [40, 40, 20, 45]) {
    daemon.work(2, garbageMiB)
    daemon.rest(seconds)
    expect(daemon.garbageMiB).toBe(0)
  }
})
