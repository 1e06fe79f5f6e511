// The rules that need the stack's actor, sessions and time. reconcile.test.ts has those of the pure step.
import { Effect, Schedule } from "effect"
import { describe, expect } from "vitest"
import { begin, pass, rule, settle } from "../../test/virtual.ts"
import { Unreachable } from "../domain/errors.ts"

const stackOf = (processes, name = "s") => ({
  stack: { name, folder: "/", processes: processes.map((spec) => ({ command: spec.name, ...spec })) },
})

/** Brings a stack up, and waits until those without a probe count as running. */
const up = (supervisor, processes, name) => Effect.andThen(supervisor.up(stackOf(processes, name)), pass(500))

rule("a running stack's variables have the port that replicas share", function* ({ supervisor, sessions }) {
  const { stack } = stackOf([0, 1].map((at) => ({ name: `web-${at}`, replicaOf: "web", port: 3000, sharePort: true })))
  yield* supervisor.up({ stack: { ...stack, env: { URL: "http://localhost:${web.port}" } } })
  expect(yield* sessions.stackEnv({ id: "web-0" })).toMatchObject({ WEB_PORT: "3000", URL: "http://localhost:3000" })
})

describe("restarting", () => {
  rule("doubles the delay up to its cap", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, [
      { name: "a", restart: { policy: "always", max: 9, backoff: "1 hour", maxBackoff: "3 hours" } },
    ])
    for (const [index, hours] of [1, 2, 3, 3].entries()) {
      host.program("a").exit(1)
      yield* pass(hours * 3_600_000 - 1)
      expect(yield* sessions.get({ id: "a" })).toMatchObject({
        run: index + 1,
        state: "backoff",
        why: `it exited with code 1, and will be restarted after ${hours}h`,
      })
      yield* pass(1)
    }
  })

  rule("gives what a crashed run has left the process's own grace period", function* ({ supervisor, host }) {
    yield* up(supervisor, [{ name: "a", stop: { grace: "1 second" } }, { name: "b" }])
    host.sweeps.length = 0
    for (const name of ["a", "b"]) host.program(name).exit(1)
    yield* settle
    expect(host.sweeps.map(({ graceMs }) => graceMs)).toEqual([1000, 10_000])
  })

  rule("takes the caller's own Schedule, which sees each exit", function* ({ supervisor, sessions, host }) {
    const codes = []
    const schedule = Schedule.recurs(2).pipe(Schedule.tap(({ input }) => Effect.sync(() => codes.push(input.exitCode))))
    yield* supervisor.start({ command: "a", restart: { policy: "always", schedule } })
    for (const code of [7, 8, 9])
      yield* Effect.suspend(() => {
        host.program("a").exit(code)
        return settle
      })
    const why = expect.stringContaining("schedule is over")
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "failed", restarts: 2, stack: null, why })
    expect(codes).toEqual([7, 8])
  })

  rule("follows a run that a defect ended", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, [{ name: "a", restart: "on-failure" }])
    host.program("a").terminal.resize = () => expect.unreachable()
    yield* Effect.flip(sessions.resize({ id: "a", size: { cols: 9, rows: 9 } }))
    yield* pass(700)
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "ready", run: 2 })
  })

  rule("goes on after a start that failed for want of the process table", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, [{ name: "a", restart: { policy: "always", backoff: "1 second" } }])
    host.program("a").exit(1)
    yield* settle
    host.beforeSweep = Effect.fail(new Unreachable({ message: "no ps" }))
    yield* pass("1 second")
    expect((yield* sessions.get({ id: "a" })).why).toContain("could not be started (no ps)")
    expect((yield* Effect.flip(sessions.restart({ id: "a" }))).message).toBe("no ps")
    host.beforeSweep = Effect.void
    yield* pass("1 minute")
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "ready", run: 2 })
  })

  rule("does not take a restart past the supervisor for a failure", function* ({ supervisor, plain }) {
    yield* up(supervisor, [{ name: "a" }])
    yield* plain.restart({ id: "a" })
    yield* pass(500)
    expect(yield* plain.get({ id: "a" })).toMatchObject({ state: "ready", status: "running" })
  })
})

describe("readiness", () => {
  rule("that does not come within a minute stops the run, as a failure", function* ({ supervisor, host }) {
    yield* supervisor.up(stackOf([{ name: "a", ready: { log: "up" } }]))
    const ready = yield* begin(supervisor.awaitReady({ stack: "s" }))
    yield* pass("1 minute")
    expect([ready.outcome().message, host.program("a").alive]).toEqual([expect.stringContaining("within 1m"), false])
  })

  rule("says so when its pattern is too slow to be followed", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, [{ name: "a", ready: { log: "^(a+)+b" } }])
    host.program("a").print(`${"a".repeat(60)}\r\n`)
    yield* pass(100)
    expect((yield* sessions.get({ id: "a" })).why).toContain("make it backtrack less")
  })

  rule("is not reported of a process that is dead, though its exit is not yet heard", function* ({ supervisor, host }) {
    yield* up(supervisor, [{ name: "a" }])
    yield* supervisor.awaitReady({ stack: "s" })
    const tell = host.program("a").dieUnnoticed(137, "SIGKILL")
    const ready = yield* begin(supervisor.awaitReady({ stack: "s" }))
    expect(ready.outcome()).toBeUndefined()
    tell()
    expect(yield* Effect.flip(ready.join)).toMatchObject({ reason: "failed", process: "a" })
  })

  rule("is not reported of a process that exits before its probe passes", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, [{ name: "a", ready: { log: "up" } }])
    host.program("a").exit(0)
    expect((yield* Effect.flip(sessions.wait({ id: "a", conditions: [{ ready: true }] }))).reason).toBe("failed")
  })
})

describe("stopping", () => {
  rule("one stack slowly does not hold up another", function* ({ supervisor, host }) {
    yield* up(supervisor, [{ name: "slow", stop: { grace: "1 hour" } }])
    host.program("slow").ignores = ["SIGTERM"]
    const down = yield* begin(supervisor.down({ stack: "s" }))
    yield* up(supervisor, [{ name: "quick" }], "other")
    expect(yield* supervisor.down({ stack: "other" })).toMatchObject([{ state: "stopped" }])
    expect(down.outcome()).toBeUndefined()
    yield* Effect.andThen(supervisor.down({ stack: "s", kill: true }), down.join)
  })

  rule(
    "names a process that cannot be signalled, and goes on to the others",
    function* ({ supervisor, sessions, host }) {
      yield* up(supervisor, [{ name: "db" }, { name: "api", restart: "always", dependsOn: { db: "started" } }])
      host.program("api").ignores = ["SIGTERM", "SIGKILL"]
      const down = yield* begin(supervisor.down({ stack: "s" }))
      yield* pass("11 seconds")
      expect(down.outcome()).toMatchObject([
        { name: "db", state: "stopped" },
        {
          name: "api",
          status: "running",
          survivors: ["api (101)"],
          why: expect.stringContaining("did not end api (101)"),
        },
      ])
      host.program("api").exit(1)
      yield* pass("1 minute")
      expect(yield* sessions.get({ id: "api" })).toMatchObject({ state: "stopped", run: 1 })
    },
  )

  rule("fails a restart of a process that cannot be signalled", function* ({ supervisor, sessions, host }) {
    yield* up(supervisor, [{ name: "a" }])
    host.program("a").ignores = ["SIGTERM", "SIGKILL"]
    const restart = yield* begin(sessions.restart({ id: "a" }))
    yield* pass("11 seconds")
    expect([restart.outcome().message, host.programs.length]).toEqual([expect.stringContaining("a (100)"), 1])
  })

  rule("says so if the processes cannot be listed, and can be tried again", function* ({ supervisor, host }) {
    yield* up(supervisor, [{ name: "a" }])
    host.beforeSweep = Effect.fail(new Unreachable({ message: "no ps" }))
    const down = yield* begin(supervisor.down({ stack: "s" }))
    yield* pass("1 second")
    expect(down.outcome().message).toBe("no ps")
    host.beforeSweep = Effect.void
    expect(yield* supervisor.down({ stack: "s" })).toMatchObject([{ state: "stopped", why: "it was taken down" }])
  })
})

describe("a stack", () => {
  rule("has its first processes running when `up` returns", function* ({ supervisor, sessions }) {
    yield* supervisor.up(stackOf([{ name: "a" }, { name: "b", dependsOn: { a: "ready" } }]))
    expect(yield* sessions.list()).toMatchObject([{ status: "running" }, { status: "pending" }])
  })

  rule("is refused once the supervisor is shutting down", function* ({ supervisor, spawn, shutDown }) {
    const [, program] = yield* spawn()
    program.ignores = ["SIGTERM"]
    const closing = yield* begin(shutDown)
    expect((yield* Effect.flip(supervisor.up(stackOf([{ name: "a" }])))).message).toContain("shutting down")
    yield* Effect.andThen(pass("10 seconds"), closing.join)
  })

  rule("is not stuck after a defect in a call to its sessions", function* ({ supervisor, plain, logged }) {
    const { update } = plain
    plain.update = () => {
      plain.update = update
      return Effect.die(new Error("boom"))
    }
    yield* up(supervisor, [{ name: "a" }])
    expect(yield* supervisor.down({ stack: "s" })).toMatchObject([{ state: "stopped", run: 1 }])
    expect(logged).toEqual([expect.stringContaining("boom")])
  })

  rule("ends with its last session, and can be brought up anew", function* ({ supervisor, sessions }) {
    yield* up(supervisor, [{ name: "a" }])
    yield* sessions.remove({ id: "a" })
    expect((yield* Effect.flip(supervisor.awaitReady({ stack: "s" })))._tag).toBe("StackNotFound")
    expect((yield* supervisor.up(stackOf([{ name: "a" }]))).processes).toMatchObject([{ change: "started" }])
  })

  rule(
    "whose `up` is refused halfway leaves no session, and does not hold the name",
    function* ({ supervisor, sessions }) {
      const refused = supervisor.up(stackOf([{ name: "a" }, { name: "b", title: "x".repeat(2000) }]))
      expect((yield* Effect.flip(refused))._tag).toBe("InvalidRequest")
      expect(yield* sessions.list()).toEqual([])
      expect((yield* Effect.flip(supervisor.down({ stack: "s" })))._tag).toBe("StackNotFound")
    },
  )
})
