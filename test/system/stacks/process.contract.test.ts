import { Process, ProcessSupervisor, Sessions } from "@ptyard/core"
import { LocalSessions } from "@ptyard/core/local"
import { startProcess } from "@ptyard/core/promise"
import { Context, Deferred, Effect, Fiber, Layer, Schedule } from "effect"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { eventually, remoteLayer, sh } from "../../support/layers.ts"
import { shareLayer } from "../../support/shared-layer.ts"
import { isAlive, processesWith, tempFolder, uniqueSeconds } from "../../support/system.ts"

const listen = `require("http").createServer((_, r) => r.end(process.argv[1])).listen(process.argv[1], "127.0.0.1")`
const server = { command: process.execPath, args: ["-e", listen, "$PORT"], port: "auto" }
const fetchText = async (port) => (await fetch(`http://127.0.0.1:${port}`)).text()
const get = ({ port }) => Effect.promise(() => fetchText(port))
const listed = Sessions.use((sessions) => sessions.list())

describe.each([
  { name: "local", layer: Layer.provide(ProcessSupervisor.layer, LocalSessions.layer) },
  { name: "remote", layer: remoteLayer },
])("Process on the $name layer", ({ layer }) => {
  const run = shareLayer(layer)

  it("gives each of two with one command its own port, and ends both with their scope", () =>
    run(function* () {
      const pids = yield* Effect.gen(function* () {
        const both = yield* Effect.forEach([server, { ...server, ready: get }], Process.start, { concurrency: 2 })
        expect(both[0].port).not.toBe(both[1].port)
        for (const each of both) expect(yield* get(each)).toBe(`${each.port}`)
        return (yield* listed).map(({ pid }) => pid)
      }).pipe(Effect.scoped)
      expect(pids.map(isAlive)).toEqual([false, false])
      expect(yield* listed).toEqual([])
    }))

  it("gives the groups of a RegExp, with its flags, anew for each run", () =>
    run(function* () {
      const handle = yield* Process.start(sh("echo PID $$; sleep 600", { ready: /pid (?<pid>\d+)\n/i }))
      expect(handle.groups).toEqual([`${(yield* handle.session.info).pid}`])
      const { pid } = yield* handle.session.restart()
      yield* handle.session.waitFor({ ready: true })
      expect(handle.named).toEqual({ pid: `${pid}` })
      expect(() => handle.port).toThrow("sh has no port")
    }))

  it("asks an Effect probe, with its services, for each run", () =>
    run(function* () {
      const Gate = Context.Service("Gate")
      const gate = { isOpen: true }
      const ready = () => Gate.use(({ isOpen }) => (isOpen ? Effect.void : Effect.fail(new Error("shut"))))
      const { session } = yield* Effect.provideService(Process.start(sh("sleep 600", { ready })), Gate, gate)
      gate.isOpen = false
      yield* session.restart()
      const info = yield* eventually(session.info, ({ why }) => why.includes("last check: shut"))
      expect(info).toMatchObject({ state: "starting", run: 2 })
      gate.isOpen = true
      yield* session.waitFor({ ready: true })
    }))

  it("interrupts a check that hangs, and makes it again", () =>
    run(function* () {
      let interruptions = 0
      const hang = Effect.onInterrupt(Effect.never, () => Effect.sync(() => interruptions++))
      const check = () => (interruptions === 0 ? hang : Effect.void)
      yield* Process.start(sh("sleep 600", { ready: { check, checkTimeout: 500 } }))
      expect(interruptions).toBe(1)
    }))

  it("takes a probe of a ProcessSpec, with $PORT in it", () =>
    run(function* () {
      const { port, session } = yield* Process.start({ ...server, ready: { http: "http://127.0.0.1:$PORT/" } })
      expect((yield* session.info).why).toContain(`http://127.0.0.1:${port}/ answers`)
    }))

  it("does not take another program on its port for ready", () =>
    run(function* () {
      const { port } = yield* Process.start(server)
      const error = yield* Effect.flip(Process.start(sh("sleep 600", { port, ready: { check: get, timeout: 500 } })))
      expect(error).toMatchObject({ _tag: "ProcessNotReady", reason: "failed" })
    }))

  it("restarts for as long as a Schedule goes on, then fails with the cause and the output", () =>
    run(function* () {
      const spec = sh("echo no config; exit 3", { ready: /never/, restart: Schedule.recurs(6) })
      const error = yield* Effect.flip(Process.start(spec))
      expect(error).toMatchObject({ _tag: "ProcessNotReady", exitCode: 3, output: "no config\n".repeat(7).trim() })
      expect(error.message).toMatch(
        /exited with code 3, and its restart schedule is over\nIts last output:\n {2}no config/,
      )
      expect(yield* listed).toEqual([])
    }))

  it("fails when its time is up, or its command is missing", () =>
    run(function* () {
      const slow = sh("sleep 600", { ready: () => Effect.succeed(false), timeout: 300 })
      expect(yield* Effect.flip(Process.start(slow))).toMatchObject({ _tag: "ProcessNotReady", reason: "timeout" })
      expect((yield* Effect.flip(Process.start({ command: "no-such-program" }))).message).toContain(
        "could not be started",
      )
      expect(yield* listed).toEqual([])
    }))

  it("leaves nothing when it is interrupted, however early", () =>
    run(function* () {
      const seconds = uniqueSeconds()
      const probed = yield* Deferred.make()
      const ready = () => Effect.andThen(Deferred.succeed(probed, undefined), Effect.never)
      const starting = Process.start(sh(`sleep ${seconds} & wait`, { ready, port: "auto" }))
      for (const moment of [Deferred.await(probed), Effect.yieldNow, listed, Effect.andThen(listed, listed)]) {
        const fiber = yield* Effect.forkChild(starting, { startImmediately: true })
        yield* Effect.andThen(moment, Fiber.interrupt(fiber))
        expect(yield* listed).toEqual([])
      }
      expect(processesWith(seconds)).toEqual([])
    }))

  it("stops layers, and the processes of a stack, in reverse order", () =>
    run(function* () {
      const cwd = tempFolder()
      const noting = (name, more = {}) =>
        sh(`trap 'echo ${name} >> order; exit' TERM; echo up; sleep 600 & wait`, { name, cwd, ready: /up/, ...more })
      const [Db, Api] = [Context.Service("Db"), Context.Service("Api")]
      const ApiLive = Process.layer(
        Api,
        Db.useSync(() => noting("api")),
      )
      yield* Effect.scoped(Layer.build(Layer.provide(ApiLive, Process.layer(Db, noting("db")))))
      const processes = [noting("web", { dependsOn: { cache: "ready" } }), noting("cache", { port: "auto" })]
      const stack = yield* Effect.scoped(Process.stack({ name: "shop", processes }))
      expect(stack.env).toEqual({ CACHE_PORT: `${stack.processes.cache.port}` })
      expect(readFileSync(join(cwd, "order"), "utf8")).toBe("api\ndb\nweb\ncache\n")
      expect(yield* listed).toEqual([])
    }))

  it("refuses a bad spec", () =>
    run(function* () {
      for (const bad of [{ port: 0 }, { ready: Effect.void }, { ready: { check: get, log: "up" } }, { command: "" }])
        expect((yield* Effect.flip(Process.start({ command: "true", ...bad })))._tag).toBe("InvalidRequest")
      expect(yield* listed).toEqual([])
    }))

  it("names the nearest key for an unknown one, at any depth", () =>
    run(function* () {
      const supervisor = yield* ProcessSupervisor
      const calls = [
        [Process.start({ command: "true", redy: /up/ }), "ready"],
        [Process.start({ command: "true", ready: { check: get, timeuot: 1 } }), "timeout"],
        [supervisor.up({ stack: { name: "s", processes: [{ name: "a", command: "true", redy: {} }] } }), "ready"],
        [supervisor.start({ command: "true", restart: { policy: "always", backof: 1 } }), "backoff"],
      ]
      for (const [call, key] of calls)
        expect(yield* Effect.flip(call)).toMatchObject({
          _tag: "InvalidRequest",
          message: expect.stringContaining(key),
        })
    }))

  it("leaves no session when a supervisor of its own closes", () =>
    run(function* () {
      yield* Effect.gen(function* () {
        const supervisor = yield* ProcessSupervisor
        yield* supervisor.up({ stack: { name: "s", processes: [sh("sleep 600", { name: "a" })] } })
        yield* supervisor.start(sh("sleep 600", { restart: "always" }))
        yield* Process.start(sh("sleep 600", { ready: () => Effect.void }))
        expect(yield* listed).toHaveLength(3)
      }).pipe(Effect.scoped, Effect.provide(Layer.fresh(ProcessSupervisor.layer)))
      expect(yield* listed).toEqual([])
    }))
})

it("startProcess takes an async check, and ends with `await using`", async () => {
  let pid
  {
    await using web = await startProcess({ ...server, ready: ({ port }) => fetchText(port) })
    expect(await fetchText(web.port)).toBe(`${web.port}`)
    pid = (await web.session.info()).pid
  }
  expect(isAlive(pid)).toBe(false)
})
