import { Session, Sessions } from "@ptyard/core"
import { Effect, Fiber, Stream } from "effect"
import { spawnSync } from "node:child_process"
import { chmodSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { eventually, layers, sh, shows, subscribe } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { isAlive, processesWith, tempFolder, uniqueSeconds } from "../../support/system.ts"

const finalScreen = (request) =>
  Effect.gen(function* () {
    const session = yield* Session.spawn({ size: { cols: 200, rows: 24 }, ...request })
    yield* session.awaitExit
    return (yield* session.screen).text
  })

describe.each(layers)("$name", ({ layer }) => {
  const onLayer = shareLayer(layer)
  const it = (name, body) => test(name, () => onLayer(body))

  it("describes a new session, and finds it by id or exact name", function* () {
    const sessions = yield* Sessions
    const info = yield* sessions.create({ command: "cat", name: "api", size: { cols: 100, rows: 30 } })
    expect(info).toMatchObject({ name: "api", title: "api", command: "cat", args: [], cwd: process.cwd() })
    expect(info).toMatchObject({ status: "running", exitCode: null, signal: null, cols: 100, rows: 30 })
    expect(info).toMatchObject({ state: null, restarts: 0, attention: null })
    expect(info.id).toMatch(/^pty_/)
    expect(isAlive(info.pid)).toBe(true)
    expect(yield* sessions.list()).toEqual([info])
    expect(yield* sessions.get({ id: "api" })).toEqual(info)
    expect(yield* Effect.flip(sessions.get({ id: "ap" }))).toMatchObject({ _tag: "SessionNotFound" })
    expect((yield* Effect.flip(sessions.get({ id: "apj" }))).message).toBe('no session "apj"; did you mean "api"?')
  })

  it("makes names unique, refuses a running one, and replaces an ended one", function* () {
    const sessions = yield* Sessions
    const made = yield* Effect.all(
      [1, 2, 3].map(() => sessions.create({ command: "/bin/cat" })),
      { concurrency: 3 },
    )
    expect(made.map(({ name }) => name).sort()).toEqual(["cat", "cat-2", "cat-3"])
    expect(yield* Effect.flip(sessions.create({ command: "cat", name: "cat" }))).toMatchObject({ _tag: "NameTaken" })
    expect(yield* Effect.flip(sessions.update({ id: "cat-2", name: "cat" }))).toMatchObject({ _tag: "NameTaken" })
    const old = yield* sessions.stop({ id: "cat" })
    const rivals = [1, 2].map(() => Effect.result(sessions.create({ command: "cat", name: "cat" })))
    expect((yield* Effect.all(rivals, { concurrency: 2 })).map(({ _tag }) => _tag).sort()).toEqual([
      "Failure",
      "Success",
    ])
    expect((yield* sessions.list()).map(({ id }) => id)).not.toContain(old.id)
  })

  it("starts a bare shell as a login shell, and leaves the rest alone", function* () {
    const folder = tempFolder()
    const argsOf = (command, args) => {
      writeFileSync(join(folder, command), "#!/bin/sh\n", { mode: 0o755 })
      return Effect.flatMap(Session.spawn({ command: join(folder, command), args }), (session) => session.info)
    }
    expect((yield* argsOf("zsh")).args).toEqual(["-l"])
    expect((yield* argsOf("ssh")).args).toEqual([])
    expect((yield* argsOf("deploy.sh")).args).toEqual([])
    expect((yield* argsOf("bash", ["-c", "true"])).args).toEqual(["-c", "true"])
    const preferred = yield* Session.spawn({ env: { SHELL: join(folder, "zsh") } })
    expect(yield* preferred.info).toMatchObject({ command: join(folder, "zsh"), args: ["-l"] })
  })

  it("lays TERM over the caller's environment, and env over both", function* () {
    const baseEnv = { PATH: process.env.PATH, A: "base", B: "base", TERM: "dumb" }
    expect(yield* finalScreen(sh("echo $A $B $TERM", { baseEnv, env: { B: "given" } }))).toBe(
      "base given xterm-256color",
    )
    expect(yield* finalScreen(sh("echo $TERM $HOME", { env: { TERM: "vt100" } }))).toBe(`vt100 ${process.env.HOME}`)
  })

  it("says why a program cannot start, and makes no session", function* () {
    const sessions = yield* Sessions
    const folder = tempFolder()
    writeFileSync(join(folder, "plain"), "")
    writeFileSync(join(folder, "crlf"), "#!/bin/sh\r\necho\r\n")
    chmodSync(join(folder, "crlf"), 0o755)
    for (const [request, reason, why] of [
      [{ command: "no-such-program" }, "not-found", "not found in PATH"],
      [{ command: "./plain", cwd: folder }, "not-executable", "not an executable file"],
      [{ command: folder }, "not-executable", "not an executable file"],
      [{ command: "./crlf", cwd: folder }, "not-executable", "CRLF"],
      [{ command: "cat", cwd: join(folder, "gone") }, "bad-folder", "does not exist"],
      [{ command: "echo", args: ["a\0b"] }, "bad-argument", "NUL"],
      [{ command: "echo", args: ["x".repeat(200_000)] }, "bad-argument", "too long"],
    ]) {
      const error = yield* Effect.flip(sessions.create(request))
      expect(error).toMatchObject({ _tag: "CannotSpawn", reason, message: expect.stringContaining(why) })
    }
    for (const request of [
      { size: { cols: 0, rows: 0 } },
      { size: { cols: 99999, rows: 99999 } },
      { name: "a\x1b[2J" },
    ]) {
      expect(yield* Effect.flip(sessions.create(request))).toMatchObject({ _tag: "InvalidRequest" })
    }
    expect(yield* sessions.list()).toEqual([])
  })

  it("publishes created, updated, exited and deleted in order", function* () {
    const sessions = yield* Sessions
    const events = yield* subscribe(sessions)
    const { id } = yield* sessions.create({ command: "cat" })
    yield* sessions.update({ id, title: "Cat" })
    yield* sessions.remove({ id })
    yield* eventually(Effect.succeed(events), (all) => all.at(-1)?.type === "pty.deleted")
    expect(events).toMatchObject([
      { type: "pty.created", properties: { info: { id, status: "running" } } },
      { type: "pty.updated", properties: { info: { title: "Cat" } } },
      { type: "pty.updated", properties: { info: { status: "exited", endedBy: "stop" } } },
      { type: "pty.exited", properties: { id, exitCode: 143 } },
      { type: "pty.deleted", properties: { id } },
    ])
  })

  it("resizes the program's terminal and the screen", function* () {
    const session = yield* Session.spawn(sh("read x; stty size"))
    expect(yield* session.update({ size: { cols: 120, rows: 40 } })).toMatchObject({ cols: 120, rows: 40 })
    yield* session.keys("Enter")
    expect(yield* shows(session, "40 120")).toMatchObject({ cols: 120, rows: 40 })
  })

  it("gives a typist's size to the program before the keys", function* () {
    const sessions = yield* Sessions
    const session = yield* Session.spawn(sh("echo up; read x; stty size; exec cat"))
    yield* shows(session, "up")
    yield* Effect.all(
      [
        sessions.write({ id: session.id, data: "\r", size: { cols: 120, rows: 30 } }),
        // A busy process must not let the program get ahead of the resize.
        Effect.sync(() => spawnSync("sleep", ["0.1"])),
      ],
      { concurrency: 2 },
    )
    expect((yield* session.waitFor({ regex: /^\d+ \d+$/, screen: true })).text).toBe("30 120")
  })

  it("keeps an ended session readable, and refuses input to it", function* () {
    const session = yield* Session.spawn(sh("echo last words; exit 7"))
    expect(yield* session.awaitExit).toEqual({ exitCode: 7, signal: null })
    expect((yield* session.screen).text).toBe("last words")
    const refused = [session.write("x"), session.send("x"), session.keys("Up"), session.signal("SIGINT")]
    for (const request of [...refused, session.resize({ cols: 9, rows: 9 })]) {
      expect(yield* Effect.flip(request)).toMatchObject({ _tag: "SessionExited" })
    }
    expect(yield* session.stop()).toMatchObject({ exitCode: 7, endedBy: "program" })
  })

  it("delivers a signal, and reports a death by one", function* () {
    const session = yield* Session.spawn(sh("trap 'kill -KILL $$' USR1; echo up; while :; do sleep 0.1; done"))
    yield* shows(session, "up")
    expect(yield* Effect.flip(session.signal("SIGNOPE"))).toMatchObject({ _tag: "InvalidRequest" })
    yield* session.signal("SIGUSR1")
    expect(yield* session.awaitExit).toEqual({ exitCode: 137, signal: "SIGKILL" })
  })

  test.runIf(process.platform === "linux")("gives a reload signal only to a program that handles it, if one does", () =>
    onLayer(function* () {
      const server = `let n = 0; process.on("SIGHUP", () => console.log("reload", ++n)); process.stdin.resume(); console.log("up")`
      const env = { NODE: process.execPath, SERVER: server }
      const session = yield* Session.spawn(sh('"$NODE" -e "$SERVER" | cat', { env }))
      yield* shows(session, "up")
      for (const count of [1, 2]) {
        yield* session.signal("SIGHUP")
        yield* shows(session, `reload ${count}`)
      }
      expect((yield* session.info).status).toBe("running")

      const loop = yield* Session.spawn(sh("echo up; while :; do sleep 600; done"))
      yield* shows(loop, "up")
      yield* loop.signal("SIGHUP")
      expect((yield* loop.awaitExit).signal).toBe("SIGHUP")
    }),
  )

  it("restarts as the same session, under a mark, with its viewers still attached", function* () {
    const session = yield* Session.spawn(sh("echo $WORD; cat", { env: { WORD: "kept" }, size: { cols: 90, rows: 20 } }))
    const viewer = yield* Effect.forkChild(Stream.runCollect(session.attach()))
    const before = yield* eventually(session.info, (info) => info.viewers === 1)
    yield* shows(session, "kept")
    const after = yield* session.restart()
    expect(after).toMatchObject({ id: before.id, name: before.name, cols: 90, status: "running", run: 2, restarts: 1 })
    expect(isAlive(before.pid)).toBe(false)
    yield* eventually(session.screen, ({ text }) => /^kept\n.*restarted.*\nkept$/.test(text))
    yield* session.stop()
    const messages = yield* Fiber.join(viewer)
    expect(messages.filter(({ _tag }) => _tag === "Exit")).toHaveLength(2)
    expect(Buffer.concat(messages.flatMap(({ data }) => data ?? [])).toString()).toMatch(/kept.*restarted.*kept/s)
  })

  it("stops plain, deaf and setsid children, and the jobs of a shell", function* () {
    const time = uniqueSeconds()
    const detach = `perl -MPOSIX -e 'fork and exit; setsid; exec "sleep", $ENV{T}'`
    const script = `set -m; sleep $T & (trap "" TERM INT HUP; exec sleep $T) & ${detach}; wait`
    const session = yield* Session.spawn({ command: "bash", args: ["-c", script], env: { T: time } })
    yield* eventually(
      Effect.sync(() => processesWith(`sleep ${time}`)),
      (pids) => pids.length === 3,
    )
    expect(yield* session.stop({ grace: 100 })).toMatchObject({ status: "exited", survivors: [] })
    expect(processesWith(time)).toEqual([])
  })

  it("kills what ignores the first signal, and a kill cuts the grace short", function* () {
    const deaf = sh('trap "" TERM HUP; echo up; while :; do sleep 1; done')
    const [patient, hurried] = [yield* Session.spawn(deaf), yield* Session.spawn(deaf)]
    yield* Effect.all([shows(patient, "up"), shows(hurried, "up")])
    const began = Date.now()
    expect(yield* patient.stop({ grace: 300 })).toMatchObject({ signal: "SIGKILL" })
    expect(Date.now() - began).toBeGreaterThanOrEqual(299)
    const slow = yield* Effect.forkChild(hurried.stop({ grace: "1 hour" }), { startImmediately: true })
    yield* hurried.stop({ signal: "SIGKILL" })
    expect(yield* Fiber.join(slow)).toMatchObject({ signal: "SIGKILL" })
  })

  // It says "bye" only if no hang-up ends it during its clean-up.
  const worker = `process.on("SIGTERM", () => setTimeout(() => (console.log("bye"), process.exit()), 300))
    console.log("ready"); setInterval(() => {}, 1000)`
  const run = '"$NODE" -e "$WORKER"'
  test.runIf(process.platform === "linux").for([
    ["a shell that would go on afterwards", sh(`${run}; echo went on`)],
    ["shells within shells", sh(`sh -c '${run}; true'; true`)],
    ["a shell that passes the signal on", sh(`trap 'wait $!; exit' TERM; ${run} & wait`)],
    ["a pipeline", sh(`${run} | cat | tee /dev/null`)],
    ["a pipeline that feeds it", sh(`sleep 600 | ${run}`)],
    ["a script that copies its output", { command: "bash", args: ["-c", `exec > >(tee /dev/null); ${run}; true`] }],
    ["npm", { command: "npm", args: ["exec", "--no-update-notifier", "-c", `${run}; true`] }],
    ["an interactive shell", { command: "bash", args: ["--norc"] }, `${run}\r`],
  ])("gives its grace to a program in %s", ([, program, typed = ""]) =>
    onLayer(function* () {
      const env = { NODE: process.execPath, WORKER: worker }
      const session = yield* Session.spawn({ ...program, cwd: tempFolder(), env })
      yield* session.write(typed)
      yield* shows(session, "ready")
      yield* session.stop({ grace: "1 hour" })
      const { text } = yield* session.screen
      expect(text).toContain("bye")
      expect(text).not.toContain("went on")
    }),
  )

  it("lets an interactive shell save its history, though a job outlasts the grace", function* () {
    const history = join(tempFolder(), "history")
    const shell = yield* Session.spawn({ command: "bash", args: ["--norc"], env: { HISTFILE: history } })
    yield* shell.write(`sh -c 'trap "" TERM HUP; echo $((6 * 7)); exec sleep 600'\r`)
    yield* shows(shell, "42")
    expect(yield* shell.stop({ grace: 50 })).toMatchObject({ exitCode: 129 })
    expect(readFileSync(history, "utf8")).toContain("sleep 600")
  })

  it("hangs up an interactive shell rather than wait out the grace", function* () {
    const shell = yield* Session.spawn({ command: "bash", args: ["--norc"], env: { PS1: "prompt>" } })
    yield* shows(shell, "prompt>")
    expect(yield* shell.stop({ grace: "1 hour" })).toMatchObject({ exitCode: 129 })
  })

  it("reports an exit though a grandchild holds the terminal, and sweeps that on removal", function* () {
    const time = uniqueSeconds()
    const session = yield* Session.spawn(sh('trap "" HUP; sleep $T & echo done', { env: { T: time } }))
    expect((yield* session.awaitExit).exitCode).toBe(0)
    yield* eventually(
      Effect.sync(() => processesWith(`sleep ${time}`)),
      (pids) => pids.length === 1,
    )
    yield* session.remove
    expect(processesWith(time)).toEqual([])
  })

  it("lets a kill cut short the grace of what an ended program left behind", function* () {
    const time = uniqueSeconds()
    const session = yield* Session.spawn(sh('trap "" HUP TERM; sleep $T & echo done', { env: { T: time } }))
    yield* session.awaitExit
    const slow = yield* Effect.forkChild(session.stop({ grace: "1 hour" }), { startImmediately: true })
    yield* session.stop({ signal: "SIGKILL" })
    expect(processesWith(time)).toEqual([])
    expect(yield* Fiber.join(slow)).toMatchObject({ exitCode: 0, survivors: [] })
  })

  it("leaves nothing when a fiber is interrupted at any point of a spawn", function* () {
    const sessions = yield* Sessions
    const time = uniqueSeconds()
    const use = Effect.scoped(Effect.andThen(Session.spawn({ command: "sleep", args: [time] }), Effect.never))
    for (let turns = 0; turns < 30; turns++) {
      const fiber = yield* Effect.forkChild(use, { startImmediately: turns % 2 === 0 })
      yield* turns < 20 ? Effect.replicateEffect(Effect.yieldNow, turns) : Effect.sleep(turns - 20)
      yield* Fiber.interrupt(fiber)
    }
    expect(yield* sessions.list()).toEqual([])
    expect(processesWith(time)).toEqual([])
  })

  it("measures the memory of a whole tree", function* () {
    const hog = `"${process.execPath}" -e 'b = Buffer.alloc(2e8, 1); console.log("full"); setInterval(() => {}, 1e3)'; :`
    const session = yield* Session.spawn(sh(hog))
    yield* shows(session, "full")
    const [usage] = yield* (yield* Sessions).usage()
    expect(usage.id).toBe(session.id)
    expect(usage.memoryBytes).toBeGreaterThan(2e8)
  })
})
