// What goes into `update`, and what comes out of it beside the model.
import type {
  CreateRequest,
  HostStatus,
  Info,
  ScreenState,
  SessionEvent,
  ShellCommand,
  Size,
  StackSource,
  Usage,
  Workspace,
} from "@ptyard/core"
import type { Bytes, Input } from "../tty/input.ts"
import type { EndAction, Hit, Model, WorkspaceRef } from "./model.ts"

/** An event that `update` handles. */
export type Message =
  | { readonly kind: "input"; readonly input: Input }
  | { readonly kind: "tick" }
  /** A full-screen attach has ended without the detach key: with its program, whose session is then `info`, or else for `error`. */
  | { readonly kind: "attach-ended"; readonly id: string; readonly info?: Info | undefined; readonly error?: string }
  /** Keys for a session could not be delivered, or their delivery could not be confirmed. */
  | { readonly kind: "typing-lost"; readonly id: string; readonly message: string }
  | { readonly kind: "detached" }
  | { readonly kind: "window"; readonly size: Size }
  | { readonly kind: "event"; readonly event: SessionEvent }
  | { readonly kind: "lost"; readonly reason: string }
  | { readonly kind: "hosts"; readonly hosts: ReadonlyArray<HostStatus> }
  | {
      readonly kind: "workspaces"
      readonly workspaces: ReadonlyArray<Omit<Workspace, "sessions" | "running" | "attention">>
    }
  | { readonly kind: "copied"; readonly text: string; readonly notice: string }
  | { readonly kind: "usage"; readonly usage: ReadonlyArray<Usage> }
  | { readonly kind: "screen"; readonly id: string; readonly screen: ScreenState }
  | { readonly kind: "stack-offer"; readonly text: string }
  | { readonly kind: "stack-started"; readonly workspace: WorkspaceRef }
  | { readonly kind: "notice"; readonly text: string; readonly bad: boolean }
  | { readonly kind: "warning"; readonly text: string }
  | { readonly kind: "retract"; readonly text: string }
  | { readonly kind: "hits"; readonly hits: ReadonlyArray<Hit>; readonly total: number; readonly done: boolean }
  | Answer

/** The messages that end `busy`. */
export type Answer =
  | { readonly kind: "accepted"; readonly info: Info }
  | { readonly kind: "refused"; readonly reason: string }
  | {
      readonly kind: "history"
      readonly id: string
      readonly screen: ScreenState
      readonly commands?: ReadonlyArray<ShellCommand>
      readonly replay: ReadonlyArray<Input>
    }
  | { readonly kind: "log"; readonly id: string; readonly lines: ReadonlyArray<string>; readonly at: number }

/** A side effect that `update` asks the runtime to perform. */
export type Command =
  | { readonly kind: "quit" | "redraw" | "stop-search" | "read-workspaces" }
  /**
   * Starts a stack. `stack` is the selected session's, if it has one, and `source` is where that was read from, if
   * known. Otherwise it is the stack of the workspace with this `folder`.
   */
  | { readonly kind: "up"; readonly stack?: string; readonly source?: StackSource; readonly folder?: string }
  | { readonly kind: EndAction | "attach" | "seen" | "archive"; readonly id: string }
  /** Ends several sessions. `stack` is given if they are the whole of that stack. */
  | { readonly kind: "end-all"; readonly how: EndAction; readonly ids: ReadonlyArray<string>; readonly stack?: string }
  | { readonly kind: "copy-output"; readonly id: string; readonly command: ShellCommand }
  | { readonly kind: "fit"; readonly id: string; readonly size: Size }
  | { readonly kind: "write"; readonly id: string; readonly run: number; readonly data: Bytes }
  | { readonly kind: "copy"; readonly text: string }
  | { readonly kind: "search"; readonly query: string; readonly ids: ReadonlyArray<string> }
  | Request

/** The commands that get an `Answer`. */
export type Request =
  /** Starts a session in a workspace, by default the dashboard's own. With `near`, it starts where that session is now. */
  | {
      readonly kind: "create"
      readonly request: CreateRequest
      readonly workspace?: WorkspaceRef | undefined
      readonly near?: Pick<Info, "id" | "cwd"> | undefined
    }
  | { readonly kind: "paste"; readonly id: string; readonly text: string }
  | { readonly kind: "rename"; readonly id: string; readonly name: string }
  | { readonly kind: "resize"; readonly id: string; readonly size: Size; readonly autoSize: boolean }
  | { readonly kind: "read-history"; readonly id: string; readonly replay: ReadonlyArray<Input> }
  | { readonly kind: "read-log"; readonly hit: Hit }

/** The next model, and the commands to perform. */
export type Step = readonly [model: Model, ...commands: ReadonlyArray<Command>]

/** Sends a request, and holds input back until its answer. */
export const sendRequest = (model: Model, request: Request): Step => [{ ...model, busy: true }, request]
