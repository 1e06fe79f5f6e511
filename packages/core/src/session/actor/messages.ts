import type { Cause } from "effect/Cause"
import type { Effect } from "effect/Effect"
import type { Result } from "effect/Result"
import type { Scope } from "effect/Scope"
import type { CannotSpawn, Unreachable } from "../../domain/errors.ts"
import type { ExitStatus, Info } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { InputOrigin, UpdateRequest } from "../../domain/requests.ts"
import type { InputError } from "../../domain/sessions.ts"
import type { SweepResult, TreeSweep } from "../../process/tree.ts"
import type { Reply } from "../../runtime/mailbox.ts"
import type { StopNote } from "./handover.ts"
import type { SizeEvent } from "./size.ts"

/** How to end a run. */
export interface StopPlan {
  /** What the next daemon needs in order to finish the stop. */
  readonly note: StopNote
  /** Presses the stop's keys, if it has any, and says how the sweep is to go. This runs beside the actor's mailbox. */
  readonly begin: Effect<TreeSweep>
}

/** Ends the current run, if any, and begins the next. */
export interface Start {
  readonly _tag: "Start"
  /** Default: what the session ran before. */
  readonly launch: Launch | undefined
  /** Arguments for this run alone, which reopen the conversation of the run before. */
  readonly reopeningArgs?: ReadonlyArray<string> | undefined
  /** End whatever the program leaves behind, before its exit is announced. */
  readonly sweepOnExit: boolean
  /** The shared servers to spare, if the run is ended by a defect or by the death of its owner. */
  readonly sparing: TreeSweep["sparing"]
  readonly plan: StopPlan
  readonly reply: Reply<Info, CannotSpawn | Unreachable>
}

/** Ends the run. `Close` then ends the session too, whether or not the run could be ended. */
export interface Stop {
  readonly _tag: "Stop" | "Close"
  readonly plan: StopPlan
  readonly reply: Reply<Info, Unreachable>
}

/** A sweep has ended, and has named what is left. `round` tells it from a sweep that was cancelled too late. */
export interface Swept {
  readonly _tag: "Swept"
  readonly round: number
  readonly result: Result<SweepResult, Unreachable>
}

/** A run's coding agent has been found to be in a conversation. Its `id` is null if no record has its turn. */
export interface ConversationFound {
  readonly _tag: "Conversation"
  readonly run: number
  readonly agent: string
  readonly id: string | null
  /** In a shell: the offset of the command that was running when the search began. */
  readonly from?: number | undefined
}

/** Bytes to type into one run. */
export interface Input {
  readonly _tag: "Input"
  readonly run: number
  readonly data: Uint8Array
  /** For a person's keys, which the typist may send more than once. */
  readonly origin?: InputOrigin | undefined
  /** For the input of `exec`: the command that it runs. */
  readonly command?: string | undefined
  /** Whether the terminal reads lines, if the sender has just asked. */
  readonly isLineMode?: boolean | undefined
  /** The longest line that the sender goes on to send. */
  readonly longestLine?: number | undefined
  /** Called once the input would survive a crash of the daemon, or with the reason why none of it was typed. */
  readonly done?: ((error?: InputError) => void) | undefined
}

/**
 * The messages that an idle actor takes in the sender's stack: waking its fiber would be a tenth of an echo's time.
 * Output waits in its own queue, and `OutputReady` only stands for it, so a flood cannot delay a stop.
 */
export type Urgent = Input | { readonly _tag: "OutputReady" }

/** All that a session's actor can be told. */
export type Message =
  | Start
  | Stop
  | Swept
  | Urgent
  | ConversationFound
  | { readonly _tag: "Size"; readonly event: SizeEvent }
  /** A reader of the log, or a wait that keeps the output, has come, which ends the wait of `hold: true`. */
  | { readonly _tag: "ReleaseHold" }
  /**
   * Asks for the token with which a shell that has no marks can be given them. A shell with marks keeps its `token`.
   */
  | { readonly _tag: "Invite"; readonly token?: string; readonly reply: Reply<string> }
  | { readonly _tag: "Update"; readonly changes: Omit<UpdateRequest, "id">; readonly reply: Reply<Info> }
  /** A wait that asks a person to act has begun, or ended. */
  | { readonly _tag: "AskPerson"; readonly message: string; readonly isOpen: boolean; readonly reply: Reply<void> }
  | { readonly _tag: "Viewer"; readonly delta: 1 | -1; readonly reply: Reply<void> }
  /** Reads the terminal now, without waiting to hear that there is output. */
  | { readonly _tag: "Poll"; readonly reply: Reply<void> }
  /** Rebuilds the buffer and the screen of a session from an earlier daemon, unless that has been done. */
  | { readonly _tag: "Replay"; readonly reply: Reply<void, Unreachable> }
  /** `scope` identifies the run whose program has exited. */
  | { readonly _tag: "ProgramExited"; readonly scope: Scope; readonly status: ExitStatus }
  /** The terminal has taken some of the input that had to wait. */
  | { readonly _tag: "InputRead" }
  | { readonly _tag: "KeeperLost" }
  /** The daemon begins to stop, perhaps because of a signal that the programs get too. */
  | { readonly _tag: "Shutdown"; readonly isSignalled: boolean }
  /** The screen is due for a look. `since` is where the output ended a pause ago. */
  | { readonly _tag: "Look"; readonly since: number }
  /** Writing the session's files has failed with this error, or with `null` works again. */
  | { readonly _tag: "Stored"; readonly error: string | null }
  /** Work that was done outside the actor's fiber has thrown. */
  | { readonly _tag: "Defect"; readonly cause: Cause<never> }
