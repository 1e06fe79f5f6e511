import type { Effect } from "effect/Effect"
import type { BufferView } from "../buffer/output-buffer.ts"
import type { SessionNotFound, Unreachable } from "../domain/errors.ts"
import type { ActivityState, Info } from "../domain/info.ts"
import type { ShellView } from "../shell/tracker.ts"
import type { Emulator } from "../terminal/types.ts"
import type { Mark } from "./echo/index.ts"

/** One run of a session. Whoever holds it learns how it ended, even if the next has begun by the time they look. */
export interface RunView {
  /** The session's info at the exit, and the offset after the run's last byte. */
  readonly exit: { readonly info: Info; readonly offset: number } | undefined
  /** The offset at which it last entered each state of activity, with the latest entry last. */
  readonly entries: ReadonlyMap<ActivityState, number>
  /** How often it has been typed into, and where and when last, on the monotonic clock; and how many of its queries the terminal has answered. */
  readonly typed: { readonly inputs: number; readonly offset: number; readonly time: number; readonly answers: number }
  /** It is a shell that was started with marks. */
  readonly hasMarks: boolean
  /** An earlier daemon has left no word of its shells, and its log does not reach back far enough to tell. */
  readonly isShellUnknown: boolean
}

/** What can be seen of a live session. None of it changes the session. */
export interface SessionView {
  readonly info: Info
  readonly buffer: BufferView
  readonly screen: Pick<
    Emulator,
    "read" | "lines" | "title" | "copied" | "cursor" | "modes" | "snapshot" | "floodSnapshot"
  >
  readonly shell: ShellView
  /** The current or last run; the first, if there has been none. */
  readonly run: RunView
  /** The error for those who still ask, once the session has been removed. */
  readonly removed: SessionNotFound | undefined
  /** Whether its supervisor calls it ready and its program is not known to be ending; or it has completed, ready. */
  isReady(): boolean
  /**
   * Waits until `check` gives something other than `undefined` or `false`. It is called now and at the end of each of
   * the actor's turns, so it must be cheap. The fiber goes on later, on a turn of its own.
   */
  until<A>(check: () => A | undefined | false): Effect<A>
}

/** The session that a wait is about. */
export interface Subject {
  readonly view: SessionView
  /** The `send` and `keys` of this run that are remembered, oldest first. */
  readonly marks: () => ReadonlyArray<Mark>
  /** Returns once the buffer has what the program had printed at the call, unless a lossless reader holds that back. */
  readonly catchUp: Effect<void, Unreachable>
}
