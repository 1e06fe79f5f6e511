// A dependency is met by evidence, never by time.
import { expect, test } from "vitest"
import { begin, pass, rule, underKeeper } from "../../test/virtual.ts"
import { builtLine } from "./watchers.ts"

const stackOf = (...processes) => ({
  stack: { name: "s", folder: "/", processes: processes.map((spec) => ({ command: spec.name, ...spec })) },
})
const api = { name: "api", dependsOn: { db: "ready" } }

const signs = {
  "a port": (program) => program.usage.ports.push(5432),
  "a watcher's line": (program) => program.print("[10:15:02 AM] Found 0 errors. Watching for file changes.\r\n"),
  "a good end": (program) => program.exit(0),
}
for (const [sign, show] of Object.entries(signs))
  rule(`a dependent waits for ${sign}, however long that takes`, function* ({ supervisor, host }) {
    yield* supervisor.up(stackOf({ name: "db" }, api))
    const ready = yield* begin(supervisor.awaitReady({ stack: "s" }))
    yield* pass("50 seconds")
    expect([host.program("api"), ready.outcome()]).toEqual([undefined, undefined])
    show(host.program("db"))
    yield* pass("2 seconds")
    expect([host.program("api").alive, ready.outcome()]).toEqual([true, "done"])
  })

rule("a migration that fails late never lets its dependent start", function* ({ supervisor, host }) {
  yield* supervisor.up(stackOf({ name: "db" }, api))
  const ready = yield* begin(supervisor.awaitReady({ stack: "s" }))
  yield* pass("3 seconds")
  host.program("db").exit(1)
  yield* pass(0)
  expect([host.program("api"), ready.outcome()]).toMatchObject([undefined, { process: "db", reason: "failed" }])
})

rule("without evidence, the dependent is blocked until the line that it asks for is written", function* (world) {
  const { supervisor, sessions, host } = world
  yield* supervisor.up(stackOf({ name: "db" }, api))
  host.program("db").usage.ports.push(9229)
  const ready = yield* begin(supervisor.awaitReady({ stack: "s" }))
  yield* pass("1 minute")
  const advice = expect.stringContaining("`dependsOn: { db: started }`")
  expect(ready.outcome()).toMatchObject({ reason: "failed", message: advice })
  expect(yield* sessions.get({ id: "api" })).toMatchObject({ state: "blocked", why: advice })
  yield* supervisor.up(stackOf({ name: "db" }, { ...api, dependsOn: { db: "started" } }))
  yield* pass(500)
  expect(yield* sessions.list()).toMatchObject(Array(2).fill({ state: "ready", onlyRunning: true, run: 1 }))
})

test("having counted as running meets no need that comes later, under any daemon", () =>
  underKeeper(function* ({ supervisor, sessions, host, takeOver }) {
    yield* supervisor.up(stackOf({ name: "db" }))
    yield* pass("1 hour")
    yield* takeOver()
    yield* supervisor.up(stackOf({ name: "db" }, api))
    yield* pass("10 seconds")
    expect(yield* sessions.get({ id: "api" })).toMatchObject({ state: "blocked" })
    host.program("db").usage.ports.push(5432)
    yield* pass("1 second")
    expect(yield* sessions.get({ id: "db" })).toMatchObject({
      onlyRunning: false,
      why: "it listens on port 5432",
      run: 1,
    })
    expect(host.program("api").alive).toBe(true)
  }))

rule("a script is waited for until it listens, or counts as running after 20 seconds", function* (world) {
  const { supervisor, sessions, host } = world
  const ready = { auto: true }
  yield* supervisor.up(stackOf({ name: "web", ready }, { name: "db", ready }, { name: "worker", ready }, api))
  const states = function* () {
    return (yield* sessions.list()).map(({ state, onlyRunning }) => (onlyRunning ? "running" : state))
  }
  yield* pass("4 seconds")
  expect(yield* states()).toEqual(["starting", "starting", "starting", "waiting"])
  host.program("web").usage.ports.push(3000)
  yield* pass("16 seconds")
  expect(yield* states()).toEqual(["ready", "starting", "running", "waiting"])
})

rule("a job is ready only when it has ended well, even if it listens", function* ({ supervisor, host }) {
  yield* supervisor.up(stackOf({ name: "db", ready: { completed: true } }, api))
  host.program("db").usage.ports.push(5432)
  const ready = yield* begin(supervisor.awaitReady({ stack: "s", names: ["db"] }))
  yield* pass("10 minutes")
  expect([host.program("api"), ready.outcome()]).toEqual([undefined, undefined])
  host.program("db").exit(0)
  yield* pass(0)
  expect([host.program("api").alive, ready.outcome()]).toEqual([true, "done"])
})

test.each([
  ["10:15:02 - Found 0 errors. Watching for file changes.", true],
  [" PASS  Waiting for file changes...", true],
  ["Completed running 'build.js'", true],
  ["10:15:02 - Found 10 errors. Watching for file changes.", false],
  ["[0] 10:15:02 - Found 0 errors. Watching for file changes.", false],
  ["✓ built in 80ms", false],
])("%s is a watcher's built line: %s", (line, is) => expect(builtLine.test(`earlier\n${line}\n`)).toBe(is))
