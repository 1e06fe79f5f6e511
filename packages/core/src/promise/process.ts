/// <reference lib="esnext.disposable" preserve="true" />
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { Sessions } from "../domain/sessions.ts"
import type { Handle, Spec } from "../supervisor/process/index.ts"
import { ProcessSupervisor } from "../supervisor/service.ts"
import type { Readiness } from "../supervisor/spec.ts"
import { type Abortable, promised } from "./bridge.ts"
import { held } from "./open.ts"
import { type Session, wrap } from "./session.ts"

/** One check of readiness. It is made again while it throws or gives `false`. `signal` aborts when its time is up. */
type Check = (process: { readonly port: number; readonly signal: AbortSignal }) => unknown

/** A process to start: as for `Process.start` of `@ptyard/core`, but a check is a plain or an async function. */
export interface ProcessOptions extends Omit<Spec, "ready">, Abortable {
  readonly ready?: Check | RegExp | (Omit<Readiness, "askOwner"> & { readonly check?: Check | undefined }) | undefined
}

/** A supervised process that has become ready. */
export interface Process extends Omit<Handle, "session">, AsyncDisposable {
  readonly session: Session
  /** Ends the process and its whole tree. */
  close(): Promise<void>
}

const probeOf = (ready: ProcessOptions["ready"]): Spec["ready"] => {
  if (typeof ready === "function") return probeOf({ check: ready })
  if (ready instanceof RegExp || typeof ready?.check !== "function") return ready as Spec["ready"]
  const { check } = ready
  return { ...ready, check: (process) => Effect.promise(async (signal) => check(Object.assign(process, { signal }))) }
}

/** Starts a supervised process in this process, with no daemon, and waits until it is ready. */
export const startProcess: (options: ProcessOptions) => Promise<Process> = promised(
  ({ signal: _signal, ready, ...spec }: ProcessOptions) =>
    held(Scope.makeUnsafe(), (close) =>
      Effect.gen(function* () {
        const { layer } = yield* Effect.promise(() => import("../session/layer.ts"))
        const { start } = yield* Effect.promise(() => import("../supervisor/process/index.ts"))
        const services = yield* Layer.build(Layer.provide(ProcessSupervisor.layer, layer))
        const handle = yield* Effect.provide(start({ ...spec, ready: probeOf(ready) }), services)
        // The handle is extended and not copied, since its groups follow each run.
        return Object.assign(handle as Omit<Handle, "session">, {
          session: wrap(Context.get(services, Sessions), handle.session, close),
          close: promised(() => close),
          [Symbol.asyncDispose]: promised(() => close),
        })
      }),
    ),
)
