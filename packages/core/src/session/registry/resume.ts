// The part of `resume` that restarts plain shells. The supervisor brings back the sessions that it supervises.
import * as Effect from "effect/Effect"
import * as Semaphore from "effect/Semaphore"
import { existsSync } from "node:fs"
import type { Resumed } from "../../domain/info.ts"
import type { DamagedRecord } from "../../store/store.ts"
import { isPlainShell, readShellFile } from "../actor/shell-resume.ts"
import type { LiveSession } from "../session.ts"

const oneAtATime = Semaphore.makeUnsafe(1)

const resumeShell = (session: LiveSession): Effect.Effect<Array<Resumed>> => {
  const { info } = session.view
  const { id, name, stack } = info
  if (info.status !== "exited" || !info.resumable || !isPlainShell({ info })) return Effect.succeed([])
  const folder = readShellFile(session.files, info.run)?.folder
  return Effect.match(session.start({}, { cwd: folder !== undefined && existsSync(folder) ? folder : undefined }), {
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

/** Starts the shells again that were ended by the stop or the death of a daemon, each in its last folder. */
export const resumeShells = (
  sessions: ReadonlyArray<LiveSession>,
  damaged: ReadonlyArray<DamagedRecord>,
): Effect.Effect<Array<Resumed>> =>
  Effect.forEach(sessions, resumeShell).pipe(
    Effect.map((results) => [...results.flat(), ...damaged.map(failureOf)]),
    oneAtATime.withPermit,
  )
