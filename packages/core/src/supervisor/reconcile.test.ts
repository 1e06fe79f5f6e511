import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { explainAll } from "./explain.ts"
import { emptyStack } from "./model.ts"
import { step } from "./reconcile.ts"
import { endOf, firstUnready } from "./progress.ts"

const spec = (name, more = {}) => ({ name, command: name, ...more })
const exited = (exitCode, endedBy = "program") => ({
  type: "exited",
  exit: { exitCode, signal: null },
  endedBy,
  survivors: [],
})

/** Drives `step` by hand. Each method gives the actions that followed, as `type name`. */
const drive = (specs, names) => {
  let stack = emptyStack
  const world = {
    now: 0,
    send: (input) => {
      const next = step(stack, input, { monotonic: world.now, wall: world.now })
      stack = next.stack
      return next.actions.map((action) => `${action.type} ${action.spec.name}`)
    },
    report: (name, ...reports) =>
      reports.flatMap((report) =>
        world.send({
          type: "report",
          name,
          epoch: stack.processes.get(name).epoch,
          report: report.type ? report : { type: report, sign: "it listens" },
        }),
      ),
    stack: () => stack,
    of: (name) => explainAll(stack).get(name),
  }
  world.first = world.send({ type: "up", specs, names })
  return world
}

describe("a wait for the stack", () => {
  const unready = (world, name) => firstUnready(world.stack(), new Set([name]))

  it("fails for a process that exits with 0 before its probe has passed", () => {
    const world = drive([spec("db", { ready: { port: 1 } })])
    world.report("db", "spawned", exited(0))
    const message = "db has completed: it exited with code 0 before it was ready"
    expect(unready(world, "db")).toMatchObject({ name: "db", patience: 0, message })
  })

  it("goes on until a job has ended, also when what needs the job was not asked for", () => {
    const world = drive([spec("migrate"), spec("api", { dependsOn: { migrate: "completed" } })], ["migrate"])
    world.report("migrate", "spawned", "ready")
    expect(unready(world, "migrate")).toMatchObject({ patience: Infinity })
    world.report("migrate", exited(0))
    expect(unready(world, "migrate")).toBeUndefined()
  })

  it.each([
    [0, 12_000, undefined, true],
    [0, 1000, Infinity, true],
    [0, 11_000, undefined, false],
    [1, 12_000, undefined, false],
  ])("is met between runs that exit with %i, %i ms apart, with a max of %s: %s", (code, delay, max, met) => {
    const world = drive([spec("tick", { restart: { policy: "always", max } })])
    for (let run = 0; run < 4; run++)
      world.report("tick", "delay-over", "spawned", exited(code), { type: "delayed", delay })
    expect(unready(world, "tick") === undefined).toBe(met)
    expect(world.of("tick").attention?.reason).toBe(code === 0 ? undefined : "crash-loop")
  })
})

it("does not call a first run a restart, though the settings changed while it waited", () => {
  const specs = (more) => [spec("db"), spec("api", { dependsOn: { db: "started" }, ...more })]
  const world = drive(specs())
  world.send({ type: "up", specs: specs({ args: ["-v"] }) })
  expect(world.report("db", "spawned")).toEqual(["spawn api"])
  expect(world.of("api").why).not.toContain("restarted")
})

describe("dependencies", () => {
  it("starts independent processes together, and a dependent when its need is met", () => {
    const needs = (name, need) => spec(name, { dependsOn: { db: need } })
    const world = drive([needs("a", "started"), needs("b", "ready"), needs("c", "completed"), spec("db"), spec("x")])
    expect(world.first).toEqual(["spawn db", "spawn x"])
    expect(world.of("b")).toMatchObject({ state: "waiting", why: "it needs db to be ready" })
    expect(world.report("db", "spawned")).toEqual(["spawn a"])
    expect(world.report("db", "ready")).toEqual(["spawn b"])
    expect(world.report("db", exited(0))).toEqual(["spawn c"])
  })

  it("blocks dependents with the root cause, and releases them when it recovers", () => {
    const world = drive([
      spec("db"),
      spec("api", { dependsOn: { db: "ready" } }),
      spec("web", { dependsOn: { api: "ready" } }),
    ])
    world.report("db", "spawned", exited(3))
    expect(world.of("web")).toMatchObject({
      state: "blocked",
      why: "it needs api to be ready, but api is blocked because db failed: it exited with code 3",
    })
    expect(firstUnready(world.stack(), new Set(["db", "api", "web"]))).toMatchObject({ name: "db", patience: 0 })
    expect(endOf(world.stack())).toMatchObject({ exitCode: 3, process: "db" })
    expect(world.send({ type: "restart", name: "db", options: {} })).toEqual(["spawn db"])
    expect(world.of("web").state).toBe("waiting")
    expect(world.report("db", "spawned", "ready")).toEqual(["spawn api"])
  })

  it("does not take an exit for the readiness that a probe never saw", () => {
    const world = drive([spec("db", { ready: { port: 1 } }), spec("api", { dependsOn: { db: "ready" } })])
    expect(world.report("db", "spawned", exited(0))).toEqual([])
    expect(world.of("api").why).toBe("it needs db to be ready, but db exited before it was ready")
    expect(endOf(world.stack())).toMatchObject({ exitCode: 1, process: "api" })
  })

  it("lets a process fail when another waits only for its end", () => {
    const world = drive([spec("a"), spec("b", { dependsOn: { a: "ended" } })])
    expect(world.report("a", "spawned", exited(1))).toEqual(["spawn b"])
    expect(endOf(world.stack())).toBeUndefined()
    world.report("b", "spawned", exited(0))
    expect(endOf(world.stack())).toMatchObject({ exitCode: 0, process: null })
  })

  it("stops in reverse order, also through a process that has completed", () => {
    const world = drive([
      spec("db"),
      spec("job", { dependsOn: { db: "ready" } }),
      spec("api", { dependsOn: { job: "completed" } }),
    ])
    world.report("db", "spawned", "ready")
    world.report("job", "spawned", exited(0))
    world.report("api", "spawned")
    expect(world.send({ type: "down", options: {} })).toEqual(["halt api"])
    expect(world.report("api", exited(143, "stop"))).toEqual(["halt db"])
  })

  it("brings up a named process with its dependencies, but not one that was stopped by name", () => {
    const world = drive(
      [spec("db", { autostart: false }), spec("api", { dependsOn: { db: "ready" } }), spec("x")],
      ["api"],
    )
    expect(world.first).toEqual(["spawn db"])
    world.report("db", "spawned")
    world.send({ type: "stop", name: "db", options: {} })
    world.report("db", exited(143, "stop"))
    expect(world.send({ type: "restart", name: "api", options: {} })).toEqual([])
    expect(world.of("api").why).toBe("it needs db to be ready, but db is stopped")
  })
})

describe("restarts", () => {
  const crash = (world) => world.report("a", "spawned", exited(1), "delay-over")

  it("counts only the restarts within the period", () => {
    const world = drive([spec("a", { restart: { policy: "on-failure", max: 2, within: 1000 } })])
    for (; world.now < 6000; world.now += 600) expect(crash(world)).toEqual(["delay a", "spawn a"])
    world.now -= 599
    expect(crash(world)).toEqual([])
    expect(world.of("a")).toMatchObject({
      state: "failed",
      why: "it exited with code 1, and had used its 2 restarts within 1s",
      attention: { reason: "crash-loop" },
    })
  })

  it.each([
    ["never", 0, "completed"],
    ["never", 1, "failed"],
    ["on-failure", 0, "completed"],
    ["on-failure", 1, "backoff"],
    ["always", 0, "backoff"],
    [{ policy: "always", max: 0 }, 0, "failed"],
    [{ policy: "always", max: 0, pastMax: "last-exit" }, 0, "completed"],
    [{ policy: "on-failure", minUptime: 1000 }, 1, "failed"],
  ])("with %j, exit code %d leads to %s", (restart, code, state) => {
    const world = drive([spec("a", { restart })])
    world.report("a", "spawned", exited(code))
    expect(world.of("a").state).toBe(state)
  })

  it("takes a hung process for a failure, however it exits", () => {
    const world = drive([spec("a")])
    expect(world.report("a", "spawned", "ready", { type: "hung", cause: "hung" })).toEqual(["halt a"])
    expect(world.report("a", exited(0, "stop"))).toEqual(["delay a"])
  })

  it("lets a stop cancel a backoff, and a file change leave it stopped", () => {
    const world = drive([spec("a", { restart: "always" })])
    world.report("a", "spawned", exited(1))
    world.send({ type: "stop", name: "a", options: {} })
    expect([...world.report("a", "delay-over"), ...world.send({ type: "file-changed", name: "a", path: "x" })]).toEqual(
      [],
    )
    expect(world.of("a").state).toBe("stopped")
  })

  it("names what outlived SIGKILL", () => {
    const world = drive([spec("a")])
    world.report("a", "spawned", { ...exited(1), survivors: ["mount (7)"] })
    expect(world.of("a").why).toContain("SIGKILL did not end mount (7)")
  })

  it("takes the stack down when a process that ends it does", () => {
    const world = drive([spec("db"), spec("tests", { endsStack: "always" })])
    world.report("db", "spawned")
    expect(world.report("tests", "spawned", exited(0))).toEqual(["halt db"])
    expect(endOf(world.stack())).toMatchObject({ exitCode: 0, process: "tests" })
  })
})

describe("under any order of events", () => {
  const names = ["r-0", "r-1", "r-2", "r-3", "r-4"]
  const need = fc.constantFrom("started", "ready", "completed", "ended", undefined, undefined, undefined)
  const shape = fc.record({
    command: fc.constantFrom("one", "one", "two"),
    restart: fc.constantFrom("never", "on-failure", "always", { policy: "always", max: 1 }),
    ready: fc.constantFrom(undefined, { port: 1 }),
    autostart: fc.constantFrom(true, true, false),
    replicaOf: fc.constantFrom("r", "r", undefined),
    needs: fc.array(need, { minLength: 4, maxLength: 4 }),
  })
  const file = fc
    .tuple(fc.shuffledSubarray(names, { minLength: 1 }), fc.array(shape, { minLength: 5, maxLength: 5 }))
    .map(([order, shapes]) =>
      order.map((name, index) => {
        const { needs, ...rest } = shapes[index]
        const dependsOn = Object.fromEntries(
          order.slice(0, index).flatMap((on, n) => (needs[n] ? [[on, needs[n]]] : [])),
        )
        return { name, dependsOn, ...rest }
      }),
    )
  const name = fc.constantFrom(...names)
  const options = fc.constantFrom({}, {}, { signal: "SIGKILL" })
  const move = fc.oneof(
    { weight: 14, arbitrary: fc.record({ type: fc.constant("world"), name, choice: fc.nat(9), stale: fc.boolean() }) },
    { weight: 1, arbitrary: fc.record({ type: fc.constant("up"), specs: file }) },
    { weight: 1, arbitrary: fc.record({ type: fc.constant("down"), options }) },
    {
      weight: 1,
      arbitrary: fc.record({
        type: fc.constant("restart-in-order"),
        names: fc.subarray(names),
        rolls: fc.boolean(),
        options,
      }),
    },
    { weight: 3, arbitrary: fc.record({ type: fc.constantFrom("stop", "restart", "file-changed"), name, options }) },
  )

  /** Keeps its own account of what runs, from the actions and the reports alone, and checks each action against it. */
  const simulate = (first, moves, tally) => {
    let stack = emptyStack
    let now = 0
    const runs = new Map()
    const exits = new Map()
    const timers = new Map()
    const stoppedByName = new Set()

    const allows = (on, wanted) => {
      const [run, last] = [runs.get(on), exits.get(on)]
      if (run) return !run.halted && ((wanted === "started" && run.spawned) || (wanted === "ready" && run.ready))
      if (last === undefined || timers.has(on)) return false
      return wanted === "ended" || (last.code === 0 && (wanted !== "ready" || last.ready || !last.spec.ready))
    }

    const send = (input) => {
      const next = step(stack, input, (now += 700))
      stack = next.stack
      for (const { type, spec: each, epoch } of next.actions) {
        tally[type] = (tally[type] ?? 0) + 1
        if (type === "spawn") {
          expect(runs.has(each.name), "a second instance").toBe(false)
          expect(stoppedByName.has(each.name), "a stopped process started").toBe(false)
          for (const [on, wanted] of Object.entries(each.dependsOn)) {
            expect(allows(on, wanted), `${each.name} started before ${on} was ${wanted}`).toBe(true)
            tally.needs = (tally.needs ?? 0) + 1
          }
          runs.set(each.name, { epoch, spec: each })
          timers.delete(each.name)
        } else if (type === "halt") {
          expect(runs.get(each.name)).toMatchObject({ epoch, spawned: true })
          runs.get(each.name).halted = true
        } else {
          expect(runs.has(each.name)).toBe(false)
          if (type === "delay") timers.set(each.name, epoch)
        }
      }
    }

    const happen = (who, choice, stale) => {
      const run = runs.get(who)
      const tell = (report, epoch = run.epoch) => send({ type: "report", name: who, epoch, report })
      if (!run) {
        const epoch = timers.get(who)
        return timers.delete(who) && tell({ type: "delay-over" }, epoch)
      }
      if (stale && choice > 7) return tell(choice === 8 ? { type: "ready" } : exited(0), run.epoch - 1)
      if (run.spawned ? choice < 4 : choice === 0) {
        const code = run.spawned ? choice % 2 : 127
        runs.delete(who)
        exits.set(who, { ...run, code })
        return tell(
          run.spawned
            ? exited(code, run.halted ? "stop" : "program")
            : { type: "spawn-failed", error: { message: "", reason: code ? "not-found" : "bad-folder" } },
        )
      }
      if (run.spawned && choice === 4) return tell({ type: run.ready ? "hung" : "not-ready", cause: "" })
      const type = run.spawned ? "ready" : "spawned"
      run[type] = true
      tell({ type, sign: "it listens" })
    }

    for (const each of [{ type: "up", specs: first }, ...moves]) {
      if (each.type === "up") stoppedByName.clear()
      if (each.type === "restart") stoppedByName.delete(each.name)
      for (const restarted of each.names ?? []) stoppedByName.delete(restarted)
      if (each.type === "stop" && stack.processes.has(each.name)) stoppedByName.add(each.name)
      if (each.type === "world") happen(each.name, each.choice, each.stale)
      else send({ path: "src", ...each })
      for (const { why } of explainAll(stack).values()) expect(why).not.toMatch(/undefined|needs $/)
    }

    // A stack that is taken down comes to rest, if only its processes obey.
    send({ type: "down", options: {} })
    while (runs.size > 0) {
      const [who, run] = [...runs].find(([, each]) => each.halted || !each.spawned) ?? []
      expect(who, "a shutdown is stuck").toBeDefined()
      happen(who, run.spawned ? 1 : 5, false)
    }
  }

  it("never runs a second instance, starts too early, restarts what was stopped, or hangs in a shutdown", () => {
    const tally = {}
    const moves = fc.array(move, { minLength: 40, maxLength: 120 })
    fc.assert(
      fc.property(file, moves, (first, rest) => simulate(first, rest, tally)),
      { seed: 4, numRuns: 400 },
    )
    for (const kind of ["spawn", "halt", "delay", "remove", "needs"]) expect(tally[kind], kind).toBeGreaterThan(100)
  })
})
