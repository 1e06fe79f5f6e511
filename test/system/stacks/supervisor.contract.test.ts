import { ProcessSupervisor, Sessions } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { Effect, Fiber, Layer, Schedule, Stream } from "effect"
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { eventually, remoteLayer, runOn, sh } from "../../support/layers.ts"
import { processesWith, tempFolder, uniqueSeconds } from "../../support/system.ts"

const layer = ProcessSupervisor.layer.pipe(Layer.provide(LocalSessions.layer))
const quick = { policy: "on-failure", backoff: 10 }
const server = (name, more = {}) => sh("echo up; sleep 600", { name, ready: { log: "up" }, ...more })

/** Runs `body` with a supervisor and a folder for the stack "s". */
const supervised = (body, on = layer) => {
  const folder = tempFolder()
  return runOn(on, function* () {
    const [supervisor, sessions] = [yield* ProcessSupervisor, yield* Sessions]
    const path = (name) => join(folder, name)
    yield* body({
      supervisor,
      sessions,
      folder,
      path,
      lines: (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8").split("\n").slice(0, -1) : []),
      up: (processes, more) => supervisor.up({ stack: { name: "s", folder, processes }, ...more }),
      ready: supervisor.awaitReady({ stack: "s" }),
      reaches: (id, state, run) =>
        eventually(sessions.get({ id }), (info) => info.state === state && (run ?? info.run) === info.run),
    })
  })
}

/** A loopback HTTP server whose status the test sets; with 0, it never answers. */
const serve = async (host) => {
  const mock = { status: 200, requests: 0 }
  const http = createServer((_, response) => {
    mock.requests++
    if (mock.status) response.writeHead(mock.status).end()
  })
  onTestFinished(() => {
    http.close().closeAllConnections()
  })
  await new Promise((resolve, reject) => http.on("error", reject).listen(0, host, resolve))
  return Object.assign(mock, { port: http.address().port })
}

describe("restarting", () => {
  it("keeps a crash's output above the restart mark, and fails past the limit", () =>
    supervised(function* ({ up, sessions, reaches, lines, supervisor }) {
      yield* up([sh("echo x >> n; echo FATAL; exit 1", { name: "a", restart: { ...quick, max: 3 } })])
      expect(yield* reaches("a", "failed")).toMatchObject({
        restarts: 3,
        exitCode: 1,
        attention: { reason: "crash-loop" },
      })
      expect(lines("n")).toHaveLength(4)
      expect((yield* sessions.screen({ id: "a" })).text).toMatch(/FATAL\n.*restarted.*\nFATAL/)
      expect(yield* supervisor.awaitEnd({ stack: "s" })).toMatchObject({ exitCode: 1, process: "a" })
    }))

  it("keeps a viewer attached through a restart, and shows no final state on the way", () =>
    supervised(function* ({ up, sessions, reaches, path }) {
      yield* up([sh("[ -e n ] || { touch n; read x; exit 1; }; echo SECOND", { name: "a", restart: quick })])
      yield* eventually(
        Effect.sync(() => existsSync(path("n"))),
        Boolean,
      )
      const viewer = yield* Effect.forkChild(Stream.runCollect(sessions.attach({ id: "a" })))
      yield* eventually(sessions.get({ id: "a" }), (info) => info.viewers === 1)
      yield* sessions.keys({ id: "a", keys: ["Enter"] })
      yield* reaches("a", "completed")
      expect((yield* Fiber.join(viewer)).flatMap((message) => message.exitCode ?? [])).toEqual([1, 0])
    }))

  it("makes no session for a missing program outside a stack, and a failed one inside", () =>
    supervised(function* ({ supervisor, sessions, up }) {
      expect(yield* Effect.flip(supervisor.start({ command: "no-such-program", restart: "always" }))).toMatchObject({
        _tag: "CannotSpawn",
      })
      expect(yield* sessions.list()).toEqual([])
      yield* up([{ name: "a", command: "no-such-program" }])
      expect(yield* supervisor.awaitEnd({ stack: "s" })).toMatchObject({
        exitCode: 127,
        message: expect.stringContaining("no-such-program"),
      })
      expect((yield* Effect.flip(sessions.restart({ id: "a" })))._tag).toBe("CannotSpawn")
    }))

  it("sweeps a crashed run's children before the next run, and the last run's on a stop", () =>
    supervised(function* ({ up, sessions, reaches }) {
      const time = uniqueSeconds()
      const detached = `node -e 'require("child_process").spawn("sleep",[process.env.T],{detached:true,stdio:"ignore"}).unref()'`
      const script = `sleep $T & (trap "" TERM INT HUP; exec sleep $T) & ${detached}; echo up; read x; exit 1`
      yield* up([
        sh(script, { name: "a", env: { T: time }, ready: { log: "up" }, restart: quick, stop: { grace: 100 } }),
      ])
      const children = eventually(
        Effect.sync(() => processesWith(time)),
        (pids) => pids.length >= 3,
      )
      const first = yield* children
      yield* sessions.keys({ id: "a", keys: ["Enter"] })
      yield* reaches("a", "ready", 2)
      expect((yield* children).filter((pid) => first.includes(pid))).toEqual([])
      expect(yield* sessions.stop({ id: "a" })).toMatchObject({ state: "stopped", status: "exited" })
      expect(processesWith(time)).toEqual([])
    }))

  it("restarts once for a burst of changes to watched files, and not for others", () =>
    supervised(function* ({ up, sessions, reaches, path }) {
      mkdirSync(path("src/node_modules"), { recursive: true })
      yield* up([
        sh("sleep 600", { name: "a", watch: ["src/**/*.js", "!src/gen"] }),
        sh("sleep 600", { name: "b", watch: ["src"] }),
      ])
      yield* Effect.all([reaches("a", "ready"), reaches("b", "ready")])
      mkdirSync(path("src/gen"))
      for (const name of ["notes.txt", "node_modules/x.js", "gen/y.js"]) writeFileSync(path(`src/${name}`), "")
      yield* reaches("b", "ready", 2)
      expect((yield* sessions.get({ id: "a" })).run).toBe(1)
      for (const n of [1, 2, 3]) writeFileSync(path(`src/${n}.js`), "")
      expect((yield* reaches("a", "ready", 2)).why).toMatch(/restarted after src\/\d\.js changed/)
    }))
})

it("does not take the stack's log files, or their rotated copies, for a change", () =>
  supervised(function* ({ up, sessions, reaches, path, lines }) {
    mkdirSync(path("ticks"))
    const watcher = server("a", { watch: [".", "!ticks"], logFile: "logs/a.log" })
    yield* up([watcher])
    yield* up([watcher, server("b", { logFile: "b.log" }), server("clock", { watch: ["ticks"] })])
    yield* Effect.all([reaches("a", "ready"), reaches("clock", "ready")])
    yield* eventually(
      Effect.sync(() => lines("b.log")),
      (all) => all.length > 0,
    )
    writeFileSync(path("b.log.1"), "")
    // Two restarts of "clock", one after the other, take longer than the one restart of "a" that must not come.
    for (const run of [2, 3]) {
      writeFileSync(path(`ticks/${run}`), "")
      yield* reaches("clock", "ready", run)
    }
    expect((yield* sessions.get({ id: "a" })).run).toBe(1)
    writeFileSync(path("b.log.js"), "")
    expect((yield* reaches("a", "ready", 2)).why).toContain("b.log.js changed")
  }))

it("goes on watching a folder that a build deletes and makes again", () =>
  supervised(function* ({ up, sessions, path }) {
    const restartedBy = (file) =>
      eventually(sessions.get({ id: "a" }), ({ state, why }) => state === "ready" && why.includes(file))
    yield* up([sh("sleep 600", { name: "a", watch: ["build/out"] })])
    yield* restartedBy("")
    for (const file of ["build/out/one", "build/out/two"]) {
      mkdirSync(path("build/out"), { recursive: true })
      writeFileSync(path(file), "")
      yield* restartedBy(file)
      const { run } = yield* sessions.get({ id: "a" })
      rmSync(path("build"), { recursive: true })
      yield* eventually(sessions.get({ id: "a" }), (info) => info.run > run)
    }
  }))

describe("probes", () => {
  it("matches a log pattern that was split and coloured, and one on a program's last line", () =>
    supervised(function* ({ up, ready, lines, reaches, sessions, path }) {
      yield* up([
        sh(
          "printf rea; until [ -e go ]; do sleep .02; done; echo a >> n; printf 'dy on \\033[1m3000\\033[0m'; sleep 600",
          {
            name: "a",
            ready: { log: "ready on \\d+" },
          },
        ),
        sh("echo b >> n; echo done", { name: "b", ready: { log: "done" }, dependsOn: { a: "ready" } }),
        sh("echo c >> n", { name: "c", dependsOn: { b: "ready" } }),
      ])
      yield* eventually(sessions.screen({ id: "a" }), ({ text }) => text === "rea")
      writeFileSync(path("go"), "")
      yield* ready
      yield* reaches("c", "completed")
      expect(lines("n")).toEqual(["a", "b", "c"])
    }))

  it("does not take an earlier run's output for readiness", () =>
    supervised(function* ({ up, ready }) {
      yield* Effect.andThen(up([server("a")]), ready)
      yield* up([sh("sleep 600", { name: "a", ready: { log: "up", timeout: 300 } })])
      expect((yield* Effect.flip(ready)).message).toContain(
        "was not ready within 300ms, waiting until its output matches `up`",
      )
    }))

  it.for(["127.0.0.1", "::1"])("finds a port and a URL on %s", async (host, { skip }) => {
    const mock = await serve(host).catch(() => skip(`this machine has no ${host}`))
    mock.status = 503
    await supervised(function* ({ up, ready, reaches, sessions }) {
      yield* up([
        server("port", { ready: { port: mock.port, owner: "any" } }),
        server("url", { ready: { http: `http://localhost:${mock.port}/up`, owner: "any" } }),
      ])
      yield* reaches("port", "ready")
      yield* eventually(
        sessions.get({ id: "url" }),
        ({ state, why }) => state === "starting" && why.includes("status 503"),
      )
      mock.status = 200
      yield* ready
    })
  })

  it("runs a command in the process's folder and environment, and leaves none running", () =>
    supervised(function* ({ up, ready, sessions, path, supervisor }) {
      const time = uniqueSeconds()
      yield* up([server("a", { env: { FILE: "flag" }, ready: { exec: ["sh", "-c", 'cat "$FILE"'] } })])
      yield* eventually(sessions.get({ id: "a" }), ({ why }) => why.includes("exit code 1, cat: flag"))
      writeFileSync(path("flag"), "")
      yield* ready
      yield* up([server("a", { ready: { exec: ["sleep", time], checkTimeout: "1 hour" } })])
      yield* eventually(
        Effect.sync(() => processesWith(time)),
        (pids) => pids.length > 0,
      )
      expect(yield* Effect.flip(supervisor.awaitReady({ stack: "s", timeout: 10 }))).toMatchObject({
        reason: "timeout",
        process: "a",
      })
      yield* supervisor.down({ stack: "s" })
      expect(processesWith(time)).toEqual([])
    }))

  it("restarts a process that stops answering its health check", async () => {
    const mock = await serve("127.0.0.1")
    await supervised(function* ({ up, ready, sessions }) {
      const health = { http: `http://127.0.0.1:${mock.port}/`, interval: 20, timeout: 1000, failures: 2 }
      yield* up([server("a", { health })])
      yield* ready
      yield* eventually(
        Effect.sync(() => mock.requests),
        (count) => count > 3,
      )
      mock.status = 0
      const { why } = yield* eventually(sessions.get({ id: "a" }), ({ run, state }) => run > 1 && state === "ready")
      expect(why).toContain("restarted after it failed 2 health checks in a row (no answer within 1s)")
    })
  })
})

describe("stopping", () => {
  const trapping = (name, more) =>
    sh(`for s in INT TERM; do trap "echo ${name} $s >> n; exit" $s; done; echo up; while :; do sleep .05; done`, {
      name,
      ready: { log: "up" },
      restart: "always",
      ...more,
    })

  it("uses each process's own way, dependents first", () =>
    supervised(function* ({ up, ready, supervisor, lines }) {
      yield* up([
        trapping("db"),
        trapping("api", { dependsOn: { db: "ready" }, stop: { signal: "SIGINT" } }),
        trapping("web", {
          dependsOn: { api: "ready" },
          stop: { keys: ["C-c"], command: ["sh", "-c", "sleep .2; echo command >> n"] },
        }),
      ])
      yield* ready
      expect((yield* supervisor.down({ stack: "s" })).map(({ state }) => state)).toEqual([
        "stopped",
        "stopped",
        "stopped",
      ])
      expect(lines("n")).toEqual(["command", "web INT", "api INT", "db TERM"])
    }))

  it("says that a stop command failed, and stops the process all the same", () =>
    supervised(function* ({ up, ready, supervisor }) {
      yield* Effect.andThen(up([server("a", { stop: { command: ["sh", "-c", "echo oops >&2; exit 3"] } })]), ready)
      expect(yield* supervisor.down({ stack: "s" })).toMatchObject([
        { status: "exited", why: "it was taken down; its last stop command failed (exit code 3, oops)" },
      ])
    }))

  it("takes a stack down in order when the layer closes", async () => {
    let read
    await supervised(function* ({ up, ready, lines }) {
      read = lines
      yield* up([trapping("db"), trapping("api", { dependsOn: { db: "ready" }, stop: { command: ["sleep", ".2"] } })])
      yield* ready
    })
    expect(read("n")).toEqual(["api TERM", "db TERM"])
  })

  it("lets a kill cut a long grace period short", () =>
    supervised(function* ({ up, ready, sessions }) {
      yield* up([
        sh('trap "" TERM HUP; echo up; while :; do sleep 1; done', {
          name: "a",
          ready: { log: "up" },
          stop: { grace: "1 hour" },
        }),
      ])
      yield* ready
      const polite = yield* Effect.forkChild(sessions.stop({ id: "a" }))
      yield* eventually(sessions.get({ id: "a" }), ({ why }) => why === "it is being stopped")
      expect(yield* sessions.stop({ id: "a", signal: "SIGKILL" })).toMatchObject({
        signal: "SIGKILL",
        state: "stopped",
      })
      yield* Fiber.join(polite)
    }))

  it("leaves a process stopped that was stopped past the supervisor", () =>
    runOn(LocalSessions.layer, function* () {
      const plain = yield* Sessions
      const { id } = yield* (yield* ProcessSupervisor.pipe(
        Effect.provide(yield* Layer.build(ProcessSupervisor.layer)),
      )).start(sh("sleep 600", { restart: "always" }))
      yield* plain.stop({ id })
      expect(
        yield* eventually(plain.get({ id }), ({ state }) => state !== "starting" && state !== "ready"),
      ).toMatchObject({ state: "stopped", run: 1 })
    }))
})

describe("up again", () => {
  const changes = (result) => Object.fromEntries(result.processes.map(({ name, change }) => [name, change]))

  it("restarts only what changed, and removes what left", () =>
    supervised(function* ({ up, ready, sessions, lines, reaches }) {
      const job = sh("echo job >> n", { name: "job" })
      yield* up([server("same"), server("edited"), server("gone"), job])
      yield* Effect.andThen(ready, reaches("job", "completed"))
      const result = yield* up([
        server("same"),
        server("edited", { size: { cols: 50, rows: 9 } }),
        server("new"),
        job,
        server("off", { autostart: false }),
      ])
      expect(changes(result)).toEqual({
        same: "unchanged",
        edited: "restarted",
        gone: "removed",
        new: "started",
        job: "unchanged",
        off: "idle",
      })
      yield* ready
      const list = yield* eventually(sessions.list(), (all) => all.length === 5)
      expect(list.map(({ name, run, cols }) => `${name} ${run} ${cols}`)).toEqual([
        "same 1 80",
        "edited 2 50",
        "job 1 80",
        "new 1 80",
        "off 0 80",
      ])
      expect(lines("n")).toEqual(["job"])
    }))

  it("changes nothing when the stack is invalid", () =>
    supervised(function* ({ up, ready, sessions }) {
      yield* Effect.andThen(up([server("a")]), ready)
      const before = yield* sessions.list()
      expect((yield* Effect.flip(up([server("b", { dependsOn: { b: "ready" } })]))).message).toContain("cycle: b -> b")
      expect((yield* Effect.flip(up([server("api")], { names: ["apj"] }))).message).toContain('did you mean "api"?')
      expect(yield* sessions.list()).toEqual(before)
    }))

  it("gives a removed process a new session, and starts afresh after a down", () =>
    supervised(function* ({ up, ready, sessions, supervisor }) {
      const stack = [server("a"), server("b", { dependsOn: { a: "ready" } })]
      yield* Effect.andThen(up(stack), ready)
      yield* sessions.remove({ id: "a" })
      expect(changes(yield* up(stack))).toEqual({ a: "started", b: "unchanged" })
      yield* Effect.andThen(ready, supervisor.down({ stack: "s" }))
      yield* Effect.andThen(up(stack), ready)
      expect((yield* sessions.list()).map(({ name, run, restarts }) => [name, run, restarts])).toEqual([
        ["b", 2, 0],
        ["a", 2, 0],
      ])
    }))

  it("keeps a stack's name from another folder while it is up", () =>
    supervised(function* ({ up, ready, supervisor, sessions, folder }) {
      const other = { name: "s", folder: tempFolder(), processes: [server("a")] }
      yield* Effect.andThen(up([server("a")]), ready)
      expect(yield* Effect.flip(supervisor.up({ stack: other }))).toMatchObject({
        _tag: "StackConflict",
        message: expect.stringContaining(folder),
      })
      expect((yield* Effect.flip(supervisor.down({ stack: "s", folder: other.folder })))._tag).toBe("StackConflict")
      expect((yield* Effect.flip(supervisor.down({ stack: "renamed", folder }))).message).toContain('but "s" is')
      yield* supervisor.down({ stack: "s", folder })
      yield* Effect.andThen(supervisor.up({ stack: other }), ready)
      expect(yield* sessions.list()).toMatchObject([{ cwd: other.folder, run: 1 }])
    }))

  it("makes one instance of ten ups at once", () =>
    supervised(function* ({ up, ready, sessions }) {
      yield* Effect.all(
        Array.from({ length: 10 }, () => up([server("a")])),
        { concurrency: "unbounded" },
      )
      yield* ready
      expect(yield* sessions.list()).toMatchObject([{ run: 1 }])
    }))
})

describe("in a daemon", () => {
  it("runs a stack in the caller's folder, with limits that are infinite", () =>
    runOn(remoteLayer, function* () {
      const supervisor = yield* ProcessSupervisor
      const endless = {
        ready: { log: "up", timeout: Infinity },
        restart: { policy: "always", max: Infinity, within: Infinity },
      }
      yield* supervisor.up({ stack: { name: "s", processes: [server("a", endless)] } })
      yield* supervisor.awaitReady({ stack: "s" })
      expect(yield* supervisor.down({ folder: process.cwd() })).toMatchObject([
        { cwd: process.cwd(), state: "stopped" },
      ])
      expect((yield* Effect.flip(supervisor.awaitEnd({ stack: "t" })))._tag).toBe("StackNotFound")
    }))

  it("refuses a Schedule, and says why", () =>
    runOn(remoteLayer, function* () {
      const supervisor = yield* ProcessSupervisor
      const restart = { policy: "always", schedule: Schedule.forever }
      const stack = { name: "s", processes: [server("a", { restart })] }
      for (const call of [supervisor.up({ stack }), supervisor.start({ restart })]) {
        expect(yield* Effect.flip(call)).toMatchObject({
          _tag: "InvalidRequest",
          message: expect.stringContaining("cannot be sent to a daemon"),
        })
      }
    }))
})
