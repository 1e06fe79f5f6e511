// A worktree that lasts as long as a scope.
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { existsSync } from "node:fs"
import type { InvalidRequest, Unreachable } from "../domain/errors.ts"
import type { Sessions } from "../domain/sessions.ts"
import type { ProcessSupervisor } from "../supervisor/service.ts"
import { type Added, type AddRequest, checkOut, setUp } from "./add.ts"
import type { WorktreeError } from "./error.ts"
import { archiveAllIn, remove, stopAllIn } from "./remove.ts"

/** A worktree for a scope. */
export interface MakeRequest extends AddRequest {
  /** When the scope closes, remove the checkout even if it has unsaved work. */
  readonly discard?: boolean | undefined
}

/** A worktree whose sessions end when its scope closes. */
export interface Handle extends Added {
  /** Makes the checkout outlast the scope. */
  readonly keep: Effect.Effect<void>
}

/**
 * `add` as a scoped resource. Closing the scope ends the worktree's stacks and sessions, and removes its checkout. A
 * checkout with unsaved work is kept instead, and a warning says where. The branch always stays.
 */
export const make: (
  request: MakeRequest,
) => Effect.Effect<Handle, WorktreeError | InvalidRequest | Unreachable, Sessions | ProcessSupervisor | Scope> =
  Effect.fnUntraced(function* ({ discard, ...request }) {
    let isKept = false
    const made = yield* Effect.acquireRelease(checkOut(request), ({ folder, repository }) => {
      const endSessions = Effect.andThen(stopAllIn(folder), archiveAllIn(folder))
      const removal = Effect.catchTag(
        remove({ branch: folder, cwd: repository.main.folder, force: discard }),
        "WorktreeError",
        ({ message }) => Effect.andThen(existsSync(folder) ? Effect.logWarning(message) : Effect.void, endSessions),
      )
      return Effect.orDie(isKept ? endSessions : Effect.asVoid(removal))
    })
    const keep = Effect.sync(() => {
      isKept = true
    })
    return { ...(yield* setUp(made, Effect.logDebug, false)), keep }
  })
