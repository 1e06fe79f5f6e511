// Tells a person, through their terminal, that a session needs them.
import type { SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"
import { printable } from "../text/printable.ts"

/** Which kinds of notification are turned on. */
export interface Notify {
  readonly desktop: boolean
  readonly bell: boolean
  readonly title: boolean
}

export const allNotifications: Notify = { desktop: true, bell: true, title: true }

/** When more sessions than this begin to need attention at once, a single notification gives their number. */
const maxNotifications = 3

/** The list of sessions after one more event of a subscription that is `listed`. */
export const afterEvent = (sessions: ReadonlyArray<Info>, event: SessionEvent): ReadonlyArray<Info> => {
  if (event.type === "pty.listed") return event.properties.sessions
  if (event.type === "pty.deleted") return sessions.filter(({ id }) => id !== event.properties.id)
  if (event.type !== "pty.created" && event.type !== "pty.updated") return sessions
  const { info } = event.properties
  const at = sessions.findIndex(({ id }) => id === info.id)
  return at < 0 ? [...sessions, info] : sessions.with(at, info)
}

/**
 * Makes a function that returns the sessions with a new reason for attention since its last call. The first call
 * returns none. New evidence for the same reason does not count, because a crash loop has some at every restart.
 */
export const makeNewsFinder = () => {
  let known: ReadonlyMap<string, string> | undefined
  return (sessions: ReadonlyArray<Info>): Array<Info> => {
    const before = known
    known = new Map(sessions.flatMap(({ id, attention }) => (attention ? [[id, attention.reason]] : [])))
    return before ? sessions.filter(({ id, attention }) => attention && attention.reason !== before.get(id)) : []
  }
}

const osc = (code: number, text: string) => `\x1b]${code};${printable(text).slice(0, 240).toWellFormed()}\x1b\\`

const notificationsOf = (news: ReadonlyArray<Info>, sessions: ReadonlyArray<Info>) => {
  if (news.length > maxNotifications) return [`${news.length} sessions need you`]
  return news.map(({ name, workspace, attention }) => {
    const whose = sessions.some((other) => other.workspace !== workspace) ? ` in ${workspace}` : ""
    return `${name}${whose} needs you (${attention?.reason}): ${attention?.evidence}`
  })
}

/** Makes a notifier. Its methods return the bytes to write to the terminal. */
export const makeNotifier = (ways: Notify) => {
  const newsIn = makeNewsFinder()
  /**
   * The title that the notifier has set. While this is defined, the terminal's own title is saved on its title stack.
   */
  let shown: string | undefined

  const leave = (): string => {
    const bytes = shown === undefined ? "" : "\x1b[23;2t"
    shown = undefined
    return bytes
  }

  const setTitle = (count: number, title: string) => {
    if (count === 0) return leave()
    const [before, next] = [shown, `(${count}) ${title}`]
    shown = next
    return next === before ? "" : `${before === undefined ? "\x1b[22;2t" : ""}${osc(2, next)}`
  }

  return {
    leave,
    /** `currentId` is the session that the person is in, which is left out. */
    see: (sessions: ReadonlyArray<Info>, currentId: string | undefined, title: string): string => {
      const news = newsIn(sessions).filter(({ id }) => id !== currentId)
      const count = sessions.filter(({ id, attention }) => attention && id !== currentId).length
      return [
        ...(ways.desktop ? notificationsOf(news, sessions).map((text) => osc(9, `ptyard: ${text}`)) : []),
        ways.bell && news.length > 0 ? "\x07" : "",
        ways.title ? setTitle(count, title) : "",
      ].join("")
    },
  }
}

export type Notifier = ReturnType<typeof makeNotifier>
