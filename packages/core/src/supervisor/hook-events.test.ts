import { expect, test } from "vitest"
import { emptyStack } from "./model.ts"
import { firstStep, step } from "./reconcile.ts"

/** Crashes a process after each of these uptimes, and gives the numbers of the crashes that ran its `failed` hook. */
const failedAt = (restart, uptimes, { takeOver = false } = {}) => {
  let [stack, time, crashes] = [emptyStack, 0, 0]
  const fired = []
  const take = (next) => {
    stack = next.stack
    if (next.actions.some(({ type }) => type === "hook")) fired.push(crashes)
  }
  const now = () => ({ monotonic: time, wall: time })
  const report = (report) =>
    take(step(stack, { type: "report", name: "a", epoch: stack.processes.get("a").epoch, report }, now()))
  take(step(stack, { type: "up", specs: [{ name: "a", command: "a", restart, on: { failed: ["hook"] } }] }, now()))
  for (const uptime of uptimes) {
    report({ type: "spawned" })
    time += uptime
    crashes++
    report({ type: "exited", exit: { exitCode: 1, signal: null }, endedBy: "program", survivors: [] })
    if (takeOver) take(firstStep(stack, now()))
    report({ type: "delayed", delay: 0 })
    report({ type: "delay-over" })
  }
  return fired
}

const quick = (count) => Array(count).fill(100)
const always = (max, more = {}) => ({ policy: "always", max, ...more })

test.each([
  ["without a limit", always(Infinity), quick(20), [3]],
  ["that comes back after a steady run", always(Infinity), [...quick(5), 60_000, ...quick(5)], [3, 8]],
  ["that reaches its limit", always(5), quick(6), [6]],
  ["that is too slow for its limit", always(5, { within: 200 }), quick(20), [11]],
  ["that reaches a high limit", always(15), quick(16), [11]],
  ["that is over before its limit", always(5), [...quick(4), 60_000], []],
])("the failed hook of a crash loop %s", (_, restart, uptimes, expected) => {
  expect(failedAt(restart, uptimes)).toEqual(expected)
  expect(failedAt(restart, uptimes, { takeOver: true })).toEqual(expected)
})
