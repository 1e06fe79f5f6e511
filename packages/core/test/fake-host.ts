// A `PtyHost` without processes. A test plays each program's part, and all its timers run on Effect's clock.
import { Deferred, Effect, Layer } from "effect"
import { constants } from "node:os"
import { CannotSpawn } from "../src/domain/errors.ts"
import { PtyHost } from "../src/pty/host.ts"

const makeProgram = (pid, launch, { cols, rows }, hooks) => {
  let [queued, unread] = [Buffer.alloc(0), Buffer.alloc(0)]
  const gone = Deferred.makeUnsafe()
  const poll = () => ([queued, unread] = [Buffer.concat([queued, unread]), Buffer.alloc(0)])

  const program = {
    pid,
    launch,
    /** What reached its terminal, in order: input as text, and each size as `[COLSxROWS]`. */
    heard: "",
    size: { cols, rows },
    signals: [],
    alive: true,
    usage: { cpuMs: 0, memoryBytes: 0, ports: [], foreground: null, folder: null },
    hungUp: false,
    /** The signals that do not end it. With SIGKILL among them, it is another user's. */
    ignores: [],
    /** Input that it has not read, in bytes. */
    pendingInput: 0,
    lineMode: { echo: false, canonical: true },
    foreground: { group: pid, argv: [launch.command, ...launch.args] },
    gone: Deferred.await(gone),
    print: (text) => {
      program.printUnnoticed(text)
      poll()
      hooks.onOutput()
    },
    /** Output that stays in the kernel, as it does while the daemon is stalled. */
    printUnnoticed: (text) => void (unread = Buffer.concat([unread, Buffer.from(text)])),
    readInput: () => {
      program.pendingInput = 0
      hooks.onInputProgress()
    },
    /** It is dead, but nobody has heard of that. The function that this gives tells them. */
    dieUnnoticed: (exitCode, signal = null) => {
      program.alive = false
      Deferred.doneUnsafe(gone, Effect.void)
      return () => hooks.onExit({ exitCode, signal })
    },
    exit: (exitCode, signal = null) => program.dieUnnoticed(exitCode, signal)(),
    kill: (signal) => {
      if (!program.alive) return
      program.signals.push(signal)
      if (!program.ignores.includes(signal)) program.exit(128 + constants.signals[signal], signal)
    },
    /** A test replaces a method of this to inject a defect. */
    terminal: {
      pid,
      withheld: [],
      note: () => {},
      folder: () => undefined,
      takeOutput: (use) => {
        queued = queued.subarray(use(queued.subarray(0, 65_536)))
        if (queued.length > 0) hooks.onOutput()
        return queued.length === 0
      },
      poll,
      drain: Effect.sync(poll),
      write: (data) => void (program.heard += Buffer.from(data)),
      expectEcho: () => {},
      pendingInput: () => program.pendingInput,
      withdrawInput: () => Buffer.alloc(0),
      resize: (size) => {
        program.size = size
        program.heard += `[${size.cols}x${size.rows}]`
      },
      signal: (signal) => Effect.sync(() => program.kill(signal)),
      isAlive: () => program.alive,
      lineMode: Effect.sync(() => program.lineMode),
      hasUnreadInput: Effect.succeed(false),
      foreground: Effect.sync(() => program.foreground),
      hasGroup: () => true,
      killGroup: (group) => program.signals.push(`SIGKILL to ${group}`),
    },
  }
  return program
}

export const makeFakeHost = () => {
  const host = {
    /** Every program that was started, oldest first. */
    programs: [],
    /** The latest program with this command. */
    program: (command) => host.programs.findLast(({ launch }) => launch.command === command),
    listeners: () =>
      host.programs.flatMap(({ alive, pid, usage }) =>
        (alive ? usage.ports : []).map((port) => ({ port, id: `${pid}:${port}` })),
      ),
    /** The options of each sweep, with the session's id, and how many are under way. */
    sweeps: [],
    sweeping: 0,
    /** How long the processes that programs leave behind take to end, if the grace allows. */
    leftoversMs: 0,
    /** Run before each sweep and each spawn. A test makes them fail. */
    beforeSweep: Effect.void,
    beforeSpawn: Effect.void,
  }

  const processesOf = (id) => {
    let program
    const sweep = Effect.fnUntraced(function* ({ signal = "SIGTERM", graceMs }) {
      host.sweeps.push({ id, signal, graceMs })
      yield* host.beforeSweep
      const current = program
      if (signal !== null) current?.kill(signal)
      const ended = Effect.all([current?.gone ?? Effect.void, Effect.sleep(host.leftoversMs)], { concurrency: 2 })
      if (signal !== "SIGKILL") yield* Effect.timeoutOption(ended, graceMs)
      const left = () => (current?.alive ? [`${current.launch.command} (${current.pid})`] : [])
      const killed = signal === "SIGKILL" ? [] : left()
      current?.kill("SIGKILL")
      return { killed, survivors: left(), spared: [] }
    })
    const count = (more) => Effect.sync(() => (host.sweeping += more))
    return {
      spawn: Effect.fnUntraced(function* (launch, size, hooks) {
        yield* host.beforeSpawn
        const started = (program = makeProgram(100 + host.programs.length, launch, size, hooks))
        host.programs.push(started)
        yield* Effect.addFinalizer(() => Effect.sync(() => (started.hungUp = true)))
        return started.terminal
      }),
      sweep: (options) =>
        Effect.acquireUseRelease(
          count(1),
          () => sweep(options),
          () => count(-1),
        ),
      usage: Effect.sync(() => ({ ...program.usage })),
    }
  }

  const check = ({ command }) =>
    command === "missing"
      ? Effect.fail(new CannotSpawn({ command, reason: "not-found", message: "no missing" }))
      : Effect.void

  return Object.assign(host, { layer: Layer.succeed(PtyHost, { check, processesOf }) })
}
