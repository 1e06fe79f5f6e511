import * as Context from "effect/Context"
import type { Effect } from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Size } from "../domain/basics.ts"
import type { CannotSpawn, Unreachable } from "../domain/errors.ts"
import type { ExitStatus, Usage } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import type { InputOrigin } from "../domain/requests.ts"
import type { Foreground } from "../process/foreground.ts"
import type { LineMode } from "../process/libc-terminal.ts"
import type { SweepResult, TreeSweep } from "../process/tree.ts"

/** What a terminal tells its owner. */
export interface TerminalHooks {
  /** The output queue has a batch that is worth taking. This is not called again until the batch has been taken. */
  readonly onOutput: () => void
  /** The program ended. Its last output may still be unread: see `drain`. */
  readonly onExit: (status: ExitStatus) => void
  /** The keeper of the run has died. The program goes on, but its exit status will not be known. */
  readonly onKeeperLost: () => void
  /** Input that had to wait has moved on. */
  readonly onInputProgress: () => void
}

/** A program on a terminal, with a bounded queue for its output. While the queue is full, the program is held back. */
export interface Terminal {
  readonly pid: number
  /** The program is a script in this process, which prints and reads without delay. */
  readonly isScripted?: boolean | undefined
  /** The parts of the launch's `inherit` that the program could not be given. */
  readonly withheld: ReadonlyArray<string>
  /**
   * Shows all queued output to `use`, whose argument is valid only during the call, and drops as many bytes as it
   * returns. Says whether the queue is now empty.
   */
  takeOutput(use: (batch: Uint8Array) => number): boolean
  /** Drops the queued output before this offset in the run, and gives the offset of the next byte. */
  skipTo(offset: number): number
  /** Leaves a note in memory for whoever adopts the run. Without a value, withdraws it. */
  note(key: string, value?: unknown): void
  /** The folder of the program itself, where that can be learnt at once. */
  folder(): string | undefined
  /** Queues what the program has printed by now, as far as there is room. */
  poll(): void
  /** After the exit: queues all that the program printed. */
  readonly drain: Effect<void>
  /** Queues input without limit: the caller checks `pendingInput`. */
  write(data: Uint8Array, origin?: InputOrigin): void
  /** How many bytes of a typist have been queued, under any daemon. NaN if a crash has left that in doubt. */
  typedBy(typist: number): number
  /** Calls back once the input so far would survive the death of this process, if the program does. */
  whenSafe(callback: () => void): void
  /** An earlier daemon died in the middle of a write, so the input that waited behind it could not be typed. */
  readonly hasLostInput?: boolean | undefined
  /** Says that someone has typed, so the next output is likely an echo, and is not to be delayed. */
  expectEcho(): void
  pendingInput(): number
  resize(size: Size): void
  /** Signals the program's process group. */
  signal(signal: string): Effect<void, Unreachable>
  /** False from the moment that the program is sure to die, which can be well before `onExit`. */
  isAlive(): boolean
  readonly lineMode: Effect<LineMode>
  /** As `lineMode`, where that can be learnt at once. */
  lineModeNow(): LineMode | undefined
  setEcho(isOn: boolean): Effect<void, Unreachable>
  /** Turns lines, echo and the keys that signal back on, for a program that cannot. */
  readonly leaveRawMode: Effect<void>
  /** In line mode: whether some program is blocked in a read of the terminal. Undefined where that cannot be learnt. */
  isAwaitingLine(): boolean | undefined
  /** Whether the terminal holds input that the program could read and has not. */
  readonly hasUnreadInput: Effect<boolean>
  /** The terminal's foreground process group; undefined if that cannot be learnt. */
  readonly foreground: Effect<Foreground | undefined>
  /** Whether a group that `foreground` has named still has a process. */
  hasGroup(group: number): boolean
  /** Sends SIGKILL to a group that `foreground` has named. */
  killGroup(group: number): void
}

/** Where in its session a run starts. */
export interface RunStart {
  readonly run: number
  /** How many bytes the earlier runs have printed. */
  readonly offset: number
  /** The shared servers to spare, if the run's processes are swept because their host has died. */
  readonly sparing: TreeSweep["sparing"]
}

/** A run that an earlier owner has begun, and whose end it has not recorded. */
export interface HeldRun extends RunStart {
  readonly pid: number
  readonly startedAt: number
  readonly notes: ReadonlyMap<string, unknown>
}

/** The processes of one session, over all its runs. */
export interface SessionProcesses {
  /** Starts a program. Closing the scope hangs up its terminal, and says that its end has been recorded. */
  spawn(launch: Launch, size: Size, hooks: TerminalHooks, runStart: RunStart): Effect<Terminal, CannotSpawn, Scope>
  /** As `spawn`, but takes over the session's held run. */
  adopt(hooks: TerminalHooks): Effect<Terminal, CannotSpawn, Scope>
  /** Ends all the session's processes within a bounded time after the grace period, and names any that are left. */
  sweep(options: TreeSweep): Effect<SweepResult, Unreachable>
  /** The processes that a sweep would end now, each as `name (pid)`. Absent where programs cannot leave any. */
  leftovers?(sparing: TreeSweep["sparing"]): Effect<ReadonlyArray<string>, Unreachable>
  readonly usage: Effect<Omit<Usage, "id">, Unreachable>
}

/** All that sessions need of the operating system. */
export class PtyHost extends Context.Service<
  PtyHost,
  {
    /** Fails if the program could not be started. */
    check(launch: Launch): Effect<void, CannotSpawn>
    /** `tag` identifies a session's processes. It is the session's id, unless the home is a copy. */
    processesOf(tag: string): SessionProcesses
    /** The held runs, by their sessions' tags. Absent unless this host has taken over from another. */
    readonly held?: ReadonlyMap<string, HeldRun> | undefined
    /** Ends a held run that is not to be adopted. */
    abandon?(tag: string): void
  }
>()("@ptyard/core/PtyHost") {}
