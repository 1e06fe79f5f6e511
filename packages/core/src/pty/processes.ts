// All that a host does for a session, but for the fork itself.
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { readlinkSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import type { Size } from "../domain/basics.ts"
import { type CannotSpawn, Unreachable } from "../domain/errors.ts"
import type { Launch } from "../domain/program.ts"
import { unblockExitDuring } from "../process/exiting.ts"
import { readForeground } from "../process/foreground.ts"
import { hasProc, readOrEmpty } from "../process/platform.ts"
import { sample, usageOf } from "../process/sampler.ts"
import { exists, isDying, sendSignal, signalHandlers } from "../process/signal.ts"
import { makeProcessTree, tagEnvironment } from "../process/tree.ts"
import type { RunStart, SessionProcesses, Terminal, TerminalHooks } from "./host.ts"
import type { InputJournal } from "./input-queue.ts"
import { makeOutputQueue } from "./output-queue.ts"
import { cannotSpawn } from "./preflight.ts"
import { openPty } from "./pty.ts"
import { type Spool, spoolCapacity } from "./spool.ts"
import { makeSuspendGuard } from "./suspend-guard.ts"

/** A program that has been forked on a terminal. Whoever is given this closes the master. */
export interface Forked extends Pick<Terminal, "pid" | "withheld" | "note" | "hasLostInput"> {
  readonly master: number
  readonly slavePath: string
  readonly spool: Spool
  /** Only a run that can outlive this process has a journal. */
  readonly journal?: InputJournal
}

export type RunHooks = Pick<TerminalHooks, "onExit" | "onKeeperLost">

/** How a host starts or adopts the programs of one session. It lets go of each program when the scope closes. */
export interface Forker {
  fork(launch: Launch, size: Size, runStart: RunStart, hooks: RunHooks): Effect.Effect<Forked, Error, Scope>
  adopt(hooks: RunHooks): Effect.Effect<Forked, Error, Scope>
  /** No process of the session is left, or a sweep has done what it can. */
  onCleared(): void
}

const withProcessTable = <A>(use: (abort: AbortSignal) => Promise<A>) =>
  Effect.tryPromise({
    try: use,
    catch: (error) => new Unreachable({ message: `cannot list the system's processes: ${(error as Error).message}` }),
  })

const outOfResources = (command: string, { message }: Error) =>
  cannotSpawn(command, ["no-resources", `the system has no terminal, descriptor or process to spare (${message})`])

/**
 * How far the output queue may pass its bound to let a program finish its exit. This is more than a kernel buffers, and
 * leaves a keeper's spool room for the drain after the exit.
 */
const exitRoom = 96 * 1024

/** An exit that is still unfinished at this find has had its output read, unless Ctrl-S has stopped that output. */
const findsBeforeRestart = 2

/** How long an exit is looked for after a signal that is not part of a stop. */
const exitAfterSignalMs = 10_000

export const makeSessionProcesses = (tag: string, forker: Forker): SessionProcesses => {
  const tree = makeProcessTree(tag)
  let leader: number | undefined
  let suspendGuard: ReturnType<typeof makeSuspendGuard> | undefined
  /** Lets the current program finish an exit that waits for its output to be read, until `work` has settled. */
  let freeExitDuring: ((work: Promise<unknown>) => void) | undefined

  const release = async () => {
    if ((await tree.release()).length === 0) forker.onCleared()
  }

  const connect = Effect.fnUntraced(function* (
    command: string,
    { onOutput, onExit, onKeeperLost, onInputProgress }: TerminalHooks,
    obtain: Forker["adopt"],
  ): Effect.fn.Return<Terminal, CannotSpawn, Scope> {
    let hasExited = false
    const hooks: RunHooks = {
      onKeeperLost,
      onExit: (status) => {
        hasExited = true
        onExit(status)
      },
    }
    const { pid, master, slavePath, spool, journal, ...forked } = yield* Effect.mapError(obtain(hooks), (error) =>
      outOfResources(command, error),
    )
    // Just after the fork there is no group yet.
    const signal = (name: string) => !hasExited && (sendSignal(-pid, name) || sendSignal(pid, name))
    // A program is still there at the end only if its sweep has failed.
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        suspendGuard?.cancel()
        freeExitDuring = undefined
        signal("SIGKILL")
      }),
    )
    // The pid of a program that ended under an earlier owner may belong to another process by now.
    if (!hasExited || obtain !== forker.adopt) {
      leader = pid
      tree.lead(pid)
    }

    const output = makeOutputQueue(spool, onOutput)
    const pty = yield* Effect.acquireRelease(
      Effect.try({
        try: () => openPty(master, slavePath, { window: spool.window, onRead: output.offer, onInputProgress, journal }),
        catch: (error) => outOfResources(command, error as Error),
      }),
      ({ close }) => Effect.sync(close),
    )
    suspendGuard = makeSuspendGuard(pid, pty.lineMode)
    const { typed, cancel } = suspendGuard
    freeExitDuring = (work) => {
      if (hasExited) return
      unblockExitDuring(work, pid, (times) => {
        if (times === findsBeforeRestart) pty.restartOutput()
        pty.drain(() => spool.used() < spoolCapacity + exitRoom)
      })
    }
    // Where the system cannot say that a process is dying, our own SIGKILL is the one sure sign.
    let killed = false
    return {
      ...pty,
      ...forked,
      pid,
      write: (data, origin) => {
        pty.write(data, origin)
        typed(data)
      },
      takeOutput: (use) => {
        const emptied = output.take(use)
        if (emptied) pty.resume()
        return emptied
      },
      skipTo: (offset) => {
        spool.drop(Math.max(0, Math.min(offset - spool.offset(), spool.waiting().length)))
        return spool.offset()
      },
      folder: () => (hasProc() && readOrEmpty(() => readlinkSync(`/proc/${pid}/cwd`))) || undefined,
      poll: () => pty.drain(output.hasRoom),
      drain: withProcessTable(release).pipe(
        Effect.catch(({ message }) => Effect.logWarning(message)),
        Effect.map(() => pty.drain()),
      ),
      expectEcho: output.expectEcho,
      signal: (name) =>
        Effect.map(
          withProcessTable(() => {
            cancel()
            return signalHandlers(pid, name)
          }),
          (sent) => {
            freeExitDuring?.(sleep(exitAfterSignalMs, undefined, { ref: false }))
            if (sent) return
            const isDelivered = signal(name)
            if (isDelivered && name === "SIGKILL") killed = true
          },
        ),
      foreground: Effect.orElseSucceed(
        Effect.tryPromise(() => readForeground(pid)),
        () => undefined,
      ),
      hasGroup: (group) => exists(-group),
      killGroup: (group) => {
        sendSignal(-group, "SIGKILL")
      },
      isAlive: () => !killed && !isDying(pid),
    }
  })

  return {
    spawn: (launch, size, hooks, runStart) => {
      const tagged = { ...launch, env: { ...launch.env, ...tagEnvironment(tag) } }
      return connect(launch.command, hooks, (runHooks) => forker.fork(tagged, size, runStart, runHooks))
    },
    adopt: (hooks) => connect("the program of an earlier daemon", hooks, forker.adopt),
    sweep: (options) =>
      withProcessTable((abort) => {
        suspendGuard?.cancel()
        const sweep = tree.sweep(options, abort)
        freeExitDuring?.(sweep)
        return sweep
      }).pipe(Effect.tap(Effect.sync(forker.onCleared))),
    leftovers: (sparing) => withProcessTable(() => sample().then(({ table }) => tree.leftovers(table, sparing))),
    usage: withProcessTable(() => sample().then((seen) => usageOf(seen, tree.members(seen.table), leader))),
  }
}
