import { expect, it } from "@effect/vitest"
import { Repl, Session } from "@ptyard/core"
import { TestSessions } from "@ptyard/core/testing"
import { Effect, Fiber, Redacted } from "effect"
import { TestClock } from "effect/testing"
import { sh } from "../../support/layers.ts"
import { tempFolder } from "../../support/system.ts"

const psql = Effect.fnUntraced(function* ({ args, print, readLine, readSecret }) {
  if ((yield* readSecret(`Password for ${args[0]}: `)) !== "open") return 2
  for (;;) {
    yield* print("db=# ")
    const line = yield* readLine
    if (line === "vacuum;") yield* Effect.sleep("1 hour")
    if (line === "crash;") return yield* Effect.fail("no such table")
    yield* print(`did ${line}\n`)
  }
})
const signIn = Effect.gen(function* () {
  const session = yield* Session.spawn({ command: "/usr/bin/psql", args: ["ann"] })
  expect((yield* session.expect(/for (\w+): /)).groups).toEqual(["ann"])
  yield* session.send(Redacted.make("open"), { enter: true })
  return yield* Repl.make(session, { prompt: "db=# " })
})

it.effect("a scripted program answers at once, and takes its time on the test's clock", () =>
  Effect.gen(function* () {
    const { session, eval: evaluate } = yield* signIn
    expect(yield* evaluate("select 1;")).toBe("did select 1;")
    expect((yield* session.screen).text).toBe("Password for ann:\ndb=# select 1;\ndid select 1;\ndb=#")
    yield* session.send("vacuum;", { enter: true })
    const tooShort = yield* Effect.forkChild(Effect.flip(session.waitFor("did", { timeout: "59 minutes" })))
    const longEnough = yield* Effect.forkChild(session.waitFor("did", { timeout: "2 hours" }))
    yield* TestClock.adjust("59 minutes")
    expect((yield* Fiber.join(tooShort)).reason).toBe("timeout")
    yield* TestClock.adjust("1 minute")
    yield* Fiber.join(longEnough)
  }).pipe(Effect.provide(TestSessions.layer({ psql }))),
)

it.effect("a script ends as a program does", () =>
  Effect.gen(function* () {
    const endAfter = (act) => Effect.flatMap(signIn, ({ session }) => Effect.andThen(act(session), session.awaitExit))
    expect(yield* endAfter((session) => session.keys("C-d"))).toEqual({ exitCode: 0, signal: null })
    expect(yield* endAfter((session) => session.keys("C-c"))).toEqual({ exitCode: 130, signal: "SIGINT" })
    expect(yield* endAfter((session) => session.stop())).toEqual({ exitCode: 143, signal: "SIGTERM" })
    const failure = yield* Effect.flip((yield* signIn).eval("crash;"))
    expect(failure).toMatchObject({ exitCode: 1, output: expect.stringContaining("no such table") })
    expect((yield* Effect.flip(Session.spawn({ command: "pslq" }))).message).toContain('did you mean "psql"')
  }).pipe(Effect.provide(TestSessions.layer({ psql }))),
)

it.effect("a recording of a real run is a script, which has no secret and takes only the same input", () =>
  Effect.gen(function* () {
    const env = { HOME: tempFolder() }
    const dialogue = (line) =>
      Effect.gen(function* () {
        const session = yield* Session.spawn(
          sh("stty -echo; printf 'PIN: '; read pin; stty echo; exec python3 -q", { env }),
        )
        yield* session.send(Redacted.make("zq9"), { enter: true })
        const python = yield* Repl.make(session, { prompt: ">>> " })
        const answers = [yield* python.eval(line), yield* python.eval("'é' * 2")]
        yield* session.send("exit(3)", { enter: true })
        return [...answers, (yield* session.awaitExit).exitCode]
      }).pipe(Effect.scoped)
    let recording = ""
    const real = TestSessions.layerRecording((text) => Effect.sync(() => (recording = text)))
    expect(yield* Effect.provide(dialogue("6 * 7"), real)).toEqual(["42", "'éé'", 3])
    expect(recording).not.toContain("zq9")

    const replay = TestSessions.layer({ sh: TestSessions.fromRecording(recording) })
    expect(yield* Effect.provide(dialogue("6 * 7"), replay)).toEqual(["42", "'éé'", 3])
    expect((yield* Effect.flip(Effect.provide(dialogue("6 * 8"), replay))).screen).toContain('has the input "6 * 7')
  }),
)

it.effect("a recording of a run that crashed ends with the same signal", () =>
  Effect.gen(function* () {
    let recording = ""
    const job = Session.run(sh("echo a; kill -KILL $$"))
    const real = yield* Effect.provide(
      job,
      TestSessions.layerRecording((text) => Effect.sync(() => (recording = text))),
    )
    expect(real).toMatchObject({ exitCode: 137, signal: "SIGKILL" })
    expect(yield* Effect.provide(job, TestSessions.layer({ sh: TestSessions.fromRecording(recording) }))).toEqual(real)
  }),
)

it.effect("a recording without input plays by its pauses, if it is asked to", () =>
  Effect.gen(function* () {
    const cast = '\ufeff{"version":3,"term":{"cols":80,"rows":24}}\r\n[0,"o","a"]\r\n[60,"o","b"]\r\n[0,"x","5"]\r\n'
    const scripts = {
      quick: TestSessions.fromRecording(cast),
      slow: TestSessions.fromRecording(cast, { pauses: true }),
    }
    yield* Effect.gen(function* () {
      expect(yield* Session.run({ command: "quick" })).toMatchObject({ output: "ab", exitCode: 5 })
      const slow = yield* Session.spawn({ command: "slow" })
      yield* slow.waitFor("a")
      expect((yield* slow.screen).text).toBe("a")
      yield* TestClock.adjust("1 minute")
      expect((yield* slow.awaitExit).exitCode).toBe(5)
    }).pipe(Effect.provide(TestSessions.layer(scripts)))
  }),
)
