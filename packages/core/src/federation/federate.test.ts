// Several daemons as one, on fake sessions and virtual time.
import { Effect, Fiber, Latch, Stream } from "effect"
import { TestClock } from "effect/testing"
import { expect, test } from "vitest"
import { Unreachable } from "../domain/errors.ts"
import { federate } from "./federate.ts"
import { federateHosts } from "./hosts.ts"
import { makeMembers } from "./members.ts"

const rule = (name, body) =>
  test(name, () => Effect.runPromise(Effect.gen(body).pipe(Effect.scoped, Effect.provide(TestClock.layer()))))

/** Moves the clock in small steps, so that what one timer starts can set the next. */
const pass = Effect.fnUntraced(function* (millis) {
  for (let passed = 0; passed <= millis; passed += 100) {
    for (let turn = 0; turn < 20; turn++) yield* Effect.yieldNow
    if (passed < millis) yield* TestClock.adjust(100)
  }
})

/** A daemon with sessions of these names. It can stop answering, or lose its connections. */
const fakeDaemon = (daemon, ...names) => {
  const fake = {
    infos: names.map((name) => ({ id: `pty_${daemon}_${name}`, name, stack: null })),
    answers: Latch.makeUnsafe(true),
    isCut: Latch.makeUnsafe(false),
  }
  const answer = (make) => fake.answers.whenOpen(Effect.sync(make))
  const cut = Effect.andThen(fake.isCut.await, Effect.fail(new Unreachable({ message: `lost ${daemon}` })))
  const listing = answer(() => ({ type: "pty.listed", properties: { sessions: fake.infos } }))
  fake.api = {
    list: () => answer(() => fake.infos),
    usage: () => answer(() => fake.infos.map(({ id }) => ({ id }))),
    get: ({ id }) => answer(() => fake.infos.find((info) => info.id === id || info.name === id)),
    events: () => Stream.concat(Stream.fromEffect(listing), Stream.fromEffect(cut)),
  }
  return fake
}

const overHosts = (daemons) =>
  federateHosts(
    Object.entries(daemons).map(([name, fake]) => ({
      name,
      isLive: false,
      hosts: Effect.succeed(new Map([[name, fake]])),
    })),
    (fake) => Effect.succeed(fake.api),
  )

const follow = Effect.fnUntraced(function* (events) {
  const seen = []
  yield* Effect.forkScoped(Stream.runForEach(events, (event) => Effect.sync(() => seen.push(event))))
  yield* pass(0)
  return seen
})

const statesOf = (status) => Effect.map(Stream.runHead(status), ({ value }) => value.map(({ state }) => state))

rule("hosts are listed in their order, and a name must be unique or have its host", function* () {
  const { sessions } = yield* overHosts({ a: fakeDaemon("a", "api", "db"), b: fakeDaemon("b", "api") })
  expect((yield* sessions.list()).map(({ host, name }) => `${host}:${name}`)).toEqual(["a:api", "a:db", "b:api"])
  expect(yield* sessions.get({ id: "db" })).toMatchObject({ host: "a" })
  expect(yield* sessions.get({ id: "b:api" })).toMatchObject({ host: "b", id: "pty_b_api" })
  expect((yield* Effect.flip(sessions.get({ id: "api" }))).message).toContain("a:api, b:api")
})

rule("a host that stops answering is marked as down, and a name that it may have is not called missing", function* () {
  const b = fakeDaemon("b", "api")
  const { sessions, status } = yield* overHosts({ a: fakeDaemon("a", "db"), b })
  yield* sessions.list()
  yield* b.answers.close
  const listing = yield* Effect.forkChild(sessions.list())
  yield* pass(5000)
  expect(yield* Fiber.join(listing)).toMatchObject([{ name: "db" }])
  expect(yield* statesOf(status)).toEqual(["up", "down"])
  expect(yield* Effect.flip(sessions.get({ id: "api" }))).toMatchObject({ _tag: "Unreachable" })

  yield* b.answers.open
  yield* pass(2000)
  expect(yield* sessions.get({ id: "api" })).toMatchObject({ host: "b" })
})

rule("what has changed on a host while it was away is told as missed, with a new listing", function* () {
  const a = fakeDaemon("a", "api", "db")
  const { sessions } = yield* overHosts({ a })
  yield* sessions.list()
  const seen = yield* follow(sessions.events({ listed: true }))
  yield* a.isCut.open
  yield* pass(100)
  yield* a.isCut.close
  a.infos = a.infos.slice(1)
  yield* pass(2000)
  expect(seen).toMatchObject([
    { type: "pty.listed", properties: { sessions: [{ name: "api" }, { name: "db" }] } },
    { type: "pty.missed", properties: { count: 1 } },
    { type: "pty.listed", properties: { sessions: [{ name: "db", host: "a" }] } },
  ])
})

rule("a member that is not reconnected comes and goes in events, and is answered for while it is silent", function* () {
  const [own, other] = [fakeDaemon("own", "shell"), fakeDaemon("other", "web")]
  const members = yield* makeMembers({ label: (_, info) => info, announce: "each session", timeout: 1000 })
  const sessions = federate({ members, own: own.api, beforeAsking: Effect.void, beforeSubscribing: Effect.void })
  const seen = yield* follow(sessions.events())
  yield* members.add("other", Effect.succeed(other.api))
  yield* pass(0)

  yield* other.answers.close
  const asking = yield* Effect.forkChild(Effect.all([sessions.list(), sessions.usage()]))
  yield* pass(2200)
  expect(yield* Fiber.join(asking)).toMatchObject([[{ name: "shell" }, { name: "web" }], [{ id: "pty_own_shell" }]])

  yield* other.isCut.open
  yield* pass(0)
  expect(seen.map(({ type }) => type)).toEqual(["pty.created", "pty.deleted"])
  expect(members.has("other")).toBe(false)
})

rule("such a member is dropped after a defect too, so that it can be found again", function* () {
  const members = yield* makeMembers({ label: (_, info) => info, announce: "each session", timeout: 1000 })
  yield* members.add("other", Effect.succeed({ events: () => Stream.die("a defect") }))
  yield* pass(0)
  expect(members.has("other")).toBe(false)
})
