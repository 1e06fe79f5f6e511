// Runs the user's `onAttention` command, whether or not a terminal is open.
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import { afterEvent, makeNewsFinder } from "../client/notifier.ts"
import type { Info } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { check } from "../supervisor/checks.ts"

const limit = "30 seconds"
const mostAtOnce = 4

export const followAttention = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  command: () => string | undefined,
  launchOf: (id: string) => Launch | undefined,
) {
  const running = yield* FiberMap.make<string, void, never>()
  const turns = Semaphore.makeUnsafe(mostAtOnce)
  const newsIn = makeNewsFinder()

  /** The command gets the session's environment, which has what a notifier needs to find the desktop. */
  const run = ({ id, name, attention }: Info, line: string) => {
    const { env, inherit } = launchOf(id) ?? {}
    const told = {
      PTYARD_NAME: name,
      PTYARD_EVENT: attention?.reason ?? "",
      PTYARD_EVIDENCE: attention?.evidence ?? "",
    }
    const hook = check({ exec: ["/bin/sh", "-c", line] }, { cwd: "/", env: { ...env, ...told }, inherit }, limit).pipe(
      Effect.flatMap((seen) => (seen ? Effect.logWarning(`onAttention failed for "${name}" (${seen})`) : Effect.void)),
      turns.withPermit,
    )
    return FiberMap.run(running, `${id} ${told.PTYARD_EVENT}`, hook, { onlyIfMissing: true })
  }

  /** Only the sessions that need a person are kept, so that an event costs the same however many sessions there are. */
  let needy: ReadonlyArray<Info> = []
  const follow = Stream.runForEach(sessions.events({ listed: true }), (event) => {
    needy = afterEvent(needy, event).filter(({ attention }) => attention !== null)
    const [news, line] = [newsIn(needy), command()]
    return line ? Effect.forEach(news, (info) => run(info, line), { discard: true }) : Effect.void
  })
  yield* Effect.forkScoped(Effect.ignore(follow), { startImmediately: true })
})
