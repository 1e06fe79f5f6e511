// Stops and signals, by each way that ptyard has to see the system's processes.
import { Session } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Effect } from "effect"
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest"
import { eventually, runOn, sh, shows } from "../../support/layers.ts"
import { hasProgram, processesWith, uniqueSeconds } from "../../support/system.ts"

const run = (body) => runOn(LocalSessions.layer, body)

const server = `import signal, sys, time
def end(*_):
    time.sleep(0.5)
    print("cleaned up", flush=True)
    sys.exit(0)
signal.signal(signal.SIGTERM, end)
signal.signal(signal.SIGHUP, lambda *_: print("reloaded", flush=True))
print("ready", flush=True)
while True: time.sleep(600)`

const serving = (script) =>
  Effect.tap(Session.spawn(sh(script, { env: { SERVER: server } })), (it) => shows(it, "ready"))

const found = (text, count) =>
  eventually(
    Effect.sync(() => processesWith(text)),
    (pids) => pids.length === count,
  )

describe.each([
  { way: "the system's own", env: {} },
  { way: "that of macOS", env: { PTYARD_PROCESSES: "ps" } },
  { way: "that of macOS, without system calls", env: { PTYARD_PROCESSES: "ps", PTYARD_SYSTEM_CALLS: "0" } },
])("by $way", ({ env }) => {
  beforeAll(() => Object.entries(env).forEach(([name, value]) => vi.stubEnv(name, value)))
  afterAll(() => vi.unstubAllEnvs())

  test.each([
    'python3 -c "$SERVER"; echo after',
    'python3 -c "$SERVER" | cat',
    `sh -c 'python3 -c "$SERVER"; :' | tee; :`,
  ])("a stop of %s leaves the server its whole grace, and its last words", (script) =>
    run(function* () {
      const session = yield* serving(script)
      yield* session.stop({ grace: "30 seconds" })
      expect((yield* session.screen).text).toContain("cleaned up")
    }),
  )

  test.each(['python3 -c "$SERVER" | cat', 'nohup sleep 600 >/dev/null 2>&1 & python3 -c "$SERVER"; :'])(
    "HUP reloads the server in %s, and ends nothing",
    (script) =>
      run(function* () {
        const session = yield* serving(script)
        for (const times of [1, 2]) {
          yield* session.signal("SIGHUP")
          yield* eventually(session.screen, ({ text }) => text.match(/reloaded/g)?.length === times)
        }
        expect((yield* session.info).status).toBe("running")
      }),
  )

  test("HUP ends a program that has no handler, though another ignores it", () =>
    run(function* () {
      const time = uniqueSeconds()
      const session = yield* Session.spawn(sh("nohup sleep $T >/dev/null 2>&1 & sleep $T; :", { env: { T: time } }))
      yield* found(`sleep ${time}`, 2)
      yield* eventually(
        Effect.sync(() => processesWith(`nohup sleep ${time}`)),
        (pids) => pids.length === 0,
      )
      yield* session.signal("SIGHUP")
      expect(yield* session.awaitExit).toMatchObject({ signal: "SIGHUP" })
    }))

  test("a stop ends a shell's orphaned job, whose environment cannot be seen", () =>
    run(function* () {
      const time = uniqueSeconds()
      const session = yield* Session.spawn({ command: "bash", args: ["--norc"] })
      yield* session.exec(`(env -i nohup sleep ${time} >/dev/null 2>&1 &)`)
      yield* found(time, 1)
      yield* session.stop()
      expect(processesWith(time)).toEqual([])
    }))

  test("a stop kills what ignores its signal, also when that is halted", () =>
    run(function* () {
      const time = uniqueSeconds()
      const session = yield* Session.spawn(sh(`trap '' TERM HUP; sleep ${time} & kill -STOP $!; echo ready; wait`))
      yield* shows(session, "ready")
      expect(yield* session.stop({ grace: 100 })).toMatchObject({ status: "exited", survivors: [] })
      expect(processesWith(time)).toEqual([])
    }))

  test.each([
    { signal: "SIGSTOP", target: "0", after: "" },
    { signal: "SIGTSTP", target: "0", after: "" },
    { signal: "SIGSTOP", target: "process.pid", after: "; :" },
  ])("a first program that sends $signal to $target on Ctrl-Z goes on", ({ signal, target, after }) =>
    run(function* () {
      const program = `const raw = () => (process.stdin.setRawMode(true), console.log("raw " + ++times))
        let times = 0
        raw()
        process.stdin.on("data", () => {
          process.stdin.setRawMode(false)
          process.once("SIGCONT", raw).kill(${target}, "${signal}")
        })`
      const session = yield* Session.spawn(
        sh(`${after ? "" : "exec "}"$NODE" -e "$P"${after}`, { env: { NODE: process.execPath, P: program } }),
      )
      for (const times of [1, 2]) {
        yield* shows(session, `raw ${times}`)
        yield* session.keys("C-z")
      }
      yield* shows(session, "raw 3")
    }),
  )
})

describe.runIf(process.platform === "linux")("a shell that catches a signal only to end", () => {
  const endsOnHup = server.replace(/lambda .*/, "lambda *_: sys.exit(0))")
  const inShell = (command, script, program) =>
    Effect.tap(Session.spawn({ command, args: ["-c", script], env: { SERVER: program } }), (it) => shows(it, "ready"))

  test.each(
    [
      ["zsh", 'python3 -c "$SERVER"; :'],
      ["mksh", 'python3 -c "$SERVER"; :'],
      ["bash", `trap 'echo bye' EXIT; python3 -c "$SERVER"; :`],
    ].filter(([shell]) => hasProgram(shell)),
  )("%s is not sent the HUP that reloads its server", (shell, script) =>
    run(function* () {
      const session = yield* inShell(shell, `${script}; echo went on; sleep 600`, endsOnHup)
      yield* session.signal("SIGHUP")
      yield* shows(session, "went on")
      expect((yield* session.info).status).toBe("running")
    }),
  )

  test("bash with a trap on EXIT leaves its server the whole grace, and then runs the trap", () =>
    run(function* () {
      const diesOfHup = server.replace(/.*SIGHUP.*/, "")
      const session = yield* inShell("bash", `trap 'echo bye' EXIT; python3 -c "$SERVER"; :`, diesOfHup)
      yield* session.stop({ grace: "30 seconds" })
      expect((yield* session.screen).text).toMatch(/cleaned up[^]*bye/)
    }))

  test("bash is signalled at once if only its trap can end a child", () =>
    run(function* () {
      const stubborn = server.replace("SIGTERM, end", "SIGTERM, signal.SIG_IGN").replace(/lambda .*/, "end)")
      const script = `trap 'kill -HUP $!; wait' EXIT; python3 -c "$SERVER" & wait`
      const session = yield* inShell("bash", script, stubborn)
      yield* session.stop({ grace: "5 seconds" })
      expect((yield* session.screen).text).toContain("cleaned up")
    }))
})
