import { basename } from "node:path"
import { SessionNotFound } from "./errors.ts"
import type { Info } from "./info.ts"
import { didYouMean } from "../text/nearest.ts"

const qualified = ({ stack, name }: Info) => (stack === null ? name : `${stack}/${name}`)

/** Whether an id, a name or `STACK/NAME` could mean this session. */
export const isCalled = (info: Info, wanted: string): boolean => [info.id, info.name, qualified(info)].includes(wanted)

/**
 * The one rule for which session an id, a name or `STACK/NAME` means. Among several of one name:
 * - no host wins over another;
 * - a session outside any stack wins, since it has no longer name;
 * - else the one that `prefer` picks, if it does.
 */
export const resolveName = (
  sessions: ReadonlyArray<Info>,
  wanted: string,
  prefer?: (candidates: ReadonlyArray<Info>) => Info | undefined,
): Info | SessionNotFound => {
  const refuse = (message: string) => new SessionNotFound({ id: wanted, message })
  const called = sessions.filter((info) => isCalled(info, wanted))
  const [first] = called
  if (!first) {
    const names = sessions.map((info) => (wanted.includes("/") ? qualified(info) : info.name))
    return refuse(`no session "${wanted}"${didYouMean(wanted, names)}`)
  }
  const certain = called.length === 1 ? first : called.find(({ id }) => id === wanted)
  if (certain) return certain

  const onHosts = [...new Set(called.map(({ host }) => `${host}:${wanted}`))]
  if (onHosts.length > 1) return refuse(`several hosts have a session "${wanted}"; say which: ${onHosts.join(", ")}`)
  if (first.host === undefined && called.every(({ stack }) => stack === first.stack)) {
    const ids = called.map(({ id }) => id).join(", ")
    return prefer?.(called) ?? refuse(`several stacks in the foreground have "${wanted}"; say which by its id: ${ids}`)
  }
  return (
    called.find((info) => qualified(info) === wanted) ??
    prefer?.(called) ??
    refuse(`several sessions are named "${wanted}"; say which: ${called.map(qualified).join(", ")}`)
  )
}

/** For each name, and each `STACK/NAME`, the sessions that it could mean. */
export const indexByName = (sessions: ReadonlyArray<Info>): ReadonlyMap<string, ReadonlyArray<Info>> => {
  const index = new Map<string, Array<Info>>()
  for (const info of sessions) {
    for (const name of new Set([info.name, qualified(info)])) index.set(name, [...(index.get(name) ?? []), info])
  }
  return index
}

/** `bash`, then `bash-2`, and so on. */
export const uniqueName = (command: string, taken: Pick<ReadonlySet<string>, "has">): string => {
  const stem =
    basename(command)
      .replace(/\p{Cc}/gu, "")
      .slice(0, 100) || "session"
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`
    if (!taken.has(name)) return name
  }
}
