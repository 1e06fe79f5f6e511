// The rules for processes that live on: problems, schedules, periodic jobs and memory.
import { Effect } from "effect"
import { describe, expect } from "vitest"
import { begin, pass, rule, settle } from "../../test/virtual.ts"

const stackOf = (processes) => ({
  stack: { name: "s", folder: "/", processes: processes.map((spec) => ({ command: spec.name, ...spec })) },
})
const up = (supervisor, ...processes) => Effect.andThen(supervisor.up(stackOf(processes)), pass(500))
const prints = (host, text) =>
  Effect.suspend(() => {
    host.program("a").print(`${text}\r\n`)
    return settle
  })
const exits = (host, code) =>
  Effect.suspend(() => {
    host.program("a").exit(code)
    return settle
  })
const crash = "TypeError: no\r\nFailed running 'a.js'"

describe("a broken watcher", () => {
  rule(
    "is marked until it recovers, seen or not, and a compiler stays ready",
    function* ({ supervisor, sessions, host }) {
      yield* up(supervisor, { name: "a" })
      yield* prints(host, "a.ts(1,1): error TS1: no\r\nFound 1 error. Watching for file changes.")
      const message = "a.ts(1,1): error TS1: no"
      expect(yield* sessions.get({ id: "a" })).toMatchObject({
        state: "ready",
        activity: { state: "error", message, source: "rules" },
        attention: { reason: "problem", evidence: message },
      })
      expect(yield* sessions.update({ id: "a", seen: true })).toMatchObject({
        attention: null,
        activity: { state: "error" },
      })
      yield* prints(host, "b.ts(1,1): error TS2: no\r\nFound 1 error. Watching for file changes.")
      expect((yield* sessions.get({ id: "a" })).attention.evidence).toContain("TS2")
      yield* prints(host, "Found 0 errors. Watching for file changes.")
      expect(yield* sessions.get({ id: "a" })).toMatchObject({
        activity: null,
        attention: null,
        why: "it has no probe",
      })
    },
  )

  rule(
    "that serves nobody fails both waits, and keeps its dependents waiting",
    function* ({ supervisor, sessions, host }) {
      yield* supervisor.up(stackOf([{ name: "a" }, { name: "b", dependsOn: { a: "ready" } }]))
      yield* prints(host, crash)
      const waits = [
        yield* begin(supervisor.awaitReady({ stack: "s" })),
        yield* begin(sessions.wait({ id: "a", conditions: [{ ready: true }] })),
      ]
      yield* pass(2999)
      expect(waits.map(({ outcome }) => outcome())).toEqual([undefined, undefined])
      yield* pass(1)
      for (const { outcome } of waits)
        expect(outcome()).toMatchObject({ reason: "failed", message: expect.stringContaining("broken: TypeError: no") })
      yield* pass("2 minutes")
      expect((yield* sessions.list()).map(({ state }) => state)).toEqual(["starting", "waiting"])
    },
  )

  rule("is not ready for having been restarted by its watcher", function* ({ supervisor, host }) {
    yield* up(supervisor, { name: "a" })
    yield* prints(host, crash)
    const wait = yield* begin(supervisor.awaitReady({ stack: "s" }))
    yield* prints(host, "Restarting 'a.js'")
    yield* pass(400)
    yield* prints(host, crash)
    yield* prints(host, "Restarting 'a.js'")
    yield* pass(499)
    expect(wait.outcome()).toBeUndefined()
    yield* pass(1)
    expect(wait.outcome()).toBe("done")
  })

  rule("must print its line again after its watcher has restarted it", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, { name: "a", ready: { log: "listening" } })
    yield* prints(host, "listening")
    yield* prints(host, "listening\r\nRestarting 'a.js'")
    yield* pass("2 minutes")
    expect(yield* sessions.get({ id: "a" })).toMatchObject({
      state: "starting",
      run: 1,
      why: expect.stringContaining("ready again"),
    })
    yield* prints(host, "listening")
    expect((yield* sessions.get({ id: "a" })).state).toBe("ready")
  })

  rule("loses its mark with its run", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, { name: "a" })
    yield* prints(host, crash)
    yield* sessions.restart({ id: "a" })
    yield* pass(500)
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "ready", activity: null, attention: null })
  })
})

describe("a process without a probe", () => {
  const listensOn = (host, ...ports) =>
    Effect.suspend(() => {
      host.program("a").usage.ports = ports
      return pass("11 seconds")
    })

  rule(
    "is marked when it stops listening, unless the port was a passing one",
    function* ({ supervisor, sessions, host }) {
      const message = Effect.map(sessions.get({ id: "a" }), ({ activity }) => activity?.message)
      yield* up(supervisor, { name: "a" })
      yield* Effect.all([listensOn(host, 45_000), listensOn(host)])
      expect(yield* message).toBeUndefined()
      yield* Effect.all([listensOn(host, 3000), listensOn(host)])
      expect(yield* message).toBe("it no longer listens on port 3000")
      yield* listensOn(host, 3000)
      expect(yield* message).toBeUndefined()
    },
  )
})

describe("a schedule", () => {
  const hour = 3_600_000
  const hourly = { name: "a", schedule: { cron: "0 * * * *", timezone: "UTC" }, problems: false }

  rule(
    "runs a job at its times, skips those that it overruns, and goes on after a failure",
    function* ({ supervisor, sessions, host }) {
      yield* up(supervisor, hourly)
      yield* supervisor.awaitReady({ stack: "s" })
      expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "waiting", run: 0, nextRunAt: hour })
      yield* pass(2.5 * hour - 500)
      expect(yield* sessions.get({ id: "a" })).toMatchObject({ status: "running", run: 1, nextRunAt: null })
      yield* exits(host, 3)
      const why = expect.stringContaining("the last one exited with code 3")
      expect(yield* sessions.get({ id: "a" })).toMatchObject({
        state: "waiting",
        nextRunAt: 3 * hour,
        why,
        attention: { reason: "crashed" },
      })
      yield* pass(0.5 * hour)
      expect(yield* sessions.get({ id: "a" })).toMatchObject({ status: "running", run: 2, restarts: 0 })
    },
  )

  rule(
    "runs at once on a restart, not for new settings, and never after a stop",
    function* ({ supervisor, sessions, host }) {
      yield* up(supervisor, hourly)
      yield* up(supervisor, { ...hourly, env: { A: "1" } })
      expect(host.programs).toHaveLength(0)
      expect(yield* sessions.restart({ id: "a" })).toMatchObject({ status: "running" })
      yield* exits(host, 0)
      expect(yield* sessions.stop({ id: "a" })).toMatchObject({ state: "stopped", nextRunAt: null })
      yield* pass(2 * hour)
      expect(host.programs).toHaveLength(1)
    },
  )

  rule("keeps a period in step, however long the runs take", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, { name: "a", schedule: { every: 10_000 } })
    yield* pass(13_000)
    yield* exits(host, 0)
    expect((yield* sessions.get({ id: "a" })).nextRunAt).toBe(20_000)
  })

  rule("is refused if it cannot be followed", function* ({ supervisor }) {
    const refusal = (more) =>
      Effect.map(Effect.flip(supervisor.up(stackOf([{ ...hourly, ...more }]))), ({ message }) => message)
    expect(yield* refusal({ schedule: { cron: "0 25 * * *" } })).toContain('"0 25 * * *" is not a schedule')
    expect(yield* refusal({ schedule: { cron: "0 0 30 2 *" } })).toContain("names no day")
    expect(yield* refusal({ restart: "always" })).toContain("restart policy always")
  })
})

rule(
  "a job that always exits with 0 keeps its delay, and never reaches the default limit",
  function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, { name: "a", restart: { policy: "always", backoff: 5000 } })
    for (let run = 1; run <= 9; run++) {
      yield* exits(host, 0)
      expect(yield* sessions.get({ id: "a" })).toMatchObject({ run, why: expect.stringContaining("after 5s") })
      yield* pass(5000)
    }
  },
)

rule("a tree past its memory is restarted, which says why", function* ({ supervisor, sessions, host }) {
  yield* up(supervisor, { name: "a", memory: 100 * 2 ** 20 })
  host.program("a").usage.memoryBytes = 100 * 2 ** 20
  yield* pass("10 seconds")
  expect(host.programs).toHaveLength(1)
  host.program("a").usage.memoryBytes = 130 * 2 ** 20
  yield* pass("20 seconds")
  const why = expect.stringContaining("restarted after it used 130MiB of memory, past its limit of 100MiB")
  expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "ready", run: 2, why })
})
