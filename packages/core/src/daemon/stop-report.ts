import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { remarksOn } from "../client/remarks.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import type { StopReport } from "../protocol/greeting.ts"

/**
 * Follows the sessions from now on, and gives an effect that reports on their stop. It follows events because a session
 * may be removed as it ends, or swept twice.
 */
export const followStop = Effect.fnUntraced(function* (sessions: SessionsApi) {
  const list = Effect.orElseSucceed(sessions.list(), (): ReadonlyArray<Info> => [])
  const known = new Set((yield* list).flatMap(remarksOn))
  const remarks = new Set<string>()
  const latest = new Map<string, Info>()
  const note = (info: Info) => {
    latest.set(info.id, info)
    for (const remark of remarksOn(info)) if (!known.has(remark)) remarks.add(remark)
  }
  yield* Stream.runForEach(sessions.events(), (event) =>
    Effect.sync(() => event.type === "pty.updated" && note(event.properties.info)),
  ).pipe(Effect.ignore, Effect.forkDetach({ startImmediately: true }))

  return Effect.map(list, (infos): StopReport => {
    infos.forEach(note)
    const survivors = [...latest.values()].flatMap(({ name, survivors }) =>
      survivors.map((each) => `${each} of "${name}"`),
    )
    return { remarks: [...remarks], survivors }
  })
})
