import { basename } from "node:path"
import { SessionNotFound } from "./errors.ts"
import type { Info } from "./info.ts"
import { didYouMean } from "../text/nearest.ts"

const qualified = ({ stack, name }: Info) => (stack === null ? name : `${stack}/${name}`)

/** Whether an id, a name or `STACK/NAME` could mean this session. */
export const isCalled = (info: Info, wanted: string): boolean => [info.id, info.name, qualified(info)].includes(wanted)

/** The session that a name or `STACK/NAME` means. A session outside any stack wins, having no longer name. */
export const findByName = (sessions: ReadonlyArray<Info>, wanted: string): Info | SessionNotFound => {
  const named = sessions.filter((info) => info.name === wanted)
  const found = sessions.find((info) => qualified(info) === wanted) ?? (named.length === 1 ? named[0] : undefined)
  if (found) return found
  const candidates = sessions.map((info) => (wanted.includes("/") ? qualified(info) : info.name))
  const message =
    named.length > 1
      ? `several sessions are named "${wanted}"; say which: ${named.map(qualified).join(", ")}`
      : `no session "${wanted}"${didYouMean(wanted, candidates)}`
  return new SessionNotFound({ id: wanted, message })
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
