// Rolling changes, and restarts that follow the graph.
import { Effect } from "effect"
import { describe, expect, test } from "vitest"
import { begin, pass, rule, settle, underKeeper } from "../../test/virtual.ts"

const ready = { log: "up" }
const stackOf = (...processes) => ({
  stack: { name: "s", folder: "/", processes: processes.map((spec) => ({ command: spec.name, ...spec })) },
})
const replicas = (VERSION, more = {}) =>
  [0, 1, 2].map((number) => ({ name: `web-${number}`, replicaOf: "web", ready, env: { VERSION }, ...more }))

/** Lets these programs say that they are ready, one after another. */
const comeUp = (host, ...names) =>
  Effect.forEach(names, (name) =>
    Effect.andThen(
      Effect.sync(() => host.program(name).print("up\r\n")),
      pass(10),
    ),
  )
const versions = (host) =>
  [0, 1, 2]
    .map((number) => host.program(`web-${number}`))
    .map(({ alive, launch }) => (alive ? launch.env.VERSION : "-"))
    .join("")
const started = (host, from) => host.programs.slice(from).map(({ launch }) => launch.command)

const upReplicas = Effect.fnUntraced(function* ({ supervisor, host }, more = {}) {
  yield* supervisor.up(stackOf(...replicas("1", more)))
  yield* comeUp(host, "web-0", "web-1", "web-2")
})

describe("a rolling change", () => {
  test("replaces each replica when the last is ready, through take-overs", () =>
    underKeeper(function* (world) {
      const { supervisor, host, takeOver } = world
      yield* upReplicas(world)
      const { processes } = yield* supervisor.up(stackOf(...replicas("2")))
      expect(processes).toMatchObject(Array(3).fill({ change: "restarted", rolling: true }))
      for (const [number, expected] of ["211", "221", "222"].entries()) {
        yield* Effect.all([pass("5 seconds"), takeOver(), pass("2 seconds")])
        expect(versions(host)).toBe(expected)
        expect((yield* Effect.flip(supervisor.awaitReady({ stack: "s", timeout: 0 }))).process).toBe(`web-${number}`)
        yield* comeUp(host, `web-${number}`)
      }
      yield* supervisor.awaitReady({ stack: "s", timeout: 0 })
    }))

  rule("leaves the rest with their old settings when a new one fails, until it is asked for again", function* (world) {
    const { supervisor, host } = world
    const more = { restart: { policy: "always", max: Infinity } }
    yield* upReplicas(world, more)
    yield* supervisor.up(stackOf(...replicas("2", more)))
    const wait = yield* begin(supervisor.awaitReady({ stack: "s" }))
    host.program("web-0").exit(3)
    yield* settle
    expect(wait.outcome().message).toMatch(/web-0 exited with code 3; .*: web-1, web-2$/)
    host.program("web-1").exit(1)
    yield* Effect.andThen(pass("1 second"), comeUp(host, "web-0", "web-1"))
    expect(versions(host)).toBe("211")
    expect((yield* Effect.flip(supervisor.awaitReady({ stack: "s" }))).message).toContain("left as it is")

    yield* supervisor.up(stackOf(...replicas("2", more)))
    yield* Effect.andThen(settle, comeUp(host, "web-1", "web-2"))
    expect(versions(host)).toBe("222")
    yield* supervisor.awaitReady({ stack: "s", timeout: 0 })
  })

  rule("stops no working replica while a failed one is tried again", function* (world) {
    const { supervisor, host } = world
    yield* upReplicas(world)
    for (const version of ["2", "2", "3"]) {
      yield* Effect.andThen(supervisor.up(stackOf(...replicas(version))), pass("5 seconds"))
      expect(versions(host)).toBe(`${version}11`)
      host.program("web-0").exit(1)
      yield* pass("5 seconds")
      expect(versions(host)).toBe("-11")
    }
  })

  rule("is how named replicas restart, and fails if the last one does", function* (world) {
    const { sessions, host } = world
    yield* upReplicas(world, { restart: "always" })
    const restart = yield* begin(sessions.restartStack({ id: "web-0", names: ["web"] }))
    expect(started(host, 3)).toEqual(["web-0"])
    yield* comeUp(host, "web-0", "web-1")
    expect([started(host, 3), restart.outcome()]).toEqual([["web-0", "web-1", "web-2"], undefined])
    host.program("web-2").exit(1)
    yield* settle
    expect(restart.outcome()).toMatchObject({ _tag: "WaitFailed", reason: "failed" })
  })

  test("that `restart` began and could not finish is finished by `up`, also after a take-over", () =>
    underKeeper(function* (world) {
      const { supervisor, sessions, host, takeOver } = world
      yield* upReplicas(world)
      yield* begin(sessions.restartStack({ id: "web-0", names: ["web"] }))
      host.program("web-0").exit(1)
      yield* Effect.andThen(pass("1 second"), Effect.all([pass("5 seconds"), takeOver(), pass("2 seconds")]))
      const from = host.programs.length
      yield* Effect.andThen(supervisor.up(stackOf(...replicas("1"))), settle)
      expect(started(host, from)).toEqual(["web-0"])
      yield* comeUp(host, "web-0", "web-1", "web-2")
      expect(started(host, from)).toEqual(["web-0", "web-1", "web-2"])
      yield* supervisor.awaitReady({ stack: "s", timeout: 0 })
    }))

  rule("that failed restarts no other replica once the settings are changed back", function* (world) {
    const { supervisor, host } = world
    yield* upReplicas(world)
    yield* Effect.andThen(supervisor.up(stackOf(...replicas("2"))), settle)
    host.program("web-0").exit(1)
    yield* settle
    const from = host.programs.length
    yield* Effect.andThen(supervisor.up(stackOf(...replicas("1"))), settle)
    yield* Effect.andThen(comeUp(host, "web-0"), pass("5 seconds"))
    expect([started(host, from), versions(host)]).toEqual([["web-0"], "111"])
  })

  rule("stops no replica that could not start again", function* ({ supervisor, sessions, host }) {
    yield* supervisor.up(stackOf({ name: "db", ready }, ...replicas("1", { dependsOn: { db: "ready" } })))
    yield* comeUp(host, "db", "web-0", "web-1", "web-2")
    yield* sessions.stop({ id: "db" })
    const restart = yield* begin(sessions.restartStack({ id: "db", names: ["web"] }))
    expect([restart.outcome().message, versions(host)]).toEqual([expect.stringContaining("db is stopped"), "111"])
  })

  rule("is not for the workspaces of a script", function* ({ supervisor, sessions, host }) {
    yield* supervisor.up(stackOf(...["api", "site"].map((name) => ({ name, replicaOf: "dev", ready }))))
    yield* comeUp(host, "api", "site")
    yield* begin(sessions.restartStack({ id: "api", names: ["dev"] }))
    expect(started(host, 2).sort()).toEqual(["api", "site"])
  })
})

rule("replicas that share a port get the same one, and each is ready only when it listens itself", function* (world) {
  const { supervisor, sessions, host } = world
  const user = { name: "user", env: { WEB: "${web.port}" } }
  const { processes, env } = yield* supervisor.up(stackOf(...replicas("1", { port: "auto", sharePort: true }), user))
  const { port } = processes[0]
  expect([...processes.slice(0, 3).map((each) => each.port), Number(env.WEB_PORT)]).toEqual(Array(4).fill(port))
  expect(host.program("user").launch.env.WEB).toBe(`${port}`)
  host.program("web-0").usage.ports.push(port)
  yield* Effect.andThen(comeUp(host, "web-0", "web-1"), pass("1 second"))
  expect((yield* sessions.list()).slice(0, 2).map(({ state }) => state)).toEqual(["ready", "starting"])

  const apart = yield* supervisor.up(stackOf(...replicas("1", { port: "auto" })))
  expect(new Set(apart.processes.flatMap((each) => each.port ?? [])).size).toBe(3)
})

describe("a restart", () => {
  const upShop = Effect.fnUntraced(function* ({ supervisor, sessions, host }) {
    const dependsOn = { db: "ready" }
    yield* supervisor.up(
      stackOf(
        { name: "db", ready },
        { name: "migrate", ready: { completed: true }, dependsOn },
        { name: "api", ready, dependsOn: { migrate: "ready" } },
        { name: "reset", autostart: false, dependsOn },
        { name: "seed", autostart: false, dependsOn },
        { name: "backup", schedule: { every: "1 hour" }, dependsOn },
      ),
    )
    yield* comeUp(host, "db")
    yield* sessions.restart({ id: "seed" })
    for (const job of ["migrate", "seed"]) host.program(job).exit(0)
    yield* Effect.andThen(settle, comeUp(host, "api"))
    host.program("api").ignores = ["SIGTERM"]
    return host.programs.length
  })

  rule("of a stack takes what runs down and up in order, also through a completed job", function* (world) {
    const { sessions, host } = world
    const from = yield* upShop(world)
    const restart = yield* begin(sessions.restartStack({ id: "api" }))
    yield* pass("9 seconds")
    expect([host.program("db").alive, started(host, from)]).toEqual([true, []])
    yield* pass("5 seconds")
    expect(started(host, from)).toEqual(["db"])
    yield* comeUp(host, "db", "api")
    expect(started(host, from)).toEqual(["db", "api"])
    expect(restart.outcome()).toMatchObject([{ name: "db" }, { name: "api" }])
  })

  rule("with dependents runs their jobs again, but no task and nothing on a schedule", function* (world) {
    const { sessions, host } = world
    const from = yield* upShop(world)
    const restart = yield* begin(sessions.restartStack({ id: "db", names: ["db"], dependents: true }))
    yield* Effect.andThen(pass("11 seconds"), comeUp(host, "db"))
    expect(started(host, from)).toEqual(["db", "migrate"])
    host.program("migrate").exit(0)
    yield* Effect.andThen(settle, comeUp(host, "api"))
    expect([started(host, from), restart.outcome().length]).toEqual([["db", "migrate", "api"], 3])
  })

  rule("of a stack that is down starts nothing", function* ({ supervisor, sessions }) {
    yield* supervisor.up(stackOf({ name: "a" }))
    yield* supervisor.down({ stack: "s" })
    expect((yield* Effect.flip(sessions.restartStack({ id: "a" }))).message).toContain("`ptyard up` starts it")
  })

  rule("is what `up` gives to a process that is broken, but not to one with a compiler's error", function* (world) {
    const { supervisor, host } = world
    const request = stackOf({ name: "api" }, { name: "types" })
    yield* Effect.andThen(supervisor.up(request), pass(500))
    host.program("api").print("Failed running 'api.js'\r\n")
    host.program("types").print("Found 1 error. Watching for file changes.\r\n")
    yield* settle
    expect((yield* supervisor.up(request)).processes).toMatchObject([{ change: "restarted" }, { change: "unchanged" }])
    yield* pass(500)
    expect(started(host, 2)).toEqual(["api"])
  })
})
