import type { Effect } from "effect/Effect"
import type { BufferView } from "../buffer/output-buffer.ts"
import type { SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { ActivityState, Info } from "../domain/info.ts"
import type { ShellView } from "../shell/tracker.ts"
import type { Emulator } from "../terminal/types.ts"
import type { InputRecord } from "./echo/index.ts"

/** One run of a session. Whoever holds this view learns how the run ended, even if the next run has begun by then. */
export interface RunView {
  /** The session's info at the exit, and the offset after the run's last byte. */
  readonly exit: { readonly info: Info; readonly offset: number } | undefined
  /** The offset at which the run last entered each state of activity, with the latest entry last. */
  readonly entries: ReadonlyMap<ActivityState, number>
  /**
   * The number of inputs to the run; the offset and monotonic time of the last input; and the number of the program's
   * queries that the terminal has answered.
   */
  readonly typed: { readonly inputs: number; readonly offset: number; readonly time: number; readonly answers: number }
  /** The program is a shell that was started with marks. */
  readonly hasMarks: boolean
  /**
   * An earlier daemon saved no state of this run's shells, and the log does not reach back far enough to rebuild that
   * state.
   */
  readonly isShellUnknown: boolean
}

/** A read-only view of a live session. */
export interface SessionView {
  readonly info: Info
  readonly buffer: BufferView
  readonly screen: Pick<
    Emulator,
    "read" | "lines" | "title" | "copied" | "pending" | "cursor" | "modes" | "snapshot" | "floodSnapshot"
  >
  readonly shell: ShellView
  /** The current or last run; the first, if there has been none. */
  readonly run: RunView
  /** Once the session has been removed: the error to give to callers. */
  readonly removed: SessionNotFound | undefined
  /**
   * Whether the supervisor calls the session ready and its program is not known to be ending, or the session was ready
   * and has completed.
   */
  isReady(): boolean
  /**
   * Waits until `check` returns something other than `undefined` or `false`. `check` is called now and at the end of
   * each of the actor's turns, so it must be cheap. The waiting fiber resumes later, outside the actor's turn.
   */
  until<A>(check: () => A | undefined | false): Effect<A>
}

/** The session that a wait is about. */
export interface Subject {
  readonly view: SessionView
  /** The remembered `send` and `keys` inputs of this run, oldest first. */
  readonly sentInputs: () => ReadonlyArray<InputRecord>
  /** Returns once the buffer has what the program had printed at the call, unless a lossless reader holds that back. */
  readonly catchUp: Effect<void, Unreachable>
  /** Ends the wait of `hold: true` for a reader that loses nothing. */
  readonly releaseHold: () => void
  /** Whether output is known never to arrive in pieces, so that a match at its very end need not wait for more. */
  readonly isOutputWhole: () => boolean
}
