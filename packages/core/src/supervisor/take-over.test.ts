// A new daemon's supervisor knows what the old one knew.
import { Effect } from "effect"
import fc from "fast-check"
import { expect, test } from "vitest"
import { runs } from "../../test/fuzz.ts"
import { begin, pass, settle, underKeeper } from "../../test/virtual.ts"
import { StackReader } from "./api.ts"

const stackOf = (...processes) => ({
  name: "s",
  folder: "/",
  processes: processes.map((spec) => ({ command: spec.name, ...spec })),
})
const problems = { rules: [{ on: "^FATAL", off: "^OK" }] }
const prints = (program, text) =>
  Effect.andThen(
    Effect.sync(() => program.print(text)),
    settle,
  )

test("a problem lasts when its line has left the buffer, until its rule ends it", () =>
  underKeeper(function* ({ supervisor, sessions, host, takeOver }) {
    yield* supervisor.up({ stack: stackOf({ name: "a", problems }) })
    yield* prints(host.program("a"), `FATAL no disk\r\n${`${"x".repeat(70)}\r\n`.repeat(45_000)}`)
    yield* Effect.all([pass(500), takeOver(), pass(2000)])
    expect(yield* sessions.get({ id: "a" })).toMatchObject({
      state: "starting",
      why: "it runs, but is broken: FATAL no disk",
    })
    yield* Effect.andThen(prints(host.program("a"), "OK\r\n"), pass(500))
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "ready" })
  }))

test("a probe's time does not begin again", () =>
  underKeeper(function* ({ supervisor, sessions, takeOver }) {
    yield* supervisor.up({ stack: stackOf({ name: "a", ready: { log: "up" } }) })
    yield* Effect.all([pass("50 seconds"), takeOver(), pass("10 seconds")])
    expect(yield* sessions.get({ id: "a" })).toMatchObject({ state: "failed" })
  }))

test("a port that has gone is still missed, until it is back", () =>
  underKeeper(function* ({ supervisor, sessions, host, takeOver }) {
    yield* supervisor.up({ stack: stackOf({ name: "a" }) })
    const whyWith = Effect.fnUntraced(function* (ports) {
      host.program("a").usage.ports = ports
      yield* pass("20 seconds")
      return (yield* sessions.get({ id: "a" })).why
    })
    yield* Effect.andThen(whyWith([80]), takeOver())
    expect(yield* whyWith([])).toContain("no longer listens on port 80")
    yield* takeOver()
    expect(yield* whyWith([])).toContain("no longer listens on port 80")
    expect(yield* whyWith([80])).not.toContain("no longer")
  }))

test("a hook that was cut short counts as failed", () =>
  underKeeper(function* ({ supervisor, sessions, takeOver }) {
    yield* supervisor.up({ stack: stackOf({ name: "a", on: { ready: ["sleep", "0.3"] } }) })
    yield* pass(500)
    yield* takeOver()
    expect((yield* sessions.get({ id: "a" })).why).toContain("its ready hook failed (it was cut short")
  }))

test("an exit code that is not known is no success", () =>
  underKeeper(function* ({ supervisor, sessions, host, takeOver }) {
    yield* supervisor.up({ stack: stackOf({ name: "job" }, { name: "api", dependsOn: { job: "completed" } }) })
    yield* takeOver(Effect.sync(() => host.program("job").exit(null)))
    expect(yield* sessions.list()).toMatchObject([
      { state: "failed", why: expect.stringContaining("ended with an unknown exit code") },
      { state: "blocked" },
    ])
  }))

const names = ["db", "job", "api", "tick", "web-0", "web-1"]
const versionOf = (edited) =>
  stackOf(
    { name: "db", restart: { policy: "on-failure", max: 2, backoff: "3 seconds" }, problems },
    { name: "job", env: { VERSION: `${edited}` }, dependsOn: { db: "ready" } },
    { name: "api", ready: { log: "OK", timeout: Infinity }, dependsOn: { job: "completed" }, problems },
    ...["web-0", "web-1"].map((name) => ({ name, replicaOf: "web", env: { VERSION: `${edited}` }, problems })),
    ...(edited ? [] : [{ name: "tick", schedule: { every: "7 seconds" } }]),
  )

const built = "built in 5ms."
const name = fc.constantFrom(...names)
const anyStep = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(fc.constant("exit"), name, fc.constantFrom(0, 0, 1, null)) },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.constant("print"), name, fc.constantFrom("OK", "FATAL", "Restarting 'a'", built)),
  },
  { weight: 3, arbitrary: fc.tuple(fc.constant("pass"), fc.constantFrom(600, 4000, 11_000)) },
  fc.tuple(fc.constantFrom("stop", "restart", "remove"), name),
  fc.tuple(fc.constant("up"), fc.boolean()),
  fc.tuple(fc.constant("restartStack"), fc.constantFrom(undefined, ["web"], ["db"]), fc.boolean()),
  fc.tuple(fc.constant("down")),
)

/** Plays a history, and gives what each call answered and how the stack then stood. */
const play = async (history, withTakeOvers) => {
  const seen = []
  await underKeeper(function* ({ supervisor, sessions, host, takeOver }) {
    let file = versionOf(false)
    const live = (command) => [host.program(command) ?? []].flat().filter(({ alive }) => alive)
    const acts = {
      exit: (command, code) => Effect.sync(() => live(command).forEach((program) => program.exit(code))),
      print: (command, text) => Effect.sync(() => live(command).forEach((program) => program.print(`${text}\r\n`))),
      pass: (millis) => Effect.asVoid(pass(millis)),
      stop: (id) => Effect.asVoid(sessions.stop({ id })),
      restart: (id) => Effect.asVoid(sessions.restart({ id, baseEnv: {} })),
      restartStack: (names, dependents) =>
        Effect.asVoid(sessions.restartStack({ id: "web-0", names, dependents, baseEnv: {}, timeout: 0 })),
      remove: (id) => sessions.remove({ id }),
      down: () => Effect.asVoid(supervisor.down({ stack: "s" })),
      up: (edited) => {
        file = versionOf(edited)
        const result = supervisor.up({ stack: file, baseEnv: {}, source: { folder: "/", files: [] } })
        return Effect.map(result, ({ processes }) => processes.map(({ name, change }) => `${change} ${name}`).sort())
      },
    }
    // The first daemon of the fixture cannot read a stack's file.
    const replaceDaemon = () => Effect.provideService(takeOver(), StackReader, () => Effect.succeed(file))
    yield* Effect.andThen(replaceDaemon(), () => acts.up(false))
    for (const [[act, ...args], takesOver] of history) {
      if (withTakeOvers && takesOver) yield* replaceDaemon()
      const answer = (yield* begin(acts[act](...args))).outcome()
      const ready = (yield* begin(supervisor.awaitReady({ stack: "s", timeout: 0 }))).outcome()
      seen.push({
        answer: answer?._tag ?? answer,
        ready: ready?.reason ?? ready?._tag ?? ready,
        sessions: (yield* sessions.list()).map(({ name, status, state, run, why }) => ({
          name,
          status,
          state,
          run,
          why,
        })),
        started: host.programs.map(({ launch }) => `${launch.command} ${launch.env.VERSION}`).sort(),
      })
    }
  })
  return seen
}

const removedJob = [
  [["exit", "db", 0], false],
  [["remove", "db"], false],
  [["pass", 600], true],
]

/** In these histories, a take-over comes before each step. */
const failedRoll = [
  ["pass", 600],
  ["up", true],
  ["exit", "web-0", 1],
  ["pass", 600],
  ["up", true],
  ["pass", 600],
  ["pass", 600],
]
const throughJob = [
  ["print", "db", built],
  ["exit", "job", 0],
  ["print", "api", "OK"],
  ["restartStack", undefined, false],
  ["pass", 600],
  ["print", "db", built],
]
const examples = [removedJob, ...[failedRoll, throughJob].map((steps) => steps.map((step) => [step, true]))]

test("in any history of a stack, take-overs change the outcome of no later call", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(anyStep, fc.boolean()), { maxLength: 20, size: "max" }), async (history) => {
      expect(await play(history, true)).toEqual(await play(history, false))
    }),
    { ...runs(10), examples: examples.map((history) => [history]) },
  ))
