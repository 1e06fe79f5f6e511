// What `stacks/` holds, and what `resume` makes of it.
import { Effect } from "effect"
import { readFileSync, writeFileSync } from "node:fs"
import { describe, expect } from "vitest"
import { makeSupervisors } from "../../test/supervisors.ts"
import { pass, rule, settle } from "../../test/virtual.ts"

const stackOf = (...processes) => ({
  name: "s",
  folder: "/",
  env: { SHARED: "secret-1" },
  processes: processes.map((spec) => ({ command: spec.name, env: { OWN: "secret-2" }, ...spec })),
})
const source = { folder: "/", files: [] }

/** Brings up a stack whose file can be read again. */
const up = Effect.fnUntraced(function* (plain, ...processes) {
  const stack = stackOf(...processes)
  const line = yield* makeSupervisors(plain, () => Effect.succeed(stack))
  yield* line.supervisor.up({ stack, source, baseEnv: { CALLER: "secret-3" } })
  yield* pass(500)
  return line
})
const exits = (host, name, code, signal = null) =>
  Effect.andThen(
    Effect.sync(() => host.program(name).exit(code, signal)),
    settle,
  )
const resumed = (line) => Effect.map(line.resume, (all) => all.map(({ name, error }) => error ?? name).sort())
const resumable = (plain) => Effect.map(plain.list(), (all) => all.flatMap((info) => (info.resumable ? info.name : [])))

describe("a stack's environment", () => {
  const endings = {
    "after `down`": (line) => line.supervisor.down({ stack: "s" }),
    "once it has completed": (_, host) => exits(host, "a", 0),
    "after `down` of a stack that waits for `resume`": (line) =>
      Effect.andThen(line.reboot(), () => line.supervisor.down({ stack: "s" })),
    "after a stop of the last process that waits for `resume`": (line) =>
      Effect.andThen(line.reboot(), () => line.sessions.stop({ id: "a" })),
  }
  for (const [when, end] of Object.entries(endings)) {
    rule(`leaves the disk ${when}, and a restart reads the file again`, function* ({ plain, host }) {
      const line = yield* up(plain, { name: "a" })
      expect(line.stored().match(/secret-\d/g)).toEqual(expect.arrayContaining(["secret-1", "secret-2", "secret-3"]))
      yield* end(line, host)
      expect([line.stored().includes("secret"), yield* resumable(plain)]).toEqual([false, []])
      yield* line.takeOver()
      yield* line.sessions.restart({ id: "a", baseEnv: { CALLER: "new" } })
      expect(host.program("a")).toMatchObject({ alive: true, launch: { env: { OWN: "secret-2", CALLER: "new" } } })
    })
  }

  rule("leaves the disk with the sessions of a stack that waits for `resume`", function* ({ plain }) {
    const line = yield* up(plain, { name: "a" }, { name: "b" })
    yield* line.reboot()
    for (const id of ["a", "b"]) yield* line.sessions.remove({ id })
    expect(line.paths()).toEqual([])
  })

  rule("is not made up for a stack that has no file", function* ({ plain }) {
    const line = yield* makeSupervisors(plain)
    yield* line.supervisor.up({ stack: stackOf({ name: "a" }) })
    yield* line.supervisor.down({ stack: "s" })
    for (const next of [line.takeOver(), line.reboot()]) {
      yield* next
      expect((yield* Effect.flip(line.sessions.restart({ id: "a" }))).message).toContain("no longer stored")
    }
  })

  rule("is not needed to tell whether a completed job was edited", function* ({ plain, host }) {
    const line = yield* up(plain, { name: "a" }, { name: "b" })
    yield* Effect.all([exits(host, "a", 0), exits(host, "b", 0), line.takeOver()])
    const { processes } = yield* line.supervisor.up({ stack: stackOf({ name: "a" }, { name: "b", env: {} }), source })
    expect([processes.map(({ change }) => change), host.programs.length]).toEqual([["unchanged", "restarted"], 3])
  })
})

describe("`resume`", () => {
  rule("has its sessions marked until it has run them", function* ({ plain, host }) {
    const line = yield* up(plain, { name: "a" }, { name: "job" })
    yield* exits(host, "job", 0)
    const unmark = Effect.gen(function* () {
      expect(yield* resumable(plain)).toEqual(["a"])
      yield* plain.update({ id: "a", supervision: { resumable: false } })
    })
    yield* line.reboot({ meanwhile: Effect.orDie(unmark) })
    expect(yield* resumable(plain)).toEqual(["a"])
    expect([yield* resumed(line), yield* resumable(plain)]).toEqual([["a"], []])
  })

  rule("brings back what a shutdown ended before the daemon, and nothing else", function* ({ plain, host }) {
    const all = ["polite", "plain", "done", "stopped"].map((name) => ({ name }))
    const line = yield* up(plain, ...all)
    yield* line.supervisor.start({ command: "single", restart: "on-failure" })
    yield* Effect.all([exits(host, "done", 0), pass(2000), line.sessions.stop({ id: "stopped" })])
    yield* Effect.all([exits(host, "polite", 0), exits(host, "plain", 143, "SIGTERM"), exits(host, "single", 0)])
    yield* Effect.andThen(pass(100), line.reboot({ isSignalled: true }))
    expect(yield* resumed(line)).toEqual(["plain", "polite", "single"])
    expect(host.program("polite")).toMatchObject({ alive: true, launch: { env: { CALLER: "secret-3" } } })
  })

  rule("brings back a stack that such an end took down", function* ({ plain, host }) {
    const line = yield* up(plain, { name: "a", endsStack: "always" }, { name: "b" })
    yield* Effect.all([exits(host, "a", 0), pass(100), line.reboot({ isSignalled: true })])
    expect(yield* resumed(line)).toEqual(["a", "b"])
  })

  rule("leaves a job that completed just before `daemon stop`", function* ({ plain, host }) {
    const line = yield* up(plain, { name: "a" })
    yield* Effect.andThen(exits(host, "a", 0), line.reboot())
    expect(yield* resumed(line)).toEqual([])
  })

  rule("fails for a process that is blocked", function* ({ plain }) {
    const line = yield* up(plain, { name: "db" }, { name: "api", dependsOn: { db: "started" } })
    yield* Effect.andThen(line.sessions.stop({ id: "db" }), line.reboot())
    expect(yield* resumed(line)).toEqual(["it needs db to start, but db is stopped"])
  })

  rule("names a damaged file, and quotes none of it", function* ({ plain }) {
    const line = yield* up(plain, { name: "a" })
    for (const path of line.paths()) {
      const whole = readFileSync(path, "utf8")
      for (const text of ["", whole.replace('"secret-2"', "secret-2")]) {
        yield* line.reboot({ meanwhile: Effect.sync(() => writeFileSync(path, text)) })
        const results = yield* line.resume
        expect(results).toMatchObject([{ name: "s", error: expect.stringContaining(path) }])
        expect(JSON.stringify([results, line.reports])).not.toContain("secret")
      }
      writeFileSync(path, whole)
    }
    expect([yield* resumable(plain), yield* resumed(line)]).toEqual([["a"], ["a"]])
  })
})
