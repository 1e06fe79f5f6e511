// A `PtyHost` without processes. A test plays each program's part, and all its timers run on Effect's clock.
import { Clock, Effect, Layer } from "effect"
import { CannotSpawn } from "../src/domain/errors.ts"
import { PtyHost } from "../src/pty/host.ts"
import { makeFakeProgram, sweepFakeProgram } from "../src/testing/fake-program.ts"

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
    /** Run before each sweep, spawn and take-over of a run. A test makes them fail. */
    beforeSweep: Effect.void,
    beforeSpawn: Effect.void,
    beforeAdopt: Effect.void,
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
      return yield* sweepFakeProgram(
        latest.get(id),
        { signal, graceMs },
        { leftovers: Effect.sleep(host.leftoversMs), beforeKill: ifAlive },
      )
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
        const program = makeFakeProgram(100 + host.programs.length, launch, size, hooks)
        host.programs.push(Object.assign(program, { hungUp: false }))
        latest.set(id, program)
        held.set(id, { ...runStart, pid: program.pid, startedAt: yield* Clock.currentTimeMillis })
        return yield* use(program)
      }),
      adopt: Effect.fnUntraced(function* (hooks) {
        yield* host.beforeAdopt
        const terminal = yield* use(latest.get(id))
        latest.get(id).connect(hooks)
        return terminal
      }),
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
