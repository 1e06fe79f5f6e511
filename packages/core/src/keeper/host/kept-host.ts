// A host whose programs the keeper forks, so that they outlive this process. The daemon still reads and writes their
// terminals itself.
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Semaphore from "effect/Semaphore"
import { closeSync } from "node:fs"
import { defaultGraceMs } from "../../domain/grace.ts"
import { unknownExit } from "../../domain/info.ts"
import { maxDescriptors } from "../../process/libc-descriptors.ts"
import type { Sharing } from "../../process/libc.ts"
import { spawners } from "../../process/limit-tag.ts"
import { isDying, sendSignal } from "../../process/signal.ts"
import { makeProcessTree } from "../../process/tree.ts"
import { useWatchdog } from "../../process/watchdog.ts"
import type { HeldRun, PtyHost } from "../../pty/host.ts"
import { helperPath } from "../../pty/native.ts"
import { preflight } from "../../pty/preflight.ts"
import { type Forked, type Forker, makeSessionProcesses, type RunHooks } from "../../pty/processes.ts"
import { exitStatus } from "../../pty/pty.ts"
import { dialKeeper } from "../client.ts"
import type { Exit, KeptRun, SpawnOrder } from "../protocol.ts"
import { makeCountedWrite } from "./counted-write.ts"
import { openInputJournal } from "./input-journal.ts"
import { joinKeeper, type Keeper } from "./join.ts"
import { openSharedSpool, sharedSpoolBytes } from "./shared-spool.ts"

/** How often a program without a keeper is looked for. */
const orphanPollMs = 100

/** A run's shared memory has its spool, and then the counts of its input. Only pages that are touched cost memory. */
const memoryBytes = 512 * 1024

/** A run whose descriptors this process has. */
interface Taken {
  readonly run: KeptRun
  readonly master: number
  readonly memory: Buffer
  /** The keeper that forked the run. Undefined once that keeper has died. */
  keeper: Keeper | undefined
  hooks?: RunHooks
  polling?: NodeJS.Timeout
}

const heldRunOf = ({ run, offset, sparing, pid, startedAt, notes }: KeptRun): HeldRun => {
  const parsed = Object.entries(notes).map(([key, value]): [string, unknown] => [key, JSON.parse(value)])
  return { run, offset, sparing, pid, startedAt, notes: new Map(parsed) }
}

interface Options {
  readonly home: string
  readonly calls: Sharing
  readonly log: (message: string) => void
  /** The keeper asks this daemon to make way for another. */
  readonly onLeave: () => void
}

export const makeKeptHost = Effect.fnUntraced(function* ({ home, calls, log, onLeave }: Options) {
  const watchdog = yield* useWatchdog
  const taken = new Map<string, Taken>()
  /** Each fork leaves a message of descriptors in a socket, which holds only so many. */
  const forking = Semaphore.makeUnsafe(16)
  const countedWrite = makeCountedWrite(calls)
  let isEnding = false
  let current: Keeper | undefined

  const events = {
    onLeave: () => {
      current?.link.block()
      onLeave()
    },
    onExit: (id: string, exit: Exit) => {
      const own = taken.get(id)
      if (!own?.keeper) return
      own.run.exit = exit
      own.hooks?.onExit(exitStatus(exit.code, exit.signal))
    },
  }

  const take = (keeper: Keeper, runs: ReadonlyArray<KeptRun>) => {
    const fds = keeper.receive(2 * runs.length)
    return runs.map((run, index) => {
      const [master = -1, spool = -1] = fds.slice(2 * index)
      const own: Taken = { run, master, memory: calls.map(spool, memoryBytes), keeper }
      closeSync(spool)
      taken.set(run.id, own)
      return own
    })
  }

  /** Takes on a run whose keeper has died: polls for the program's end, and has the watchdog guard its tree. */
  const orphan = (own: Taken) => {
    const { id, pid, sparing, exit } = own.run
    own.keeper = undefined
    if (exit) return
    watchdog.watch({ tag: id, leader: pid, sparing })
    own.hooks?.onKeeperLost()
    own.polling = setInterval(() => {
      if (!isDying(pid)) return
      clearInterval(own.polling)
      own.hooks?.onExit(unknownExit)
    }, orphanPollMs)
  }

  const join = async (era?: string) => {
    const keeper = (current = await joinKeeper(home, calls, events, era))
    void keeper.link.closed.then(() => {
      current = undefined
      spawners.delete(keeper.pid)
      const orphans = [...taken.values()].filter((own) => own.keeper === keeper)
      orphans.forEach(orphan)
      if (isEnding) return
      log(
        `the keeper (pid ${keeper.pid}) has died. Its ${orphans.length} sessions go on, but will end with this daemon, and their exit codes are lost`,
      )
      joining = join(keeper.era)
      joining.catch((error: Error) => log(`cannot start another keeper: ${error.message}`))
    })
    return keeper
  }

  let joining = join()
  const first = yield* Effect.promise(() => joining)
  for (let at = 0; at < first.held.length; at += maxDescriptors / 2) {
    const runs = first.held.slice(at, at + maxDescriptors / 2)
    yield* Effect.promise(() => first.link.askThen("take", { ids: runs.map(({ id }) => id) }, () => take(first, runs)))
  }

  const held = new Map(first.held.map((run) => [run.id, heldRunOf(run)]))

  const letGo = (own: Taken) => {
    const { id } = own.run
    clearInterval(own.polling)
    if (own.polling) watchdog.forget(id)
    if (taken.get(id) === own) taken.delete(id)
    own.keeper?.link.tell("release", { id })
  }

  const use = Effect.fnUntraced(function* (
    own: Taken,
    hooks: RunHooks,
    notes?: HeldRun["notes"],
  ): Effect.fn.Return<Forked, never, Scope> {
    const { id, pid, tty, withheld, exit } = own.run
    const spool = openSharedSpool(own.memory.subarray(0, sharedSpoolBytes), calls.discard)
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        letGo(own)
        spool.close()
      }),
    )
    own.hooks = hooks
    if (exit) hooks.onExit(exitStatus(exit.code, exit.signal))
    else if (!own.keeper) hooks.onKeeperLost()
    const note = (key: string, value?: unknown) =>
      own.keeper?.link.tell("note", { id, key, value: JSON.stringify(value) })
    // The keeper answers in order, so its answer to an empty note stands for all before it.
    const confirm = async () => {
      await own.keeper?.link.ask("note", { id, key: "" })
    }
    const memory = own.memory.subarray(sharedSpoolBytes)
    const journal = openInputJournal({ memory, notes, note, confirm, countedWrite })
    return {
      pid,
      master: own.master,
      slavePath: tty,
      withheld,
      spool,
      note,
      journal,
      hasLostInput: journal.hasLostInput,
    }
  })

  const spawn = async (order: Omit<SpawnOrder, "helper" | "spoolBytes">) => {
    const keeper = await joining.catch(() => (joining = join(first.era)))
    return keeper.link.askThen("spawn", { ...order, helper: helperPath(), spoolBytes: memoryBytes }, (run) => {
      try {
        return take(keeper, [run])[0] as Taken
      } catch (error) {
        sendSignal(run.pid, "SIGKILL")
        keeper.link.tell("release", { id: run.id })
        throw error
      }
    })
  }

  const forkerOf = (id: string): Forker => ({
    fork: ({ command, args, cwd, env, inherit }, { cols, rows }, runStart, hooks) =>
      Effect.tryPromise({
        try: () => spawn({ id, command, args, cwd, env, inherit, cols, rows, ...runStart }),
        catch: (error) => error as Error,
      }).pipe(
        forking.withPermit,
        Effect.flatMap((own) => use(own, hooks)),
        Effect.uninterruptible,
      ),
    adopt: (hooks) => {
      const own = taken.get(id)
      return own ? use(own, hooks, held.get(id)?.notes) : Effect.fail(new Error("no run is held"))
    },
    onCleared: () => {},
  })

  const host: PtyHost["Service"] = {
    check: preflight,
    processesOf: (id) => makeSessionProcesses(id, forkerOf(id)),
    held: first.isInherited ? held : undefined,
    abandon: (id) => {
      const own = taken.get(id)
      if (!own) return
      if (!own.run.exit) {
        const tree = makeProcessTree(id)
        tree.lead(own.run.pid)
        tree.sweep({ graceMs: defaultGraceMs, sparing: own.run.sparing }).catch((error: Error) => log(error.message))
      }
      closeSync(own.master)
      letGo(own)
    },
  }

  return {
    host,
    era: first.era,
    /** What clients are told. `unkept` counts the sessions that would end with this daemon. */
    describe: () => ({
      pid: current?.pid ?? null,
      era: first.era,
      unkept: [...taken.values()].filter(({ keeper }) => !keeper).length,
    }),
    /** From now on, the keeper ends all sessions and itself when this daemon ends, and starts no other. */
    beginEnd: (): void => {
      isEnding = true
      current?.link.tell("end", {})
    },
    /** Has the keeper end now, and waits until it has. */
    end: Effect.promise(async () => {
      const watcher = await dialKeeper(home).catch(() => undefined)
      current?.link.close()
      await watcher?.closed
    }).pipe(Effect.timeoutOption("10 seconds")),
  }
})
