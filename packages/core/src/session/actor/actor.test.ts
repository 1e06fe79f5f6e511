import { Effect, Fiber, Stream, Tracer } from "effect"
import { describe, expect } from "vitest"
import { begin, pass, rule, settle } from "../../../test/virtual.ts"
import { CannotSpawn, Unreachable } from "../../domain/errors.ts"

const textOf = (chunks) => Buffer.concat(chunks).toString()
const boom = () => {
  throw new Error("boom")
}

describe("a run", () => {
  rule("has its last byte recorded before its exit is announced", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.printUnnoticed("last words")
    program.exit(3)
    expect(yield* session.awaitExit).toEqual({ exitCode: 3, signal: null })
    expect((yield* session.screen).text).toBe("last words")
    expect(program.hungUp).toBe(true)
  })

  rule("is killed when its grace is over, and not before", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.ignores = ["SIGTERM"]
    const stop = yield* begin(session.stop())
    yield* pass(9999)
    expect([stop.outcome(), program.signals]).toEqual([undefined, ["SIGTERM"]])
    yield* pass(1)
    expect(stop.outcome()).toMatchObject({ status: "exited", signal: "SIGKILL", endedBy: "stop" })
  })

  rule("that ends at the keys of a stop was stopped, however fast it ends", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.terminal.write = () => setImmediate(() => program.exit(1))
    const { endedBy, attention } = yield* session.stop({ keys: ["q"] })
    expect({ endedBy, attention }).toEqual({ endedBy: "stop", attention: null })
  })

  rule("can be resized and killed during a long grace", function* ({ spawn, host }) {
    const [session, program] = yield* spawn()
    program.ignores = ["SIGTERM"]
    const polite = yield* begin(session.stop({ grace: "1 hour" }))
    expect(yield* session.resize({ cols: 9, rows: 9 })).toMatchObject({ cols: 9, status: "running" })
    expect(yield* session.stop({ signal: "SIGKILL" })).toEqual(yield* polite.join)
    expect(host.sweeping).toBe(0)
  })

  rule("is swept when its program exits only if it is supervised", function* ({ spawn, host }) {
    host.leftoversMs = 500
    const [[free, first], [supervised, second]] = [yield* spawn(), yield* spawn({ state: "starting" })]
    for (const program of [first, second]) program.exit(0)
    yield* pass(499)
    expect([(yield* free.info).status, (yield* supervised.info).status]).toEqual(["exited", "running"])
    yield* pass(1)
    expect(yield* supervised.info).toMatchObject({ status: "exited", endedBy: "program" })
    expect(host.sweeps.map(({ id }) => id)).toEqual([supervised.id])
  })

  rule("gets a typist's size before the keys, and later keys after them", function* ({ spawn, sessions }) {
    const [{ id }, program] = yield* spawn()
    const writes = [{ data: "a", size: { cols: 50, rows: 9 } }, { data: "b" }]
    yield* Effect.forEach(writes, (write) => sessions.write({ id, ...write }), { concurrency: 2 })
    expect(program.heard).toBe("[50x9]ab")
  })

  rule("refuses input past 4 MiB, or with `wait` answers once there is room", function* ({ spawn, sessions }) {
    const [session, program] = yield* spawn()
    program.pendingInput = 4 * 1024 * 1024 + 1
    expect((yield* Effect.flip(session.write("x")))._tag).toBe("InputQueueFull")
    const write = yield* begin(sessions.write({ id: session.id, data: "y", wait: true }))
    expect([write.outcome(), program.heard]).toEqual([undefined, "y"])
    program.readInput()
    yield* write.join
  })

  rule("gets Enter only after a pause, so that it is not part of a paste", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.lineMode = { echo: false, canonical: false }
    yield* begin(session.send("ls", { enter: true }))
    yield* pass(199)
    expect(program.heard).toBe("ls")
    yield* pass(1)
    expect(program.heard).toBe("ls\r")
  })

  for (const [argv, canonical] of [
    [["cat"], true],
    [["python3"], false],
    [["-zsh"], false],
  ])
    rule(`gets Enter at once if it is ${argv}, which takes nothing for a paste`, function* ({ spawn }) {
      const [session, program] = yield* spawn()
      Object.assign(program, { lineMode: { echo: false, canonical }, foreground: { group: 1, argv } })
      yield* session.send("ls", { enter: true })
      expect(program.heard).toBe("ls\r")
    })
})

describe("a restart", () => {
  rule("gives way to a stop that comes while it is under way", function* ({ spawn, host }) {
    const [session, program] = yield* spawn()
    program.ignores = ["SIGTERM"]
    const restart = yield* begin(session.restart())
    yield* session.stop({ signal: "SIGKILL" })
    expect(yield* restart.join).toMatchObject({ status: "exited", endedBy: "stop", run: 1 })
    expect(host.programs).toHaveLength(1)
  })

  rule("fails if the session is removed meanwhile, and starts nothing", function* ({ spawn, sessions, host }) {
    const [session, program] = yield* spawn()
    program.ignores = ["SIGTERM"]
    const restart = yield* begin(session.restart())
    yield* sessions.remove({ id: session.id, signal: "SIGKILL" })
    expect((yield* Effect.flip(restart.join))._tag).toBe("SessionNotFound")
    expect(host.programs).toHaveLength(1)
  })

  rule("by keys keeps its viewers", function* ({ spawn, sessions }) {
    const [session, program] = yield* spawn()
    const viewer = yield* begin((yield* sessions.link({ id: session.id })).watch(() => {}))
    program.terminal.write = () => setImmediate(() => program.exit(0))
    program.terminal.drain = Effect.void
    yield* session.restart({ keys: ["q"] })
    yield* settle
    expect(viewer.outcome()).toBeUndefined()
  })

  rule("gives way to a stop while it is still pressing its keys", function* ({ spawn }) {
    const [session] = yield* spawn()
    yield* begin(session.restart({ keys: ["q", "Enter"] }))
    yield* session.stop()
    yield* pass("5 seconds")
    expect((yield* session.info).status).toBe("exited")
  })

  rule("goes on if its caller is interrupted", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const fiber = yield* Effect.forkChild(session.restart({ keys: ["C-c", "Enter"] }))
    yield* settle
    program.exit(130, "SIGINT")
    yield* Effect.forkChild(Fiber.interrupt(fiber))
    yield* pass("5 seconds")
    expect((yield* session.info).status).toBe("running")
  })

  rule("that overlaps another keeps the program that the first one named", function* ({ spawn, sessions }) {
    const [{ id }, program] = yield* spawn({ command: "old" })
    program.ignores = ["SIGTERM"]
    const first = yield* begin(sessions.restart({ id, program: { command: "new" } }))
    yield* begin(sessions.restart({ id }))
    yield* pass("10 seconds")
    expect([first.outcome().command, (yield* sessions.get({ id })).command]).toEqual(["new", "new"])
  })

  rule("does not answer an earlier stop with its new run", function* ({ spawn, host }) {
    const [session, program] = yield* spawn()
    program.exit(0)
    yield* session.awaitExit
    host.leftoversMs = 500
    const stop = yield* begin(session.stop())
    yield* begin(session.restart())
    yield* pass("1 second")
    expect(stop.outcome().status).toBe("exited")
  })

  rule("leaves no sweep behind to kill the new run", function* ({ spawn, host }) {
    const [session, program] = yield* spawn()
    program.exit(0)
    yield* session.awaitExit
    host.leftoversMs = 60_000
    yield* begin(session.stop({ grace: "1 hour" }))
    expect(yield* session.restart({ signal: "SIGKILL" })).toMatchObject({ status: "running", run: 2 })
    expect(host.sweeping).toBe(0)
  })

  rule("leaves the program running if the next cannot work", function* ({ spawn, sessions }) {
    const [{ id }, program] = yield* spawn()
    expect((yield* Effect.flip(sessions.restart({ id, program: { command: "missing" } }))).reason).toBe("not-found")
    expect(program.signals).toEqual([])
  })

  rule("whose spawn fails leaves the session stopped, and can be tried again", function* ({ spawn, host }) {
    const [session] = yield* spawn()
    host.beforeSpawn = Effect.fail(new CannotSpawn({ command: "", reason: "no-resources", message: "" }))
    expect((yield* Effect.flip(session.restart())).reason).toBe("no-resources")
    expect(yield* session.info).toMatchObject({ status: "exited", endedBy: "stop" })
    host.beforeSpawn = Effect.void
    expect(yield* session.restart()).toMatchObject({ status: "running", run: 2 })
  })

  rule("does not hide the exit from one who waits for it", function* ({ spawn }) {
    const [session] = yield* spawn()
    const [exit, wait] = [yield* begin(session.awaitExit), yield* begin(session.waitFor({ exit: true }))]
    yield* session.restart()
    expect([(yield* exit.join).exitCode, (yield* wait.join).exitCode]).toEqual([143, 143])
  })

  rule("keeps keys for the old run from the new one", function* ({ spawn, host, sessions }) {
    const [session, program] = yield* spawn()
    const link = yield* sessions.link({ id: session.id })
    program.terminal.drain = Effect.sync(() => link.type(Buffer.from("rm -rf\r")))
    yield* session.restart()
    yield* settle
    expect(host.programs.at(-1).heard).toBe("")
  })
})

describe("a program that cannot be signalled", () => {
  const unkillable = Effect.fnUntraced(function* (spawn) {
    const [session, program] = yield* spawn({ command: "sudo" })
    program.ignores = ["SIGTERM", "SIGKILL"]
    return [session, program]
  })

  rule("is named by the stop, and its session goes on", function* ({ spawn }) {
    const [session, program] = yield* unkillable(spawn)
    const [stop, exit] = [yield* begin(session.stop()), yield* begin(session.waitFor({ exit: true }))]
    yield* pass("11 seconds")
    expect(stop.outcome()).toMatchObject({ status: "running", survivors: ["sudo (100)"] })
    expect(exit.outcome()).toBeUndefined()
    yield* session.write("q")
    program.exit(0)
    yield* exit.join
    expect([program.heard, yield* session.info]).toMatchObject(["q", { endedBy: "program", survivors: [] }])
  })

  rule("gets no second copy from a restart", function* ({ spawn, host }) {
    const [session] = yield* unkillable(spawn)
    const restart = yield* begin(session.restart())
    yield* pass("11 seconds")
    expect(restart.outcome()).toMatchObject({ _tag: "CannotSpawn", message: expect.stringContaining("sudo (100)") })
    expect(host.programs).toHaveLength(1)
  })

  rule("fails the removal of its session, which goes all the same", function* ({ spawn, sessions }) {
    const [session] = yield* unkillable(spawn)
    const removal = yield* begin(session.remove)
    yield* pass("11 seconds")
    expect([removal.outcome().message, yield* sessions.list()]).toEqual([expect.stringContaining("sudo (100)"), []])
  })

  rule("is hung up on at the shutdown, and no wait takes that for its exit", function* ({ spawn, shutDown, logged }) {
    const [session, program] = yield* unkillable(spawn)
    const [exit, closing] = [yield* begin(session.awaitExit), yield* begin(shutDown)]
    yield* pass("11 seconds")
    expect([closing.outcome(), program.hungUp, exit.outcome()._tag]).toEqual(["done", true, "SessionNotFound"])
    expect(logged).toEqual([expect.stringMatching(/hanging up on "sudo".*sudo \(100\)/)])
  })

  rule("is not one whose exit is only heard late", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const tell = program.dieUnnoticed(0)
    const stop = yield* begin(session.stop())
    yield* pass("9 seconds")
    tell()
    expect(yield* stop.join).toMatchObject({ status: "exited", survivors: [] })
  })
})

rule("a stop says so if the processes cannot be listed, and can be tried again", function* ({ spawn, host, logged }) {
  const [session] = yield* spawn()
  host.beforeSweep = Effect.fail(new Unreachable({ message: "no ps" }))
  const stop = yield* begin(session.stop())
  yield* pass("1 second")
  expect([stop.outcome().message, logged]).toEqual(["no ps", [expect.stringContaining("no ps")]])
  host.beforeSweep = Effect.void
  expect((yield* session.stop()).status).toBe("exited")
})

describe("a defect", () => {
  const defects = {
    "in a resize": (session, { terminal }) => {
      terminal.resize = boom
      return session.resize({ cols: 9, rows: 9 })
    },
    "in typing": (session, { terminal }) => {
      terminal.write = boom
      return session.write("x")
    },
    "in taking output": (_, program) => {
      program.terminal.takeOutput = boom
      return Effect.sync(() => program.print("x"))
    },
    "in draining": (session, { terminal }) => {
      terminal.drain = Effect.sync(boom)
      return session.restart()
    },
  }
  for (const [where, provoke] of Object.entries(defects)) {
    rule(
      `${where} ends that run alone, is logged, and leaves the session usable`,
      function* ({ spawn, logged, events }) {
        const [[session, program], [other]] = [yield* spawn({ name: "hurt" }), yield* spawn()]
        const wait = yield* begin(session.waitFor({ text: "never" }))
        yield* begin(provoke(session, program))
        expect(yield* session.info).toMatchObject({
          status: "exited",
          attention: { reason: "crashed", evidence: "ended by an internal error of ptyard (Error: boom)" },
        })
        expect([program.alive, program.hungUp, wait.outcome().reason]).toEqual([false, true, "exited"])
        expect(logged[0]).toMatch(/^defect in session "hurt".*boom.*actor\.test\.ts/s)
        expect(events.filter(({ type }) => type === "pty.exited")).toHaveLength(1)
        expect((yield* other.info).status).toBe("running")
        expect(yield* session.restart()).toMatchObject({ status: "running", run: 2 })
      },
    )
  }

  rule("fails the call that hit it and those that were waiting, and loses no output", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    program.ignores = ["SIGTERM"]
    const stop = yield* begin(session.stop({ grace: "1 hour" }))
    program.terminal.resize = boom
    program.printUnnoticed("unread")
    const failure = { _tag: "Unreachable", message: expect.stringContaining("boom") }
    expect(yield* Effect.flip(session.resize({ cols: 9, rows: 9 }))).toMatchObject(failure)
    expect(yield* Effect.flip(stop.join)).toMatchObject(failure)
    expect(textOf(yield* Stream.runCollect(session.output))).toBe("unread")
  })

  rule("in every sweep does not keep a session from being removed", function* ({ spawn, host, sessions }) {
    const [session, program] = yield* spawn()
    host.beforeSweep = Effect.sync(boom)
    expect((yield* Effect.flip(session.remove)).message).toContain("boom")
    expect([yield* sessions.list(), program.hungUp]).toEqual([[], true])
  })

  rule("in a viewer fails only that viewer", function* ({ spawn, sessions }) {
    const [session, program] = yield* spawn()
    const link = yield* sessions.link({ id: session.id })
    const watch = yield* begin(link.watch(({ _tag }) => (_tag === "Output" ? boom() : undefined)))
    program.print("x")
    yield* settle
    expect([watch.outcome().message, (yield* session.info).status]).toEqual(["boom", "running"])
  })
})

describe("an attached terminal", () => {
  rule("that is resized and back leaves the session at its size", function* ({ spawn, sessions }) {
    const [{ id }, program] = yield* spawn({ size: { cols: 80, rows: 24 } })
    const link = yield* sessions.link({ id, size: { cols: 80, rows: 24 } })
    link.resize({ cols: 40, rows: 24 })
    link.resize({ cols: 80, rows: 24 })
    yield* settle
    expect(program.size.cols).toBe(80)
  })

  rule("that is resized between two runs sizes the next", function* ({ supervisor, sessions, host }) {
    const { id } = yield* supervisor.start({ command: "a", restart: { policy: "always", backoff: "1 second" } })
    const link = yield* sessions.link({ id, size: { cols: 80, rows: 24 } })
    host.program("a").exit(1)
    yield* settle
    link.resize({ cols: 132, rows: 50 })
    yield* pass("2 seconds")
    expect(host.program("a").size).toEqual({ cols: 132, rows: 50 })
  })
})

describe("readers", () => {
  rule("never run inside the stack of whoever brought the output", function* ({ spawn }) {
    const [session, program] = yield* spawn()
    const head = yield* begin(Stream.runHead(session.output))
    program.print("x")
    expect(head.outcome()).toBeUndefined()
    expect(textOf([(yield* head.join).value])).toBe("x")
  })

  rule("that hold a program back do not make it pass for quiet", function* ({ spawn }) {
    const [session, program] = yield* spawn({ hold: true })
    program.print("0123456789".repeat(7).concat("\r\n").repeat(50_000))
    const wait = yield* begin(session.waitForAny([{ idle: 500 }, { settled: 500 }]))
    yield* pass("5 seconds")
    expect(wait.outcome()).toBeUndefined()
    yield* begin(Stream.runDrain(session.output))
    yield* pass("2 seconds")
    expect(wait.outcome()).toMatchObject({ offset: 72 * 50_000 })
  })

  rule("of a session made with `hold` get all, however late they come", function* ({ spawn }) {
    const [session, program] = yield* spawn({ hold: true })
    const text = "0123456789".repeat(7).concat("\r\n").repeat(50_000)
    program.print(text)
    yield* settle
    expect((yield* session.waitFor({ idle: 0 })).offset).toBe(2 * 1024 * 1024)
    const reader = yield* begin(Stream.runCollect(session.output))
    program.exit(0)
    expect(textOf(yield* reader.join) === text).toBe(true)
  })
})

rule("each call runs in a span that names its session", function* ({ spawn }) {
  const [session] = yield* spawn()
  const spans = []
  const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
  yield* Effect.withTracer(session.stop(), tracer)
  expect(spans.map(({ name, attributes }) => [name, attributes.get("target")])).toContainEqual([
    "Sessions.stop",
    session.id,
  ])
})
