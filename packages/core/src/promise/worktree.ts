/// <reference lib="esnext.disposable" preserve="true" />
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import type { RunRequest, RunResult } from "../client/run.ts"
import { Session } from "../client/session.ts"
import { ProcessSupervisor } from "../supervisor/service.ts"
import type { Added, MakeRequest } from "../worktree/index.ts"
import { type Abortable, promised, withoutSignal } from "./bridge.ts"
import { held } from "./open.ts"

/** A git worktree whose stack is ready. */
export interface Worktree extends Added, AsyncDisposable {
  /** Runs a program there to its exit, with the stack's variables. */
  run(request: Omit<RunRequest, "cwd" | "baseEnv"> & Abortable): Promise<RunResult>
  /** Makes the checkout outlast `close`. */
  keep(): void
  /** Ends its stack and sessions, and removes the checkout. One with unsaved work is kept, with a warning. */
  close(): Promise<void>
}

/** Adds a git worktree, and runs its stack in this process, with no daemon. */
export const makeWorktree: (request: MakeRequest & Abortable) => Promise<Worktree> = promised((request) =>
  held(Scope.makeUnsafe(), (close) =>
    Effect.gen(function* () {
      const { layer } = yield* Effect.promise(() => import("../session/layer.ts"))
      const { make } = yield* Effect.promise(() => import("../worktree/index.ts"))
      const services = yield* Layer.build(Layer.provide(ProcessSupervisor.layer, layer))
      const { keep, ...added } = yield* Effect.provide(make(withoutSignal(request)), services)
      return {
        ...added,
        run: promised((job) =>
          Effect.provide(Session.run({ ...withoutSignal(job), cwd: added.folder, baseEnv: added.env }), services),
        ),
        keep: () => Effect.runSync(keep),
        close: promised(() => close),
        [Symbol.asyncDispose]: promised(() => close),
      } satisfies Worktree
    }),
  ),
)
