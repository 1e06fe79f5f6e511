import type { EndedBy, ExitStatus } from "../../domain/info.ts"

/** How a run came to its end. */
export interface RunEnd {
  readonly by: EndedBy
  readonly status: ExitStatus
  readonly survivors: ReadonlyArray<string>
}

/** A run's life: `Running → Stopping → Draining → Exited`. A program that ends by itself may skip `Stopping`. */
export type Phase =
  | { readonly _tag: "Running" }
  /** Waiting for both the program's exit and the end of the sweep, which come in either order. */
  | ({ readonly _tag: "Stopping"; readonly by: EndedBy } & Partial<RunEnd>)
  /** Nothing runs any more, but the last output is not yet in the buffer. */
  | ({ readonly _tag: "Draining" } & RunEnd)
  | ({ readonly _tag: "Exited" } & RunEnd)

export type PhaseEvent =
  | { readonly _tag: "StopAsked"; readonly by: EndedBy }
  /** With `sweep`, whatever the program left behind is ended before its exit is announced. */
  | { readonly _tag: "ProgramExited"; readonly status: ExitStatus; readonly sweep: boolean }
  | { readonly _tag: "Swept"; readonly survivors: ReadonlyArray<string> }
  /** The exit did not follow the sweep: the program cannot be ended, and its run goes on. */
  | { readonly _tag: "Survived" }
  | { readonly _tag: "Drained" }

const settle = (phase: Extract<Phase, { _tag: "Stopping" }>): Phase =>
  phase.status && phase.survivors
    ? { _tag: "Draining", by: phase.by, status: phase.status, survivors: phase.survivors }
    : phase

export const transition = (phase: Phase, event: PhaseEvent): Phase => {
  switch (phase._tag) {
    case "Running":
      if (event._tag === "StopAsked") return { _tag: "Stopping", by: event.by }
      if (event._tag !== "ProgramExited") return phase
      return settle({
        _tag: "Stopping",
        by: "program",
        status: event.status,
        ...(event.sweep ? {} : { survivors: [] }),
      })
    case "Stopping":
      // A stop outranks a restart that is under way: a process that the user stopped stays stopped.
      if (event._tag === "StopAsked") return event.by === "stop" ? { ...phase, by: "stop" } : phase
      if (event._tag === "ProgramExited") return settle({ ...phase, status: event.status })
      if (event._tag === "Survived") return { _tag: "Running" }
      return event._tag === "Swept" ? settle({ ...phase, survivors: event.survivors }) : phase
    case "Draining":
      return event._tag === "Drained" ? { ...phase, _tag: "Exited" } : phase
    case "Exited":
      return phase
  }
}
