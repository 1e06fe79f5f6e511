import { Effect, Exit, Stream } from "effect"
import fc from "fast-check"
import { rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { playShell } from "../../../test/fake-shell.ts"
import { runs } from "../../../test/fuzz.ts"
import { begin, pass, settle, underKeeper } from "../../../test/virtual.ts"
import { CannotSpawn } from "../../domain/errors.ts"

const id = "shell"

const startShell = Effect.fnUntraced(function* ({ spawn }, log) {
  const [, program] = yield* spawn({ name: id, command: "zsh", args: ["-i"], log })
  const lines = playShell(program)
  yield* settle
  return { program, lines }
})

/** Gives a call three seconds, and says what came of it. */
const outcomeOf = Effect.fnUntraced(function* (call) {
  const { outcome } = yield* begin(Effect.exit(call))
  for (let round = 0; round < 12 && outcome() === undefined; round++) yield* pass(250)
  const exit = outcome()
  if (exit === undefined) return "still waiting"
  return Exit.isSuccess(exit)
    ? exit.value
    : { failed: exit.cause.reasons[0].error.reason ?? exit.cause.reasons[0].error._tag }
})

const execOf = (sessions, command) =>
  Effect.map(sessions.exec({ id, command }), ({ output, exitCode }) => ({ output, exitCode }))

describe("a take-over", () => {
  const shown = ({ status, exitCode, run, cols, title, attention, activity, killed }) => ({
    status,
    exitCode,
    run,
    cols,
    title,
    killed,
    attention: attention?.reason,
    activity: activity?.state,
  })
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.tuple(fc.constant("line"), fc.constantFrom("echo a", "false", "read", "sleep", "confirm")),
    },
    fc.tuple(fc.constant("text"), fc.constantFrom("rm -r x ", "a")),
    fc.tuple(fc.constant("person"), fc.constantFrom("e", "\x12", "\x03", "\r")),
    { weight: 3, arbitrary: fc.tuple(fc.constant("exec"), fc.constantFrom("echo b", "false")) },
    { weight: 2, arbitrary: fc.tuple(fc.constant("wait"), fc.constantFrom("a", "b", "rm")) },
    fc.tuple(fc.constantFrom("resize", "title", "restart", "time", "activity")),
  )

  /** Plays a history, with a take-over before the steps at `crashes`, and gives all that could be seen after each step. */
  const play = (steps, crashes, log) =>
    underKeeper(function* (world) {
      const { sessions, host, takeOver } = world
      const { lines } = yield* startShell(world, log)
      const ran = [lines]
      const calls = {
        line: (text) => sessions.send({ id, text, enter: true }),
        text: (text) => sessions.send({ id, text }),
        person: (data, index) => sessions.write({ id, data, origin: { typist: index + 1, offset: 0 } }),
        exec: (command) => execOf(sessions, command),
        wait: (text) => Effect.map(sessions.wait({ id, conditions: [{ text }], timeout: 500 }), ({ text }) => text),
        activity: () =>
          Effect.asVoid(sessions.wait({ id, conditions: [{ activity: ["blocked", "error"] }], timeout: 500 })),
        resize: (_, index) => Effect.asVoid(sessions.resize({ id, size: { cols: 60 + index, rows: 40 } })),
        title: (_, index) => Effect.asVoid(sessions.update({ id, title: `title ${index}` })),
        restart: () => Effect.map(sessions.restart({ id }), () => ran.push(playShell(host.programs.at(-1)))),
        time: () => Effect.sleep("2 seconds"),
      }
      const seen = []
      for (const [index, [kind, argument]] of steps.entries()) {
        // A daemon that is replaced on request saves its screens first, and one that crashes does not.
        if (crashes.includes(index) && index % 2 === 1) world.continuity.beforeHandOver()
        if (crashes.includes(index)) yield* takeOver()
        const outcome = yield* outcomeOf(calls[kind](argument, index))
        yield* pass(500)
        const commands = (yield* sessions.commands({ id })).map(({ command, exitCode }) => [command, exitCode])
        const { text } = yield* sessions.screen({ id })
        seen.push({
          step: [kind, argument],
          outcome,
          info: shown(yield* sessions.get({ id })),
          commands,
          text,
          ran: ran.flat(),
        })
      }
      return seen
    })

  test("at any step of any history changes nothing that a later call can see", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(step, { minLength: 4, maxLength: 10 }),
        fc.uniqueArray(fc.integer({ min: 0, max: 7 }), { minLength: 1, maxLength: 3 }),
        fc.boolean(),
        async (steps, crashes, log) => {
          expect(await play(steps, crashes, log)).toEqual(await play(steps, [], log))
        },
      ),
      runs(25),
    ))

  test.each([
    ["half a line", "rm -r x ", true],
    ["a question that looks like a prompt, without a log", "read\r", false],
    ["the same, after more output than is read back", "flood\r", true],
  ])("keeps exec from typing into %s", (_, text, log) =>
    underKeeper(function* (world) {
      const { lines } = yield* startShell(world, log)
      yield* world.sessions.send({ id, text })
      yield* settle
      const before = [...lines]
      yield* world.takeOver()
      expect(yield* outcomeOf(execOf(world.sessions, "echo hi"))).toEqual({ failed: "busy" })
      expect(lines).toEqual(before)
    }),
  )

  test("from a daemon that noted nothing of a shell lets exec type only after a person has", () =>
    underKeeper(function* (world) {
      const { sessions, takeOver } = world
      const { program } = yield* startShell(world, false)
      yield* sessions.send({ id, text: "read\r" })
      yield* pass("1 second")
      world.continuity.beforeHandOver()
      for (const key of program.notes.keys()) if (/^(typing|output)/.test(key)) program.notes.delete(key)
      yield* takeOver()
      const { heard } = program
      expect(yield* outcomeOf(execOf(sessions, "echo hi"))).toEqual({ failed: "busy" })
      expect(program.heard).toBe(heard)
      yield* sessions.keys({ id, keys: ["C-c"] })
      expect(yield* outcomeOf(execOf(sessions, "echo hi"))).toEqual({ output: "hi\n", exitCode: 0 })
    }))

  test("finishes a removal that was to keep the log", () =>
    underKeeper(function* ({ spawn, sessions, takeOver }) {
      const [session, program] = yield* spawn()
      program.ignores = ["SIGTERM"]
      yield* Effect.andThen(Effect.forkDetach(sessions.remove({ id: session.id, keepLog: true })), settle)
      yield* takeOver()
      yield* pass("10 seconds")
      expect(yield* sessions.list({ all: true })).toMatchObject([{ archived: true, signal: "SIGKILL" }])
    }))

  test("says how much of an ended session's output was never logged", () =>
    underKeeper(function* ({ spawn, sessions, takeOver }) {
      const [{ id }, program] = yield* spawn({ log: false })
      program.print("secret")
      program.exit(3)
      yield* settle
      yield* takeOver()
      expect(yield* Stream.runCollect(sessions.logs({ id }))).toMatchObject([
        { _tag: "Gap", bytes: 6 },
        { exitCode: 3 },
      ])
      expect((yield* sessions.screen({ id })).text).toContain("output was not logged")
      expect((yield* sessions.get({ id })).attention).toEqual({ reason: "crashed", evidence: "it exited with code 3" })
    }))
})

describe("a run goes on under the next daemon", () => {
  test("although the disk never took its record", () =>
    underKeeper(function* ({ spawn, sessions, takeOver, currentHome, store }) {
      writeFileSync(join(currentHome(), "sessions"), "in the way")
      const [{ id }, program] = yield* spawn({ name: "api" })
      expect(store.retry()).toContain("ENOTDIR")
      rmSync(join(currentHome(), "sessions"))
      yield* takeOver()
      expect([yield* sessions.get({ id }), program.signals]).toMatchObject([{ name: "api", status: "running" }, []])
      expect(store.load()).toMatchObject([{ record: { info: { name: "api" } } }])
    }))

  test.each([
    ["deleted", (folder) => rmSync(folder, { recursive: true })],
    ["damaged", (folder) => writeFileSync(join(folder, "session.json"), "")],
  ])("although its record was %s", (_, harm) =>
    underKeeper(function* ({ spawn, sessions, takeOver, currentHome }) {
      const [{ id }, program] = yield* spawn({ name: "api" })
      harm(join(currentHome(), "sessions", id))
      yield* takeOver()
      yield* sessions.send({ id, text: "still here" })
      expect(yield* sessions.list()).toMatchObject([{ id, name: `recovered-${program.pid}`, status: "running" }])
      expect([program.heard, program.signals]).toEqual([expect.stringContaining("still here"), []])
    }),
  )
})

describe("a run that the next daemon cannot take over", () => {
  const boom = () => {
    throw new Error("boom")
  }
  const refusal = new CannotSpawn({ command: "program", reason: "no-resources", message: "boom" })

  // What the program prints between two daemons can be had only through its terminal.
  test.each([
    ["has a terminal that throws", ({ terminal }) => (terminal.resize = boom), "before between"],
    ["has a host that throws", (_, host) => (host.beforeAdopt = Effect.sync(boom)), "before"],
    ["has a host that fails", (_, host) => (host.beforeAdopt = Effect.fail(refusal)), "before"],
  ])("is killed, keeps its output, and can run again, if it %s", (_, harm, printed) =>
    underKeeper(function* ({ spawn, sessions, host, takeOver, logged }) {
      const [{ id }, program] = yield* spawn({ name: "hurt" })
      program.print("before")
      yield* settle
      harm(program, host)
      yield* takeOver(Effect.sync(() => program.print(" between")))

      expect(yield* sessions.list()).toMatchObject([
        { status: "exited", attention: { reason: "crashed", evidence: expect.stringContaining("boom") } },
      ])
      expect(program.alive).toBe(false)
      expect(logged).toEqual([expect.stringMatching(/^defect in session "hurt".*boom/s)])
      expect((yield* sessions.screen({ id })).text).toBe(printed)

      expect(yield* sessions.restart({ id })).toMatchObject({ status: "running", run: 2 })
      host.programs.at(-1).print("after")
      yield* settle
      const records = yield* Stream.runCollect(sessions.logs({ id }))
      const texts = records.map(({ _tag, data }) => (data ? Buffer.from(data).toString() : `[${_tag}]`))
      expect(texts.join("")).toBe(`[Start]${printed}[Exit][Start]after`)
    }),
  )
})
