// Drives the built command, as a script or a person would.
import { Session, Sessions } from "@ptyard/core"
import { findDaemon } from "@ptyard/core/internal/daemon"
import { LocalSessions } from "@ptyard/core/local"
import { RemoteSessions } from "@ptyard/core/remote"
import { Effect, ManagedRuntime, Scope, Exit, Stream } from "effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, expect, onTestFinished } from "vitest"
import { removeAll, shows, stopDaemonIn } from "./layers.ts"
import { isAlive, tempFolder } from "./system.ts"

export const bin = join(import.meta.dirname, "../../packages/cli/dist/ptyard.js")

/** The test's own environment, without what would tie a command to a terminal or a session around the test. */
const cleanEnv = () =>
  Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(PTYARD_|NO_COLOR|FORCE_COLOR|TMUX)/.test(key)))

/** Starts a process whose output is collected. It is killed, if need be, when the test ends. */
export const startProcess = (command, args, { input = undefined, ...options } = {}) => {
  const child = spawn(command, args, options)
  const output = { stdout: [], stderr: [] }
  for (const name of ["stdout", "stderr"]) child[name].on("data", (data) => output[name].push(data))
  child.stdin.on("error", () => {})
  if (input !== null) child.stdin.end(input)
  const text = (name) => Buffer.concat(output[name]).toString()
  const done = once(child, "close").then(([code, signal]) => ({
    code,
    signal,
    stdout: text("stdout"),
    stderr: text("stderr"),
    get bytes() {
      return Buffer.concat(output.stdout)
    },
  }))
  onTestFinished(async () => {
    if (child.exitCode === null && child.signalCode === null) {
      child.kill("SIGKILL")
      await once(child, "exit")
    }
  })
  return { child, done, stdout: () => text("stdout"), stderr: () => text("stderr") }
}

/** Runs a program in a real terminal, which closes when the test ends. */
export const openTerminal = async (request) => {
  const runtime = ManagedRuntime.make(LocalSessions.layer)
  const scope = Scope.makeUnsafe()
  onTestFinished(async () => {
    await runtime.runPromise(Scope.close(scope, Exit.void))
    await runtime.dispose()
  })
  const run = runtime.runPromise
  const session = await run(
    Scope.provide(Session.spawn({ size: { cols: 100, rows: 30 }, hold: true, ...request }), scope),
  )
  const received = []
  runtime.runFork(Stream.runForEach(session.output, (data) => Effect.sync(() => received.push(data))))
  return {
    session,
    run,
    pid: (await run(session.info)).pid,
    type: (data) => run(session.write(data)),
    keys: (...keys) => run(session.keys(...keys)),
    resize: (cols, rows) => run(session.resize({ cols, rows })),
    screen: (options = {}) => run(session.screenWith(options)),
    text: async () => (await run(session.screen)).text,
    /** Waits until the screen shows `text`, and gives the screen. */
    shows: (text) => run(shows(session, text)),
    /** All that the program has written. */
    raw: () => Buffer.concat(received).toString(),
    exit: () => run(session.awaitExit),
  }
}

/** A private home and working folder. Unless it is `shared`, its daemon is stopped when the test ends. */
export const makeCli = ({ home = undefined, env: extra = {}, shared = false } = {}) => {
  const cwd = tempFolder()
  home ??= join(cwd, "home")
  const env = { ...cleanEnv(), PTYARD_HOME: home, XDG_CONFIG_HOME: join(cwd, "config"), SHELL: "/bin/sh", ...extra }
  if (!shared) onTestFinished(() => Effect.runPromise(stopDaemonIn(home)))

  /** Options: `input` (null leaves stdin open), `env`, `cwd`. */
  const start = (args, options = {}) =>
    startProcess(process.execPath, [bin, ...args], { cwd, ...options, env: { ...env, ...options.env } })
  const run = (args, options = {}) => start(args, options).done
  /** Runs a command that must succeed, and gives its stdout without the last newline. */
  const ok = async (...args) => {
    const { code, stdout, stderr } = await run(args)
    expect(code, `ptyard ${args.join(" ")}: ${stderr}`).toBe(0)
    return stdout.replace(/\n$/, "")
  }
  const greeting = async () => {
    const link = await Effect.runPromise(Effect.scoped(findDaemon(home)))
    return link && !link.greeting.stopping ? link.greeting : undefined
  }
  const daemonPid = async () => (await greeting())?.pid
  const keeperPid = async () => (await greeting())?.keeper?.pid
  /** Kills the daemon, does something `meanwhile`, and waits until its keeper has started the next. */
  const crash = async (meanwhile = () => {}) => {
    const { pid, keeper } = await greeting()
    process.kill(pid, "SIGSTOP")
    await meanwhile()
    process.kill(pid, "SIGKILL")
    await expect.poll(async () => ((await daemonPid()) ?? pid) !== pid).toBe(true)
    expect(await keeperPid()).toBe(keeper.pid)
  }
  /** Kills the daemon and its keeper, as a power cut would. */
  const crashBoth = async () => {
    const { pid, keeper } = await greeting()
    for (const signal of ["SIGSTOP", "SIGKILL"]) for (const each of [pid, keeper.pid]) process.kill(each, signal)
    await expect.poll(() => [pid, keeper.pid].filter(isAlive)).toEqual([])
  }
  /** Calls a method of `Sessions` on the built daemon. Unlike `run` and `ok`, this costs no start of Node. */
  const call = async (method, request) => {
    if (!(await daemonPid())) await ok("daemon", "start")
    const calling = Sessions.use((sessions) => sessions[method](request))
    return Effect.runPromise(Effect.provide(calling, RemoteSessions.layerHome(home)))
  }
  /** Begins a call, and returns once the daemon has it. `result` is its promise. */
  const connected = async (begin) => {
    const runtime = ManagedRuntime.make(RemoteSessions.layerHome(home))
    onTestFinished(() => runtime.dispose())
    const barrier = () => runtime.runPromise(Sessions.use((sessions) => sessions.list()))
    await barrier()
    const result = runtime.runPromise(Sessions.use(begin))
    await barrier()
    return { result }
  }
  const list = () => call("list")
  return {
    home,
    cwd,
    env,
    start,
    run,
    ok,
    /** Writes the user's settings. A daemon that runs already takes up to a second to read them. */
    settings: (yaml) => {
      mkdirSync(join(cwd, "config/ptyard"), { recursive: true })
      writeFileSync(join(cwd, "config/ptyard/config.yaml"), yaml)
    },
    call,
    connected,
    list,
    info: async (name) => (await list()).find((info) => info.name === name),
    /** Starts `sh -c script` as a session. */
    sh: async (name, script, ...flags) =>
      flags.length > 0 || !(await daemonPid())
        ? ok("start", "-n", name, ...flags, "--", "sh", "-c", script)
        : (await call("create", { name, command: "sh", args: ["-c", script], cwd, baseEnv: env })).id,
    /** Waits until a session's screen shows `text`. */
    shows: (id, text) => call("wait", { id, conditions: [{ text, screen: true }], timeout: "60 seconds" }),
    // The next three do the work of `ptyard send`, `keys` and `wait --exit`, for tests of something else.
    send: (id, text, options = {}) => call("send", { id, text, ...options }),
    keys: (id, ...keys) => call("keys", { id, keys }),
    /** Waits until a session's program has exited, which it must do with code 0. */
    succeeds: async (id) => {
      expect(await call("awaitExit", { id }), `the exit of ${id}`).toMatchObject({ exitCode: 0 })
    },
    daemonPid,
    keeperPid,
    crash,
    crashBoth,
    /** Runs the command in a real terminal. Options are those of `Session.spawn`. */
    terminal: (args, options = {}) =>
      openTerminal({ command: process.execPath, args: [bin, ...args], cwd, baseEnv: env, ...options }),
    /** Runs a shell script in a real terminal, with the command as `ptyard`. */
    shell: (script, options = {}) =>
      openTerminal({
        command: "sh",
        args: ["-c", `ptyard() { "$NODE" "$BIN" "$@"; }; ${script}`],
        cwd,
        baseEnv: { ...env, NODE: process.execPath, BIN: bin },
        ...options,
      }),
  }
}

/** A `makeCli` whose tests share one daemon, to save its slow start. Each test finds the daemon without sessions. */
export const shareDaemon = () => {
  const home = mkdtempSync(join(tmpdir(), "ptyard-test-"))
  afterAll(async () => {
    await Effect.runPromise(stopDaemonIn(home))
    rmSync(home, { recursive: true })
  })
  return (options = {}) => {
    const cli = makeCli({ ...options, home, shared: true })
    onTestFinished(async () => {
      if (!existsSync(join(home, "sessions"))) return
      if (!(await cli.daemonPid())) await cli.ok("daemon", "start")
      await Effect.runPromise(Effect.provide(removeAll, RemoteSessions.layerHome(home)))
    })
    return cli
  }
}
