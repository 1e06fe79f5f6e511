// The part of `resume` that restarts shells and coding agents. The supervisor brings back the sessions that it supervises.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { existsSync } from "node:fs"
import type { Resumed } from "../../domain/info.ts"
import type { DamagedRecord } from "../../store/store.ts"
import { isPlainShell, readShellFile } from "../actor/shell-resume.ts"
import { isPlainAgent } from "../conversation/reopen.ts"
import type { LiveSession } from "../session.ts"

const oneAtATime = Semaphore.makeUnsafe(1)

const resumeSession = (session: LiveSession): Effect.Effect<Array<Resumed>> => {
  const record = session.record()
  const { id, name, stack, status, resumable, run } = record.info
  const isShell = isPlainShell(record)
  if (status !== "exited" || !resumable || !(isShell || isPlainAgent(record))) return Effect.succeed([])
  const folder = readShellFile(session.files, run)?.folder
  const startShell = session.start({}, { cwd: folder !== undefined && existsSync(folder) ? folder : undefined })
  // A shell comes back even if the conversation in it cannot.
  const reopen = Effect.tapError(session.start({ resume: true }), () =>
    isShell && session.view.info.run === run ? startShell : Effect.void,
  )
  return Effect.match(record.conversation ? reopen : startShell, {
    onSuccess: () => [{ id, name, stack, error: null }],
    onFailure: ({ message }) => [{ id, name, stack, error: message }],
  })
}

/** A damaged record is reported as a failure, since nothing tells whether its session was running. */
const failureOf = ({ id, path }: DamagedRecord): Resumed => ({
  id,
  name: id,
  stack: null,
  error: `${path} is damaged, or from a later version; delete its folder to give the session up`,
})

/** Starts the shells and agents again that the stop or the death of a daemon has ended, each where it was. */
export const resumeSessions = (
  sessions: ReadonlyArray<LiveSession>,
  damaged: ReadonlyArray<DamagedRecord>,
): Effect.Effect<Array<Resumed>> =>
  Effect.forEach(sessions, resumeSession).pipe(
    Effect.map((results) => [...results.flat(), ...damaged.map(failureOf)]),
    oneAtATime.withPermit,
  )
