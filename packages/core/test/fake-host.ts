// A `PtyHost` without processes. A test plays each program's part, and all its timers run on Effect's clock.
import { Clock, Deferred, Effect, Layer } from "effect"
import { constants } from "node:os"
import { CannotSpawn } from "../src/domain/errors.ts"
import { PtyHost } from "../src/pty/host.ts"

const makeProgram = (pid, launch, { cols, rows }, firstHooks) => {
  let hooks = firstHooks
  let taken = 0
  const typists = new Map()
  let [queued, unread] = [Buffer.alloc(0), Buffer.alloc(0)]
  const gone = Deferred.makeUnsafe()
  const poll = () => {
    queued = Buffer.concat([queued, unread])
    unread = Buffer.alloc(0)
  }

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
    /** The signals that do not end the program. With SIGKILL among them, it plays another user's program. */
    ignores: [],
    /** Input that the program has not read, in bytes. */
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
    printUnnoticed: (text) => {
      unread = Buffer.concat([unread, Buffer.from(text)])
    },
    readInput: () => {
      program.pendingInput = 0
      hooks.onInputProgress()
    },
    /** The program dies, and its session is not told until the returned function is called. */
    dieUnnoticed: (exitCode, signal = null) => {
      program.alive = false
      program.status = { exitCode, signal }
      Deferred.doneUnsafe(gone, Effect.void)
      return () => hooks.onExit({ exitCode, signal })
    },
    exit: (exitCode, signal = null) => program.dieUnnoticed(exitCode, signal)(),
    kill: (signal) => {
      if (!program.alive) return
      program.signals.push(signal)
      if (!program.ignores.includes(signal)) program.exit(128 + constants.signals[signal], signal)
    },
    /** What a keeper would hold for the next daemon. */
    notes: new Map(),
    status: undefined,
    /** Another daemon takes over, and hears what the last daemon has missed. */
    connect: (next) => {
      hooks = next
      if (queued.length > 0) hooks.onOutput()
      if (program.status) hooks.onExit(program.status)
    },
    /** A test replaces a method of this terminal to inject a defect. */
    terminal: {
      pid,
      withheld: [],
      note: (key, value) =>
        value === undefined ? program.notes.delete(key) : program.notes.set(key, JSON.stringify(value)),
      skipTo: (offset) => {
        const skipped = Math.max(0, Math.min(offset - taken, queued.length))
        queued = queued.subarray(skipped)
        taken += skipped
        return taken
      },
      folder: () => undefined,
      takeOutput: (use) => {
        const used = use(queued.subarray(0, 65_536))
        queued = queued.subarray(used)
        taken += used
        if (queued.length > 0) hooks.onOutput()
        return queued.length === 0
      },
      poll,
      drain: Effect.sync(poll),
      write: (data, origin) => {
        if (origin) typists.set(origin.typist, origin.offset + data.length)
        program.heard += Buffer.from(data)
        program.onInput?.(Buffer.from(data).toString())
      },
      typedBy: (typist) => typists.get(typist) ?? 0,
      whenSafe: (callback) => callback(),
      expectEcho: () => {},
      pendingInput: () => program.pendingInput,
      resize: (size) => {
        program.size = size
        program.heard += `[${size.cols}x${size.rows}]`
      },
      signal: (signal) => Effect.sync(() => program.kill(signal)),
      isAlive: () => program.alive,
      lineMode: Effect.sync(() => program.lineMode),
      lineModeNow: () => program.lineMode,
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

  /** The latest program of each session, and the runs whose end no daemon has stored, by the sessions' tags. */
  const latest = new Map()
  const held = new Map()
  /** The daemon that is served now. A daemon that has been replaced can do nothing any more. */
  let current

  const processesOf = (daemon, id) => {
    const ifAlive = Effect.suspend(() => (current === daemon ? Effect.void : Effect.never))
    const sweep = Effect.fnUntraced(function* ({ signal = "SIGTERM", graceMs }) {
      host.sweeps.push({ id, signal, graceMs })
      yield* host.beforeSweep
      const program = latest.get(id)
      if (signal !== null) program?.kill(signal)
      const ended = Effect.all([program?.gone ?? Effect.void, Effect.sleep(host.leftoversMs)], { concurrency: 2 })
      if (signal !== "SIGKILL") yield* Effect.timeoutOption(ended, graceMs)
      yield* ifAlive
      const left = () => (program?.alive ? [`${program.launch.command} (${program.pid})`] : [])
      const killed = signal === "SIGKILL" ? [] : left()
      program?.kill("SIGKILL")
      return { killed, survivors: left(), spared: [] }
    })
    const count = (more) => Effect.sync(() => (host.sweeping += more))
    const use = Effect.fnUntraced(function* (program) {
      const release = () => {
        program.hungUp = true
        held.delete(id)
      }
      yield* Effect.addFinalizer(() => Effect.sync(release))
      const isCutOff = (name) => current !== daemon && typeof program.terminal[name] === "function"
      return new Proxy(program.terminal, { get: (terminal, name) => (isCutOff(name) ? () => true : terminal[name]) })
    })
    return {
      spawn: Effect.fnUntraced(function* (launch, size, hooks, runStart) {
        yield* Effect.andThen(ifAlive, host.beforeSpawn)
        const program = makeProgram(100 + host.programs.length, launch, size, hooks)
        host.programs.push(program)
        latest.set(id, program)
        held.set(id, { ...runStart, pid: program.pid, startedAt: yield* Clock.currentTimeMillis })
        return yield* use(program)
      }),
      adopt: (hooks) => Effect.tap(use(latest.get(id)), () => Effect.sync(() => latest.get(id).connect(hooks))),
      sweep: (options) =>
        Effect.acquireUseRelease(
          Effect.andThen(Effect.interruptible(ifAlive), count(1)),
          () => sweep(options),
          () => count(-1),
        ),
      usage: Effect.sync(() => ({ ...latest.get(id).usage })),
    }
  }

  const check = ({ command }) =>
    command === "missing"
      ? Effect.fail(new CannotSpawn({ command, reason: "not-found", message: "no missing" }))
      : Effect.void

  const notesOf = (id) => new Map([...latest.get(id).notes].map(([key, text]) => [key, JSON.parse(text)]))
  const noHooks = { onOutput: () => {}, onExit: () => {}, onInputProgress: () => {} }

  /** The daemon dies, and its programs go on, as under a keeper. */
  const crash = () => {
    current = "nobody"
    for (const id of held.keys()) latest.get(id).connect(noHooks)
  }

  /** Each daemon builds this layer. A daemon that follows a `crash` takes over the runs. */
  const layer = Layer.sync(PtyHost, () => {
    const runs = current && new Map([...held].map(([id, run]) => [id, { ...run, notes: notesOf(id) }]))
    const daemon = {}
    current = daemon
    return { check, processesOf: (id) => processesOf(daemon, id), held: runs, abandon: (id) => held.delete(id) }
  })

  return Object.assign(host, { layer, crash })
}
