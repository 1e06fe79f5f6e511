import { Effect, Stream } from "effect"
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { tempFolder } from "../../../../../test/support/system.ts"
import { inHome, pass, settle } from "../../../test/virtual.ts"
import { expired } from "./retention.ts"

const logOf = (sessions, id) =>
  Effect.map(Stream.runCollect(sessions.logs({ id })), (records) =>
    Buffer.concat(records.flatMap(({ data }) => data ?? [])).toString(),
  )
const namesIn = (sessions, request) => Effect.map(sessions.list(request), (all) => all.map(({ name }) => name))
const recordOf = (home, id) => readFileSync(join(home, "sessions", id, "session.json"), "utf8")

/** Runs a session that prints a text and exits. */
const ran = Effect.fnUntraced(function* (spawn, request, text = "", exitCode = 0) {
  const [session, program] = yield* spawn(request)
  program.print(text)
  program.exit(exitCode)
  yield* settle
  return session
})

describe("a name that is used again", () => {
  test("archives the ended session, whose log only rm deletes", async () => {
    const home = tempFolder()
    let first
    await inHome(home, function* ({ spawn, sessions, events }) {
      first = yield* ran(spawn, { name: "build" }, "segfault", 139)
      const second = yield* ran(spawn, { name: "build" }, "fine")
      expect(yield* sessions.list()).toMatchObject([{ id: second.id }])
      expect(events).toContainEqual({ type: "pty.deleted", properties: { id: first.id } })
      expect(yield* logOf(sessions, first.id)).toBe("segfault")
      expect((yield* Effect.flip(first.restart())).message).toContain("is archived")
    })
    await inHome(home, function* ({ sessions }) {
      expect(yield* sessions.list({ all: true })).toMatchObject([{ archived: true, exitCode: 139 }, { exitCode: 0 }])
      expect(yield* logOf(sessions, first.id)).toBe("segfault")
      yield* sessions.remove({ id: "build" })
      expect((yield* Effect.flip(sessions.get({ id: "build" }))).message).toContain(`archived as ${first.id}`)
      yield* sessions.remove({ id: first.id })
      expect(readdirSync(join(home, "sessions"))).toEqual([])
    })
  })

  test("keeps nothing of a session without a log", () =>
    inHome(tempFolder(), function* ({ spawn, sessions }) {
      yield* ran(spawn, { name: "build", log: false })
      yield* ran(spawn, { name: "build" })
      expect(yield* namesIn(sessions, { all: true })).toEqual(["build"])
    }))
})

describe("retention", () => {
  test("deletes ended sessions by their age, archived ones too, and never one that runs", () =>
    inHome(
      tempFolder(),
      function* ({ spawn, sessions }) {
        yield* spawn({ name: "runs" })
        yield* ran(spawn, { name: "old" })
        yield* ran(spawn, { name: "old" })
        yield* pass("10 minutes")
        yield* ran(spawn, { name: "new" })
        expect(yield* namesIn(sessions, { all: true })).toEqual(["old", "runs", "old", "new"])
        yield* pass("10 minutes")
        expect(yield* namesIn(sessions, { all: true })).toEqual(["runs", "new"])
      },
      { keep: { days: 0.01, size: Infinity } },
    ))

  test("deletes the oldest past the total size, but not a shell that can be resumed", async () => {
    const [home, keep] = [tempFolder(), { days: 30, size: 250_000 }]
    await inHome(home, function* ({ spawn }) {
      yield* spawn({ name: "shell", command: "bash" })
    })
    const body = function* ({ spawn, sessions }) {
      for (const name of ["a", "b", "c"]) {
        yield* pass("1 second")
        yield* ran(spawn, { name }, "x".repeat(100_000))
      }
      yield* pass("1 second")
      expect(yield* namesIn(sessions)).toEqual(["shell", "b", "c"])
    }
    await inHome(home, body, { keep })
  })

  const ended = (name, more) => ({ name, status: "exited", state: null, stack: null, endedAt: 0, ...more })
  const expiredOf = (all, keep) => expired(all, keep, 0, () => 10).map(({ name }) => name)

  test("has no limit on the number of sessions", () => {
    const many = Array.from({ length: 5000 }, (_, index) => ended(`${index}`))
    expect(expiredOf(many, { days: 30, size: 50_000 })).toEqual([])
  })

  test("spares the newest, and the finished jobs of a stack that runs or can be resumed", () => {
    const all = [
      ended("gone", { stack: "down", state: "completed" }),
      ended("dropped", { stack: "dormant", archived: true }),
      ended("migrate", { stack: "dormant", state: "completed" }),
      ended("api", { stack: "dormant", state: "stopped", resumable: true }),
      ended("seed", { stack: "up", state: "completed" }),
      ended("web", { stack: "up", status: "running", state: "ready" }),
      ended("newest"),
    ]
    expect(expiredOf(all, { days: 30, size: 1 })).toEqual(["dropped", "gone"])
  })
})

describe("an environment", () => {
  const request = { name: "job", baseEnv: { TOKEN: "secret" }, env: { PORT: "80" } }

  test("leaves the disk when its session ends, and a later daemon's restart takes its caller's", async () => {
    const home = tempFolder()
    await inHome(home, function* ({ spawn, host }) {
      const [session] = yield* spawn(request)
      expect(recordOf(home, session.id)).toContain("secret")
      yield* session.stop()
      expect(recordOf(home, session.id)).not.toContain("secret")
      yield* session.restart()
      expect(host.programs.at(-1).launch.env).toMatchObject({ TOKEN: "secret", PORT: "80" })
    })
    await inHome(home, function* ({ sessions, host }) {
      expect((yield* Effect.flip(sessions.restart({ id: "job" }))).message).toContain("environment was not kept")
      yield* sessions.restart({ id: "job", baseEnv: { USER: "next" } })
      const { env } = host.programs.at(-1).launch
      expect([env.TOKEN, env.USER, env.PORT]).toEqual([undefined, "next", "80"])
    })
  })

  test("stays while its shell can be resumed, and goes with the session's name", async () => {
    const home = tempFolder()
    await inHome(home, function* ({ spawn }) {
      yield* spawn({ ...request, command: "bash" })
    })
    await inHome(home, function* ({ spawn, continuity, host, sessions }) {
      expect(yield* continuity.resumeSessions).toMatchObject([{ name: "job", error: null }])
      expect(host.programs.at(-1).launch.env.TOKEN).toBe("secret")
      const { id } = yield* sessions.stop({ id: "job" })
      yield* spawn({ name: "job" })
      expect(recordOf(home, id)).not.toMatch(/secret|PORT/)
    })
  })
})

describe("resume", () => {
  test.each([
    ["was hung up just before the daemon", { signal: "SIGHUP", code: 129 }, true],
    ["answered the hang-up with an ordinary exit", { code: 1 }, true],
    ["was hung up long before", { signal: "SIGHUP", code: 129, ago: "1 minute" }, false],
    ["was hung up before a stop that was asked for", { signal: "SIGHUP", code: 129, isSignalled: false }, false],
    ["was told to exit", { typed: "exit 1\r", code: 1 }, false],
  ])("of a shell that %s", async (_, { typed, signal, code, ago = "100 millis", isSignalled = true }, comesBack) => {
    const home = tempFolder()
    await inHome(home, function* ({ spawn, continuity }) {
      const [session, program] = yield* spawn({ command: "zsh" })
      yield* pass("1 minute")
      if (typed) yield* session.write(typed)
      program.exit(code, signal)
      yield* pass(ago)
      continuity.beginShutdown(isSignalled)
    })
    await inHome(home, function* ({ continuity }) {
      expect(yield* continuity.resumeSessions).toHaveLength(comesBack ? 1 : 0)
    })
  })

  test("names a record that is empty, until its folder is deleted", async () => {
    const home = tempFolder()
    let folder
    await inHome(home, function* ({ spawn }) {
      folder = join(home, "sessions", (yield* spawn({ command: "bash" }))[0].id)
    })
    writeFileSync(join(folder, "session.json"), "")
    await inHome(home, function* ({ continuity }) {
      expect(yield* continuity.resumeSessions).toMatchObject([{ error: expect.stringContaining(folder) }])
      rmSync(folder, { recursive: true })
      expect(yield* continuity.resumeSessions).toEqual([])
    })
  })
})

test("a copy of a home sweeps no process by the original's mark, then or later", async () => {
  const [home, copy] = [tempFolder(), tempFolder()]
  let id
  await inHome(home, function* ({ spawn }) {
    id = (yield* spawn({ name: "api" }))[0].id
    cpSync(home, copy, { recursive: true })
  })
  for (let round = 0; round < 2; round++) {
    await inHome(copy, function* ({ sessions, host }) {
      yield* sessions.restart({ id, baseEnv: {} })
      yield* sessions.stop({ id })
      expect(host.sweeps.length).toBeGreaterThan(1)
      expect(host.sweeps.map((sweep) => sweep.id)).not.toContain(id)
    })
  }
  await inHome(home, function* ({ host }) {
    yield* settle
    expect(host.sweeps).toMatchObject([{ id }])
  })
})

test("the folder of a running session that is deleted is written again, with its newest output", () => {
  const home = tempFolder()
  return inHome(home, function* ({ spawn, sessions, store }) {
    const [{ id }, program] = yield* spawn({ name: "api" })
    program.print("before ")
    yield* settle
    rmSync(join(home, "sessions"), { recursive: true })
    program.print("meanwhile ")
    yield* settle
    expect(store.retry()).toBeUndefined()
    program.print("after")
    yield* settle
    expect(yield* logOf(sessions, id)).toBe("before meanwhile after")
    expect(store.load()).toMatchObject([{ record: { info: { name: "api" } } }])
  })
})
