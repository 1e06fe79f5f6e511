import { Process, ProcessSupervisor, Repl, Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Effect, Fiber } from "effect"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { remoteLayer, sh, shows } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { hasProgram, tempFolder } from "../../support/system.ts"

const open = Effect.fnUntraced(function* ({ command, args = [], prompt }) {
  const session = yield* Session.spawn({ command, args, env: { HOME: tempFolder() } })
  return yield* Repl.make(session, { prompt })
})

const python = {
  name: "python3",
  command: process.env.PTYARD_TEST_PYTHON ?? "python3",
  prompt: ">>> ",
  sum: (a, b) => [`${a} + ${b}`, `${a + b}`],
  quote: (text) => [`print("${text}")`, text],
  lookalike: [
    'print(">>> ", end="", flush=True); __import__("time").sleep(0.3); print("\\n>>> late")',
    ">>> \n>>> late",
  ],
  endless: 'print("go" + "ing"); __import__("time").sleep(600)',
  block: ["for n in (1, 2):\n\tprint(n)", "1\n2"],
  unfinished: "(1 +",
  quit: '__import__("os")._exit(3)',
}
const repls = [
  python,
  {
    name: "node",
    command: process.execPath,
    prompt: "> ",
    sum: python.sum,
    quote: (text) => [`"${text}"`, `'${text}'`],
    lookalike: [
      'console.log("> a"); process.stdout.write("> "); await new Promise((r) => setTimeout(r, 300, 5))',
      "> a\n> 5",
    ],
    // A Ctrl-C that falls inside `console.log` leaves Node's stdout stuck for good.
    endless: 'fs.writeSync(1, "go" + "ing"); for (;;);',
    block: ["[\n\t1,\n].length", "1"],
    unfinished: "(1 +",
    quit: "process.exit(3)",
  },
  {
    name: "sqlite3",
    command: "sqlite3",
    prompt: "sqlite> ",
    sum: (a, b) => [`select ${a} + ${b};`, `${a + b}`],
    quote: (text) => [`select '${text}';`, text],
    lookalike: [".shell printf 'sqlite> ' && sleep 0.3 && echo late", "sqlite> late"],
    endless:
      "select 'go' || 'ing'; with recursive c(x) as (select 1 union all select x from c) select count(*) from c;",
    block: ["select 1,\n\t2;", "1|2"],
    unfinished: "select 'open",
    quit: ".exit 3",
  },
  {
    name: "gdb",
    command: "gdb",
    args: ["-q", "-nx"],
    prompt: "(gdb) ",
    sum: (a, b) => [`output ${a} + ${b}`, `${a + b}`],
    quote: (text) => [`echo ${text}\\n`, text],
    lookalike: ["shell printf '(gdb) '; sleep 0.3; echo late", "(gdb) late"],
    endless: "shell echo go''ing; exec sleep 600",
    block: ["if 1\n\techo yes\\n\nend", "yes"],
    unfinished: "if 1",
    quit: "quit 3",
  },
  {
    name: "python3 without a line editor",
    ...Object.fromEntries(Object.entries(python).slice(1)),
    args: ["-S", "-c", "import code; code.interact(banner='')"],
  },
].filter(({ command }) => hasProgram(command))

describe("in this process", () => {
  const run = shareLayer(LocalSessions.layer)

  it.each(repls)("$name gives each call its own whole answer, and ends each at its prompt", (repl) =>
    run(function* () {
      const { eval: evaluate, session } = yield* open(repl)
      const check = ([text, answer]) => Effect.map(evaluate(text), (got) => expect(got, text).toBe(answer))
      const sums = Array.from({ length: 20 }, (_, n) => repl.sum(n, 100))
      yield* Effect.forEach(sums, check, { concurrency: "unbounded" })
      yield* Effect.forEach([repl.quote("é界 ".repeat(60).trim()), repl.lookalike, repl.block], check)

      const endless = yield* Effect.forkChild(evaluate(repl.endless))
      yield* shows(session, "going")
      yield* Fiber.interrupt(endless)
      yield* check(repl.sum(1, 1))

      const unfinished = yield* Effect.flip(evaluate(repl.unfinished))
      expect(unfinished).toMatchObject({ reason: "unfinished", message: expect.stringContaining("is back") })
      yield* check(repl.sum(2, 2))
      expect(yield* Effect.flip(evaluate(repl.quit))).toMatchObject({ reason: "exited", exitCode: 3 })
    }),
  )

  it("output that comes behind the prompt is in no answer, and holds up no call", () =>
    run(function* () {
      const node = yield* open(repls.find(({ name }) => name === "node"))
      // Node draws its prompt in several writes, and a probe can fall between any two.
      for (let round = 0; round < 40; round++) {
        expect(yield* node.eval('process.nextTick(() => console.log("la" + "te")), 1')).toBe("1")
        expect(yield* node.eval("2")).toBe("2")
      }
      yield* shows(node.session, "late")
    }))

  it("a prompt that comes in pieces, behind output that looked like one, ends the call", () =>
    run(function* () {
      const repl = repls.find(({ name }) => name === "node")
      const node = yield* open(repl)
      // Node pauses before each escape sequence, as it may on a busy machine.
      yield* node.eval("const write = process.stdout.write.bind(process.stdout)")
      yield* node.eval("const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30)")
      yield* node.eval(
        'process.stdout.write = (data, ...rest) => (data[0] === "\\x1b" && pause(), write(data, ...rest))',
      )
      const [text, answer] = repl.lookalike
      expect(yield* node.eval(text, { timeout: "30 seconds" })).toBe(answer)
      expect(yield* node.eval("1 + 1")).toBe("2")
    }))

  it("a call that is interrupted at any moment leaves the next its own answer", () =>
    run(function* () {
      const repl = yield* open(python)
      for (const ms of [0, 1, 2, 3, 5, 8]) {
        yield* Effect.timeoutOption(repl.eval('__import__("time").sleep(0.05) or "stale"'), ms)
        expect(yield* repl.eval(`${ms} + 1`)).toBe(`${ms + 1}`)
      }
    }))

  it.runIf(hasProgram("sqlite3"))("sqlite3 comes back from a Ctrl-C that was too late, and from any open quote", () =>
    run(function* () {
      const repl = yield* open(repls.find(({ name }) => name === "sqlite3"))
      for (const ms of [1, 2, 3]) {
        yield* Effect.timeoutOption(repl.eval("select 0;"), ms)
        expect(yield* repl.eval(`select ${ms};`)).toBe(`${ms}`)
      }
      // With a prompt that sqlite3 no longer shows, the Ctrl-C is sure to come when the statement is over.
      const { session } = repl
      yield* Effect.flip(repl.eval(".prompt 'other> '", { timeout: 300 }))
      expect(yield* session.eval(".prompt 'sqlite> '\nselect 4;", { prompt: /\w+> /, timeout: "20 seconds" })).toBe("4")
      for (const text of ["select [a", "select `a"])
        expect((yield* Effect.flip(repl.eval(text))).message).toContain("is back")
    }),
  )

  it.runIf(hasProgram("redis-cli"))("the echo of a line that redis-cli wraps is not in the answer", () =>
    run(function* () {
      const args = ["--port", "$PORT", "--bind", "127.0.0.1", "--save", ""]
      yield* Effect.gen(function* () {
        const { port } = yield* Process.start({ command: "redis-server", args, port: "auto" })
        const prompt = `127.0.0.1:${port}> `
        const redis = yield* open({ command: "redis-cli", args: ["-p", `${port}`], prompt })
        for (const width of [79, 80, 81, 200]) {
          const word = "x".repeat(width - `${prompt}echo `.length)
          expect(yield* redis.eval(`echo ${word}`)).toBe(`"${word}"`)
        }
      }).pipe(Effect.scoped, Effect.provide(ProcessSupervisor.layer))
    }),
  )

  it("the mere end of a prompt is refused, since its beginning would be in every answer", () =>
    run(function* () {
      const session = yield* Session.spawn({ command: python.command, args: ["-ic", "import sys; sys.ps1 = 'db:1> '"] })
      expect((yield* Effect.flip(session.eval("1", { prompt: "> " }))).message).toContain("only ends in that prompt")
      expect(yield* session.eval("print('a', end='')", { prompt: /db:\d> / })).toBe("a")
      expect(yield* session.eval("2", { prompt: "db:1> " })).toBe("2")
    }))

  it("a call can begin in the middle of an escape sequence", () =>
    run(function* () {
      const script = String.raw`printf '? \033['; while [ ! -e go ]; do sleep 0.01; done; printf K; read x; printf 'got\n? '; read x`
      const cwd = tempFolder()
      const session = yield* Session.spawn({ command: "sh", args: ["-c", script], cwd })
      yield* shows(session, "?")
      const answer = yield* Effect.forkChild(session.eval("1", { prompt: "? " }), { startImmediately: true })
      writeFileSync(join(cwd, "go"), "")
      expect(yield* Fiber.join(answer)).toBe("got")
    }))

  it("nothing is typed behind a line that someone has begun, or at another prompt", () =>
    run(function* () {
      const { session, eval: evaluate } = yield* open(python)
      expect((yield* Effect.flip(session.eval("1", { prompt: "$ ", timeout: 100 }))).message).toContain(
        "not at that prompt",
      )
      yield* session.write("danger")
      yield* shows(session, "danger")
      expect((yield* Effect.flip(evaluate("1", { timeout: 100 }))).message).toContain("nothing was typed")
      expect((yield* session.screen).text).toMatch(/>>> danger$/)
      expect((yield* Effect.flip(evaluate("1\x04")))._tag).toBe("InvalidRequest")
      expect((yield* Effect.flip(session.eval("1", { prompt: "" })))._tag).toBe("InvalidRequest")
    }))

  it("a REPL that cannot be seen to read is taken at its word only with `quiet`", () =>
    run(function* () {
      const script =
        "process.stdout.write('? '); process.stdin.on('data', (line) => process.stdout.write(`got ${line}? `))"
      const session = yield* Session.spawn({ command: process.execPath, args: ["-e", script] })
      yield* shows(session, "?")
      expect((yield* Effect.flip(Repl.make(session, { prompt: "? ", timeout: 200 }))).reason).toBe("timeout")
      const repl = yield* Repl.make(session, { prompt: /\? /, quiet: 20 })
      expect(yield* repl.eval("a")).toBe("got a")
    }))

  it("behind a relay, the echo of the far terminal is not taken for an editor's", () =>
    run(function* () {
      const relay = 'exec "$0" -c "import pty, sys; pty.spawn([sys.executable])"'
      const session = yield* Session.spawn({
        ...sh(relay),
        args: ["-c", relay, python.command],
        env: { HOME: tempFolder() },
      })
      const repl = yield* Repl.make(session, { prompt: ">>> " })
      expect(yield* repl.eval(python.lookalike[0])).toMatch(/^>>> +\n>>> late *$/)
    }))
})

describe("in the daemon", () => {
  const run = shareLayer(remoteLayer)

  it("two handles take turns, and a timeout gives the output so far", () =>
    run(function* () {
      const first = yield* open(python)
      const second = yield* Repl.make(yield* Session.get(first.session.id), { prompt: />>> / })
      const answers = yield* Effect.forEach([0, 1, 2, 3], (n) => [first, second][n % 2].eval(`${n} * 2`), {
        concurrency: 4,
      })
      expect(answers).toEqual(["0", "2", "4", "6"])
      const endless = yield* Effect.forkChild(first.eval(python.endless))
      yield* shows(first.session, "going")
      yield* Fiber.interrupt(endless)
      expect(yield* Effect.flip(second.eval("while 1: pass", { timeout: 1000 }))).toMatchObject({ reason: "timeout" })
      expect(yield* first.eval("7")).toBe("7")
    }))
})
