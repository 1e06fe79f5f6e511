// The programs that a keeper has forked. It holds their terminals open, and never reads or writes them.
import { closeSync, constants, openSync } from "node:fs"
import { defaultGraceMs } from "../domain/grace.ts"
import { unblockExitDuring } from "../process/exiting.ts"
import type { Sharing } from "../process/libc.ts"
import { sendSignal } from "../process/signal.ts"
import { spawnWithLimits } from "../process/spawn-with-limits.ts"
import { makeProcessTree } from "../process/tree.ts"
import type { fork } from "../pty/native.ts"
import type { Exit, KeptRun, SpawnOrder } from "./protocol.ts"

interface Held {
  readonly run: KeptRun
  readonly master: number
  readonly spool: number
  /** While the slave is open, the kernel keeps what an ended program has printed. */
  readonly slave: number
}

export const makeRuns = (calls: Sharing, start: typeof fork, onExit: (id: string, exit: Exit) => void) => {
  const all = new Map<string, Held>()

  const release = (id: string): void => {
    const held = all.get(id)
    all.delete(id)
    if (held) for (const fd of [held.master, held.spool, held.slave]) closeSync(fd)
  }

  const spawn = (order: SpawnOrder): KeptRun => {
    const { id, run: number, offset, sparing, helper, spoolBytes } = order
    release(id)
    const spool = calls.makeMemory(spoolBytes)
    const undo = [() => closeSync(spool)]
    try {
      const ended = (code: number, signal: number): void => {
        const { run } = all.get(id) ?? {}
        if (run?.pid === child.pid) onExit(id, (run.exit = { code, signal }))
      }
      const { child, withheld } = spawnWithLimits(order, id, (launch) => start(launch, order, ended, helper))
      const { fd: master, pid, pty: tty } = child
      undo.push(() => {
        sendSignal(pid, "SIGKILL")
        closeSync(master)
      })
      const slave = openSync(tty, constants.O_RDWR | constants.O_NOCTTY)
      const run = { id, run: number, offset, sparing, pid, tty, startedAt: Date.now(), withheld, notes: {} }
      all.set(id, { run, master, spool, slave })
      return run
    } catch (error) {
      for (const step of undo) step()
      throw error
    }
  }

  return {
    spawn,
    release,
    list: (): Array<KeptRun> => Array.from(all.values(), ({ run }) => run),

    descriptorsOf: (id: string): Array<number> => {
      const held = all.get(id)
      if (!held) throw new Error(`no run of ${id} is held`)
      return [held.master, held.spool]
    },

    note: (id: string, key: string, value: string | undefined): void => {
      const notes = all.get(id)?.run.notes ?? {}
      if (value === undefined) delete notes[key]
      else notes[key] = value
    },

    /** Ends every run's processes, for when no daemon will come to stop them in order. */
    endAll: async (): Promise<void> => {
      const sweeps = Array.from(all.values(), ({ run: { id, pid, exit, sparing } }) => {
        const tree = makeProcessTree(id)
        if (!exit) tree.lead(pid)
        const sweep = tree.sweep({ graceMs: defaultGraceMs, sparing })
        // Nobody is left to read the terminal, so it is hung up.
        if (!exit) unblockExitDuring(sweep, pid, () => release(id))
        return sweep
      })
      await Promise.allSettled(sweeps)
    },
  }
}
