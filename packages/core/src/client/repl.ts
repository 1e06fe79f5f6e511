import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type { EvalRequest } from "../domain/requests.ts"
import type { ExecError } from "../domain/sessions.ts"
import type { Session } from "./session.ts"

/** How to tell that a REPL is ready. `timeout` is for the first prompt, and the default for each `eval`. */
export type ReplOptions = Omit<EvalRequest, "id" | "text">

/** A program that answers line by line at a prompt. Any number of fibers can share it. */
export interface Repl {
  readonly session: Session
  /** Types the text when its turn has come, and gives the answer. If it is interrupted, so is the REPL. */
  readonly eval: (
    text: string,
    options?: { readonly timeout?: Duration.Input | undefined },
  ) => Effect.Effect<string, ExecError>
}

/** Ways to get a `Repl`. */
export const Repl = {
  /** Waits until the session's program is at its prompt. */
  make: (session: Session, options: ReplOptions): Effect.Effect<Repl, ExecError> =>
    Effect.as(session.eval(undefined, options), {
      session,
      eval: (text, more) => session.eval(text, { ...options, ...more }),
    } satisfies Repl),
}
