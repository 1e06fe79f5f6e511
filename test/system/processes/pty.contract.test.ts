// One test for each fault of node-pty's own wrapper.
import { Effect, Stream } from "effect"
import { execSync } from "node:child_process"
import { readdirSync } from "node:fs"
import { expect, onTestFinished, test, vi } from "vitest"
import { eventually, runOn, sh, shows } from "../../support/layers.ts"
import { Session } from "../../../packages/core/src/client/session.ts"
import { runCommand } from "../../../packages/core/src/process/child.ts"
import { layer } from "../../../packages/core/src/session/layer.ts"
import { fork } from "../../../packages/core/src/pty/native.ts"
import { openPty } from "../../../packages/core/src/pty/pty.ts"

const it = (name, body) => test(name, () => runOn(layer, body))
const flood = "head -c 20000 /dev/zero | tr '\\0' x; printf END"
const size = { cols: 80, rows: 24 }
const launch = (script) => ({ ...sh(script), cwd: "/", env: { PATH: process.env.PATH } })

/** A program on a bare terminal, which is killed when the scope closes. */
const onPty = (script, { onData, onExit = () => {} }) =>
  Effect.acquireRelease(
    Effect.sync(() => {
      let hasExited = false
      const { fd, pid, pty } = fork(launch(script), size, (code) => {
        hasExited = true
        onExit({ code })
      })
      const window = Buffer.alloc(4096)
      const hooks = { window, onRead: (length) => onData(window.subarray(0, length)), onInputProgress: () => {} }
      const kill = () => {
        if (!hasExited) process.kill(pid, "SIGKILL")
      }
      return { ...openPty(fd, pty, hooks), kill }
    }),
    (pty) =>
      Effect.sync(() => {
        pty.kill()
        pty.close()
      }),
  )

it("has every byte in the buffer before it announces the exit, also for a slow reader", function* () {
  const once = (round) =>
    Effect.gen(function* () {
      const session = yield* Session.spawn(sh(flood))
      if (round % 2 === 0) yield* session.awaitExit
      const output = round % 5 === 0 ? Stream.tap(session.output, () => Effect.sleep(5)) : session.output
      return Buffer.concat(yield* Stream.runCollect(output)).length
    }).pipe(Effect.scoped)
  const rounds = Array.from({ length: 100 }, (_, round) => round)
  expect(new Set(yield* Effect.forEach(rounds, once, { concurrency: 4 }))).toEqual(new Set([20_003]))
})

it("keeps what a program wrote while reading was paused", function* () {
  let [text, status] = ["", undefined]
  const pty = yield* onPty("stty -echo; printf first; read x; printf ' last'", {
    onData: (data) => {
      text += Buffer.from(data)
      return false
    },
    onExit: (exit) => (status = exit),
  })
  yield* eventually(
    Effect.sync(() => text),
    Boolean,
  )
  pty.write(Buffer.from("\r"))
  yield* eventually(
    Effect.sync(() => status),
    Boolean,
  )
  expect(text).toBe("first")
  pty.drain()
  expect(text).toBe("first last")
})

it("lets nothing meant for a closed terminal reach the one that reuses its descriptor", function* () {
  for (let round = 0; round < 5; round++) {
    const dead = yield* Effect.scoped(
      Effect.gen(function* () {
        let ready = false
        const pty = yield* onPty("stty raw -echo; echo; exec sleep 100", {
          onData: () => (ready = true),
        })
        yield* eventually(
          Effect.sync(() => ready),
          Boolean,
        )
        pty.write(Buffer.alloc(500_000, "A"))
        expect(pty.pendingInput()).toBeGreaterThan(0)
        return pty
      }),
    )
    const next = yield* Session.spawn(sh('read line; sleep 0.1; echo "[$line] $(stty size)"'))
    dead.write(Buffer.from("late"))
    dead.resize({ cols: 33, rows: 11 })
    yield* next.write("own\r")
    yield* next.awaitExit
    expect((yield* next.screen).text).toBe("own\n[own] 24 80")
    yield* next.remove
  }
})

it("erases a whole character on backspace in cooked mode", function* () {
  const session = yield* Session.spawn(sh('stty -echo; echo ready; read line; printf %s "$line" | od -An -tx1'))
  yield* shows(session, "ready")
  yield* session.write("aé\x7fb\r")
  yield* session.awaitExit
  expect((yield* session.screen).text).toMatch(/\n\s*61\s+62$/)
})

it("refuses a missing program, a missing folder and a NUL before the spawn", function* () {
  const requests = [{ command: "no-such-program" }, { command: "sh", cwd: "/no/such" }, sh("echo a\0b")]
  const errors = yield* Effect.forEach(requests, (request) => Effect.flip(Session.spawn(request)))
  expect(errors.map(({ reason }) => reason)).toEqual(["not-found", "bad-folder", "bad-argument"])
})

it("reports a death by signal as one", function* () {
  expect(yield* (yield* Session.spawn(sh("kill -KILL $$"))).awaitExit).toEqual({ exitCode: 137, signal: "SIGKILL" })
})

test.runIf(process.platform === "linux")("leaks no master into sessions or other children", () =>
  runOn(layer, function* () {
    yield* Effect.replicateEffect(Session.spawn({ command: "cat" }), 3)
    const count = "ls -l /proc/$$/fd | grep -c ptmx"
    const session = yield* Session.spawn(sh(count))
    yield* session.awaitExit
    expect((yield* session.screen).text).toBe("0")
    expect(execSync("ls -l /proc/$$/fd", { encoding: "utf8" })).not.toMatch(/ptmx|pts|memfd/)
  }),
)

test.runIf(process.platform === "linux")("without the system calls, leaks no master into its own children", () => {
  vi.stubEnv("PTYARD_SYSTEM_CALLS", "0")
  onTestFinished(() => {
    vi.unstubAllEnvs()
  })
  return runOn(layer, function* () {
    yield* Session.spawn({ command: "cat" })
    expect((yield* runCommand(launch("ls -l /proc/$$/fd | grep -c ptmx"))).output).toBe("0\n")
  })
})

it("closes every descriptor with the scope", function* () {
  const round = Effect.scoped(Effect.replicateEffect(Session.spawn({ command: "cat" }), 5))
  yield* round
  const before = readdirSync("/dev/fd").length
  yield* Effect.replicateEffect(round, 5)
  expect(readdirSync("/dev/fd").length).toBeLessThanOrEqual(before)
})
