import { Effect, Stream } from "effect"
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { tempFolder } from "../../../../../test/support/system.ts"
import { begin, inHome, rule, settle } from "../../../test/virtual.ts"

const textOf = (items) => Buffer.concat(items.flatMap(({ data }) => data ?? [])).toString()

rule("of two renames to one name, one is refused", function* ({ spawn }) {
  const sessions = [yield* spawn(), yield* spawn()]
  const results = yield* Effect.forEach(sessions, ([each]) => Effect.result(each.update({ name: "x" })), {
    concurrency: 2,
  })
  expect(results.map(({ _tag }) => _tag)).toEqual(["Success", "Failure"])
})

rule("no session is made after the shutdown", function* ({ plain, shutDown }) {
  yield* shutDown
  expect((yield* Effect.flip(plain.create({ command: "x" }))).message).toBe("sessions are shutting down")
})

rule("a session is found by the name that it has now", function* ({ spawn, sessions }) {
  const isFound = (id) => Effect.isSuccess(sessions.get({ id }))
  const [session] = yield* spawn({ name: "old", stack: "s" })
  expect([yield* isFound("old"), yield* isFound("s/old")]).toEqual([true, true])
  yield* session.update({ name: "new" })
  expect([yield* isFound("old"), yield* isFound("s/new")]).toEqual([false, true])
  const [twin] = yield* spawn({ name: "new", stack: "t" })
  expect(yield* isFound("new")).toBe(false)
  yield* session.remove
  expect((yield* sessions.get({ id: "new" })).id).toBe(twin.id)
})

test("a session that is stored holds its output for a late reader too", () =>
  inHome(tempFolder(), function* ({ spawn, sessions }) {
    const [{ id }, program] = yield* spawn({ hold: true })
    const text = `${"x".repeat(78)}\r\n`.repeat(75_000)
    program.print(text)
    yield* settle
    const reader = yield* begin(Stream.runCollect(sessions.output({ id })))
    program.exit(0)
    expect(textOf(yield* reader.join) === text).toBe(true)
  }))

test("what could not be stored is stored when it can be, though nothing more happens", async () => {
  const home = join(tempFolder(), "late")
  const reports = []
  const first = function* ({ spawn, store }) {
    const [session, program] = yield* spawn({ name: "a" })
    program.print("early words")
    program.exit(4)
    yield* settle
    expect((yield* session.info).logError).toContain("ENOENT")
    mkdirSync(home)
    store.retry()
    yield* settle
    expect((yield* session.info).logError).toBeNull()
  }
  await inHome(home, first, { reports })
  expect(reports).toEqual([expect.stringContaining("cannot write"), expect.stringContaining("have been written")])
  await inHome(home, function* ({ sessions }) {
    expect(yield* sessions.list()).toMatchObject([{ name: "a", exitCode: 4, logError: null }])
    expect(textOf(yield* Stream.runCollect(sessions.logs({ id: "a" })))).toBe("early words")
  })
})

test("a stored screen that cannot be read is an error, and is read when it can be", async () => {
  const home = tempFolder()
  await inHome(home, function* ({ spawn }) {
    const [, program] = yield* spawn({ name: "a" })
    program.print("kept")
  })
  const log = join(home, "sessions", readdirSync(join(home, "sessions"))[0], "00000001.log")
  await inHome(home, function* ({ sessions }) {
    renameSync(log, `${log}.away`)
    mkdirSync(log)
    expect((yield* Effect.flip(sessions.screen({ id: "a" }))).message).toMatch(/^cannot read a log: EISDIR/)
    rmSync(log, { recursive: true })
    renameSync(`${log}.away`, log)
    expect((yield* sessions.screen({ id: "a" })).text).toBe("kept")
  })
})

test("a process that completed without passing its probe is not ready under a later daemon either", async () => {
  const home = tempFolder()
  await inHome(home, function* ({ supervisor, host }) {
    const processes = [
      { name: "job", command: "job" },
      { name: "server", command: "server", ready: { log: "up" } },
    ]
    yield* Effect.andThen(supervisor.up({ stack: { name: "s", processes } }), settle)
    for (const program of host.programs) program.exit(0)
    yield* supervisor.awaitEnd({ stack: "s" })
  })
  await inHome(home, function* ({ sessions }) {
    const isReady = (id) => Effect.isSuccess(sessions.wait({ id, conditions: [{ ready: true }] }))
    expect([yield* isReady("job"), yield* isReady("server")]).toEqual([true, false])
  })
})

test("a home that was deleted is not made again", async () => {
  const home = join(tempFolder(), "home")
  mkdirSync(home)
  await inHome(home, function* ({ spawn }) {
    yield* spawn()
    rmSync(home, { recursive: true })
  })
  expect(readdirSync(join(home, ".."))).toEqual([])
})

const deleteLogs = (home) => {
  for (const id of readdirSync(join(home, "sessions")))
    for (const name of readdirSync(join(home, "sessions", id)))
      if (name.endsWith(".log")) rmSync(join(home, "sessions", id, name))
}

test("a log file that was deleted does not end the logging", () => {
  const home = tempFolder()
  return inHome(home, function* ({ spawn, host, store }) {
    const [session] = yield* spawn()
    yield* session.stop()
    deleteLogs(home)
    yield* session.restart()
    host.programs.at(-1).print("second run")
    for (let i = 0; i < 3; i++) yield* Effect.andThen(settle, Effect.sync(store.retry))
    yield* settle
    expect((yield* session.info).logError).toBeNull()
  })
})

test("a stored session whose log was deleted can be restarted", async () => {
  const home = tempFolder()
  await inHome(home, function* ({ spawn }) {
    yield* spawn({ name: "a" })
  })
  await inHome(home, function* ({ sessions }) {
    deleteLogs(home)
    expect((yield* sessions.restart({ id: "a", baseEnv: {} })).status).toBe("running")
  })
})

test("a new cap on a log is stored at once", () =>
  inHome(tempFolder(), function* ({ spawn, plain, store }) {
    const [{ id }] = yield* spawn()
    yield* plain.update({ id, logLimit: 100_000_000 })
    expect(store.load()).toMatchObject([{ logLimit: 100_000_000 }])
  }))

test("a temporary size that is made the session's own is stored at once", () =>
  inHome(tempFolder(), function* ({ spawn, plain, store }) {
    const [{ id }] = yield* spawn()
    const size = { cols: 50, rows: 10 }
    yield* begin(Stream.runDrain(plain.view({ id, size })))
    expect(store.load()[0].record.info).toMatchObject({ cols: 80, rows: 24 })
    yield* plain.resize({ id, size })
    expect(store.load()[0].record.info).toMatchObject(size)
  }))

test("a change of readiness alone is stored at once", () =>
  inHome(tempFolder(), function* ({ spawn, plain, store }) {
    const [{ id }] = yield* spawn()
    yield* plain.update({ id, supervision: { state: "completed" } })
    yield* plain.update({ id, supervision: { ready: false } })
    expect(store.load()[0].record.ready).toBe(false)
  }))

test("a log is read back in order when its files' numbers pass eight digits", async () => {
  const home = tempFolder()
  const runAgain = (text) =>
    inHome(home, function* ({ sessions, host }) {
      yield* sessions.restart({ id: "a", baseEnv: {} })
      host.programs.at(-1).print(text)
    })
  await inHome(home, function* ({ spawn }) {
    const [, program] = yield* spawn({ name: "a" })
    program.print("one ")
  })
  const folder = join(home, "sessions", readdirSync(join(home, "sessions"))[0])
  renameSync(join(folder, "00000001.log"), join(folder, "99999999.log"))
  await runAgain("two ")
  await runAgain("three")
  await inHome(home, function* ({ sessions }) {
    expect(textOf(yield* Stream.runCollect(sessions.logs({ id: "a" })))).toBe("one two three")
  })
})
