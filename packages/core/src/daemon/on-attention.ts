// Runs the user's `onAttention` command, whether or not a terminal is open.
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Result from "effect/Result"
import * as Semaphore from "effect/Semaphore"
import * as Stream from "effect/Stream"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { afterEvent, makeNewsFinder } from "../client/notifier.ts"
import type { Info } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { runFolder } from "../home/paths.ts"
import { replaceFile } from "../store/files.ts"
import { check } from "../supervisor/checks.ts"
import { makeCrashNews, type ToldLoops } from "./crash-news.ts"

const limit = "30 seconds"
const mostAtOnce = 4

/** If the file cannot be read or written, the next daemon only tells of a loop once more. */
const toldLoopsIn = (home: string): ToldLoops => {
  const path = join(runFolder(home), "crash-loops")
  const text = Result.getOrElse(
    Result.try(() => readFileSync(path, "utf8")),
    () => "",
  )
  return {
    earlier: text.match(/\S+/g) ?? [],
    save: (ids) => Result.try(() => replaceFile(path, ids.join("\n"), { sync: false })),
  }
}

/** Calls `tell` for each new reason that a session has for attention, and once for a crash loop. */
export const followNews = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  tell: (info: Info) => Effect.Effect<unknown>,
  toldLoops: ToldLoops,
) {
  const newsIn = makeNewsFinder()
  const crashNews = yield* makeCrashNews(tell, toldLoops)

  /** Only the sessions that need a person are kept, so that an event costs the same however many sessions there are. */
  let needy: ReadonlyArray<Info> = []
  const follow = Stream.runForEach(sessions.events({ listed: true }), (event) => {
    needy = afterEvent(needy, event).filter(({ attention }) => attention !== null)
    const news = new Set(newsIn(needy))
    const see = (info: Info) => crashNews.see(info, news.has(info))
    const { type, properties } = event
    if (type === "pty.listed") return Effect.forEach(properties.sessions, see)
    if (type === "pty.deleted") return crashNews.removed(properties.id)
    return type === "pty.created" || type === "pty.updated" ? see(properties.info) : Effect.void
  })
  yield* Effect.forkScoped(Effect.ignore(follow), { startImmediately: true })
})

/** Runs `command` for the news that `followNews` finds, until the scope closes. */
export const followAttention = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  command: () => string | undefined,
  launchOf: (id: string) => Launch | undefined,
  home: string,
) {
  const running = yield* FiberMap.make<string, void, never>()
  const turns = Semaphore.makeUnsafe(mostAtOnce)

  /** The command gets the session's environment, which has what a notifier needs to find the desktop. */
  const run = ({ id, name, attention }: Info) => {
    const line = command()
    if (!line) return Effect.void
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

  yield* followNews(sessions, run, toldLoopsIn(home))
})
