import { it as effectIt } from "@effect/vitest"
import { Capture, Process, ProcessSupervisor, PtySpawner, Session, Sessions } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { RemoteSessions } from "@ptyard/core/remote"
import { ConfigProvider, Effect, Fiber, Layer, Redacted, Stream, Tracer } from "effect"
import { ChildProcess, ChildProcessSpawner } from "effect/process"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { layers, runOn, sh, shows, stopDaemonIn } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { processesWith, tempFolder, uniqueSeconds } from "../../support/system.ts"

const textOf = (stream) => Stream.mkString(Stream.decodeText(stream))
const numbers = (count) => Array.from({ length: count }, (_, n) => `${n + 1}\n`).join("")

/** Runs an effect, and gives the name and attributes of each of its spans. */
const spansOf = Effect.fnUntraced(function* (effect) {
  const spans = []
  const span = (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1]
  yield* Effect.withTracer(effect, Tracer.make({ span }))
  return spans.map(({ name, attributes }) => ({ name, ...Object.fromEntries(attributes) }))
})

describe.each(layers)("$name", ({ name, layer }) => {
  const run = shareLayer(layer)

  it("run gives a job's whole output and code, reports its limit, and leaves nothing", () =>
    run(function* () {
      const seconds = uniqueSeconds()
      const result = yield* Session.run(sh(`trap '' HUP; sleep ${seconds} & seq 500000; printf '\\033[31mend'; exit 7`))
      expect({ ...result, output: result.output === `${numbers(500_000)}end` }).toEqual({
        output: true,
        exitCode: 7,
        signal: null,
        truncated: false,
      })
      expect(processesWith(seconds)).toEqual([])
      expect(yield* Session.run(sh("seq 100", { maxOutputBytes: 8 }))).toMatchObject({
        output: "99\n100\n",
        truncated: true,
      })
      expect(yield* Effect.flip(Session.run(sh("cat", { timeout: 50 })))).toMatchObject({
        _tag: "ExecFailed",
        reason: "timeout",
      })
      expect(yield* Sessions.use((sessions) => sessions.list())).toEqual([])
    }))

  it("output has all of a run or fails, unless it is told to skip; lines end with the program", () =>
    run(function* () {
      const session = yield* Session.spawn(sh("seq 500000"))
      yield* session.awaitExit
      if (name === "remote")
        expect((yield* textOf(session.output)) === numbers(500_000).replaceAll("\n", "\r\n")).toBe(true)
      else expect((yield* Effect.flip(textOf(session.output)))._tag).toBe("OutputLost")
      expect(yield* textOf(session.outputWith({ skip: true }))).toMatch(/\n500000\r\n$/)
      expect((yield* Effect.flip(session.expect("500000"))).message).toContain("already dropped")

      const counter = yield* Session.spawn(sh("echo 1; read _; printf 2"))
      const lines = yield* Effect.forkChild(Stream.runCollect(counter.lines({ follow: true })))
      yield* Effect.andThen(counter.waitFor("1"), counter.keys("Enter"))
      expect(yield* Fiber.join(lines)).toEqual(["1", "", "2"])
      expect(yield* Stream.runCollect(counter.lines({ follow: true }))).toEqual(["1", "", "2"])
    }))

  it("a misspelt key is refused, with the nearest one", () =>
    run(function* () {
      expect(yield* Effect.flip(Session.spawn({ cmd: "ls" }))).toMatchObject({
        _tag: "InvalidRequest",
        message: 'unknown key "cmd"; did you mean "command"?',
      })
      const session = yield* Session.spawn({ command: "cat" })
      expect((yield* Effect.flip(session.waitFor({ text: "a", scren: true }))).message).toBe(
        'unknown key "scren" in conditions[0]; did you mean "screen"?',
      )
    }))

  it("a secret waits until the echo is off, and is in no log or span", () =>
    run(function* () {
      const secret = Redacted.make("zq9-hunter2")
      const shell = yield* Session.spawn({ command: "bash", args: ["--norc"] })
      yield* shell.exec("PS1='password: '")
      const refused = yield* Effect.flip(shell.send(secret, { timeout: 100 }))
      expect(refused).toMatchObject({ _tag: "WaitFailed", reason: "timeout" })
      yield* shell.send(`python3 -c 'import getpass; print("length", len(getpass.getpass()))'`, { enter: true })
      const spans = yield* spansOf(shell.send(secret, { enter: true }))
      yield* shell.waitFor("length 11")
      const log = yield* Stream.runCollect(shell.lines())
      expect(JSON.stringify([log, spans, refused])).not.toMatch(/zq9|hunter2/)
    }))

  it("the caller's tracer sees the command and its exit code", () =>
    run(function* () {
      const spans = yield* spansOf(Session.run(sh("exit 3")))
      expect(spans).toContainEqual(expect.objectContaining({ name: "Session.run", command: "sh", exitCode: 3 }))
      expect(spans).toContainEqual(expect.objectContaining({ name: "Sessions.create", command: "sh" }))
      expect(spans).toContainEqual(expect.objectContaining({ name: "Sessions.awaitExit", exitCode: 3 }))
    }))

  it("ChildProcess code gets the bytes of a pipe, from a session that can be listed", () =>
    run(function* () {
      yield* Effect.gen(function* () {
        const spawner = yield* ChildProcessSpawner.ChildProcessSpawner
        expect(yield* spawner.string(ChildProcess.make("printf", ["a\\nb\\r\\n\\r"]))).toBe("a\nb\r\n\r")
        const stdin = Stream.encodeText(Stream.make(numbers(20_000), "last"))
        expect((yield* spawner.string(ChildProcess.make("cat", { stdin }))) === `${numbers(20_000)}last`).toBe(true)
        expect(
          yield* spawner.exitCode(
            ChildProcess.make("cat; read a; read b; exit $CODE", {
              shell: true,
              stdin: "ignore",
              env: { CODE: "4" },
              extendEnv: true,
            }),
          ),
        ).toBe(4)

        const handle = yield* ChildProcess.make("cat")
        expect(yield* Sessions.use((sessions) => sessions.list())).toMatchObject([{ command: "cat", pid: handle.pid }])
        const binary = Stream.succeed(Uint8Array.of(3))
        const impossible = [
          Stream.runDrain(handle.stderr),
          Stream.run(binary, handle.stdin),
          spawner.string(ChildProcess.make("cat", { stdin: binary })),
          spawner.string(ChildProcess.make("ls", { stderr: "ignore" })),
          spawner.string(ChildProcess.pipeTo(ChildProcess.make("ls"), ChildProcess.make("cat"))),
        ]
        for (const each of impossible) expect((yield* Effect.flip(each)).reason._tag).toBe("BadArgument")
        yield* handle.kill()
        expect(yield* handle.exitStatus).toEqual({ _tag: "Signaled", signal: "SIGTERM" })
        expect((yield* Effect.flip(spawner.string(ChildProcess.make("no-such-program")))).reason._tag).toBe("NotFound")
      }).pipe(Effect.provide(PtySpawner.layer))
    }))

  effectIt.effect("under TestClock, real programs run on real time", () =>
    Effect.gen(function* () {
      const session = yield* Session.spawn(sh("stty raw -echo; echo up; head -c 2 >/dev/null; printf 'got 2'; cat"))
      yield* session.waitFor("up")
      yield* session.send("a", { enter: true })
      expect((yield* session.expect(/got (\d+)/)).groups).toEqual(["2"])
      expect((yield* Effect.flip(session.waitFor("never", { timeout: 20 }))).reason).toBe("timeout")
      expect((yield* Capture.run({ command: "cat", maxDuration: 20 })).reason).toBe("timeout")
      expect((yield* Effect.flip(session.click("never", { timeout: 20 }))).reason).toBe("timeout")
      let checks = 0
      yield* Process.start({ command: "cat", ready: () => Effect.sync(() => ++checks > 1) })
      expect(checks).toBeGreaterThan(1)
    }).pipe(Effect.scoped, Effect.provide(name === "local" ? Layer.provide(ProcessSupervisor.layer, layer) : layer)),
  )
})

it("a secret reaches a prompt in raw mode that hides it, and not one that shows it", () =>
  runOn(LocalSessions.layer, function* () {
    const ask = (shown) => `
      process.stdin.setRawMode(true); process.stdout.write("Password: "); let got = ""
      process.stdin.on("data", (keys) => {
        for (const key of String(keys)) if (key === "\\r") console.log(" ok", got === "zq9"); else { got += key; process.stdout.write(${shown}) }
      })`
    const [hiding, showing] = yield* Effect.forEach(['"*"', "key"], (shown) =>
      Session.spawn({ command: process.execPath, args: ["-e", ask(shown)] }),
    )
    yield* hiding.send(Redacted.make("zq9"), { enter: true })
    yield* hiding.waitFor("ok true")
    expect((yield* Effect.flip(showing.send(Redacted.make("zq9")))).message).toContain("shows what is typed")
    expect((yield* showing.screen).text).not.toContain("q9")
  }))

it("a check that gives a promise is told so", () =>
  runOn(Layer.provideMerge(ProcessSupervisor.layer, LocalSessions.layer), function* () {
    const sessions = yield* Sessions
    yield* Effect.forkScoped(Process.start({ command: "cat", ready: async () => true }))
    const why = () => Effect.runPromise(Effect.map(sessions.list(), ([info]) => info?.why))
    yield* Effect.promise(() => expect.poll(why).toContain("gave no Effect"))
  }))

it("input is a Sink that takes more than the queue holds", () =>
  runOn(LocalSessions.layer, function* () {
    const session = yield* Session.spawn(sh("stty raw -echo; echo up; head -c 5000000 | wc -c"))
    yield* session.waitFor("up")
    yield* Stream.run(Stream.make("x".repeat(4_999_999), Uint8Array.of(120)), session.input)
    yield* shows(session, "5000000")
  }))

it("settings come through Config", async () => {
  const home = join(tempFolder(), "home")
  const config = ConfigProvider.layer(ConfigProvider.fromUnknown({ PTYARD_HOME: home, PTYARD_SCROLLBACK: 5 }))
  const scrollback = Effect.gen(function* () {
    const session = yield* Session.spawn(sh("seq 100"))
    yield* session.awaitExit
    return (yield* session.screenWith({ scrollback: true })).scrollback
  }).pipe(Effect.scoped)
  expect(await Effect.runPromise(scrollback.pipe(Effect.provide(LocalSessions.layer), Effect.provide(config)))).toBe(5)
  const listing = Sessions.use((sessions) => Effect.map(sessions.list(), () => existsSync(join(home, "run"))))
  const program = listing.pipe(
    Effect.provide(RemoteSessions.layer),
    Effect.provide(config),
    Effect.ensuring(stopDaemonIn(home)),
  )
  expect(await Effect.runPromise(program)).toBe(true)
})
