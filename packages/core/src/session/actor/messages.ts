import type { Cause } from "effect/Cause"
import type { Result } from "effect/Result"
import type { Size } from "../../domain/basics.ts"
import type { CannotSpawn, Unreachable } from "../../domain/errors.ts"
import type { ExitStatus, Info } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { UpdateRequest } from "../../domain/requests.ts"
import type { SweepOptions } from "../../process/sweep.ts"
import type { Reply } from "../../runtime/mailbox.ts"

export interface RunOptions {
  readonly launch: Launch
  /** End whatever the program leaves behind, before its exit is announced. */
  readonly sweepOnExit: boolean
}

/** Ends the run, if there is one, and begins the next. */
export interface Start {
  readonly _tag: "Start"
  readonly options: RunOptions
  readonly how: SweepOptions
  readonly reply: Reply<Info, CannotSpawn | Unreachable>
}

/** Ends the run. `Close` then ends the session too, whether or not the run could be ended. */
export interface Stop {
  readonly _tag: "Stop" | "Close"
  readonly how: SweepOptions
  readonly reply: Reply<Info, Unreachable>
}

/** A sweep has ended. `Survived` follows if the program's exit does not. Both are void unless `round` is current. */
export interface SweepNews {
  readonly _tag: "Swept" | "Survived"
  readonly round: number
  readonly result: Result<Info["survivors"], Unreachable>
}

/** The messages that an idle actor takes in the sender's stack: waking its fiber would be a tenth of an echo's time. */
export type Urgent =
  /** Output waits in its own queue, and this only stands for it, so a flood cannot delay a stop. */
  | { readonly _tag: "OutputReady" }
  | { readonly _tag: "Input"; readonly run: number; readonly data: Uint8Array; readonly reply?: Reply<void> }

/** All that a session's actor can be told. */
export type Message =
  | Start
  | Stop
  | SweepNews
  | Urgent
  | { readonly _tag: "Resize"; readonly size: Size }
  | { readonly _tag: "Update"; readonly changes: Omit<UpdateRequest, "id">; readonly reply: Reply<Info> }
  | { readonly _tag: "Viewer"; readonly more: 1 | -1; readonly reply: Reply<void> }
  /** Reads the terminal now, without waiting to hear that there is output. */
  | { readonly _tag: "Poll"; readonly reply: Reply<void> }
  | { readonly _tag: "Replay"; readonly reply: Reply<void, Unreachable> }
  | { readonly _tag: "ProgramExited"; readonly run: number; readonly status: ExitStatus }
  | { readonly _tag: "InputRead" }
  | { readonly _tag: "Look"; readonly since: number }
  | { readonly _tag: "Stored"; readonly error: string | null }
  /** Work that was done outside the actor's fiber has thrown. */
  | { readonly _tag: "Defect"; readonly cause: Cause<never> }
