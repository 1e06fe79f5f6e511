import type { Info } from "@ptyard/core"
import { qualifiedName } from "@ptyard/core/internal/sessions"
import { printable } from "@ptyard/core/internal/text"
import type * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Finished } from "../finished.ts"
import { paint, type Style, toJson, warn, write } from "../output.ts"
import { widthOf } from "../width.ts"
import type { SessionLine } from "./merge.ts"

interface PrintOptions {
  /** Put each line under its session's name, aligned for these sessions. */
  readonly prefixes?: ReadonlyArray<Info> | undefined
  /** Whether a session's prefix says its workspace too. */
  readonly isElsewhere?: ((session: Info) => boolean) | undefined
  readonly timestamps?: boolean | undefined
  readonly json?: boolean | undefined
}

/** Says which of these sessions' logs are incomplete because the disk failed. */
export const warnOfLogErrors = (sessions: ReadonlyArray<Info>): void => {
  for (const { name, logError } of sessions) if (logError) warn(`${name}: not all output could be stored: ${logError}`)
}

const prefixStyles: ReadonlyArray<Style> = ["cyan", "yellow", "green", "magenta", "blue"]

/** Gives each session a coloured `name | `, as wide as the others. */
const makePrefixes = (
  sessions: ReadonlyArray<Info>,
  isElsewhere: PrintOptions["isElsewhere"],
): ((session: Info) => string) => {
  const label = (info: Info) => {
    const { host, name, archived } = info
    const long = qualifiedName(info)
    const isShared = sessions.some(
      (other) => other.name === name && other.host === host && qualifiedName(other) !== long,
    )
    const short = isElsewhere?.(info) ? `${info.workspace}/${name}` : name
    return printable(`${host ? `${host}:` : ""}${isShared ? long : short}${archived ? " (archived)" : ""}`)
  }
  const width = Math.max(0, ...sessions.map((session) => widthOf(label(session))))
  const made = new Map<string, string>()
  const prefixOf = (session: Info) => {
    const known = made.get(session.id)
    if (known !== undefined) return known
    const text = label(session)
    const padding = " ".repeat(Math.max(0, width - widthOf(text)))
    const prefix = `${paint(prefixStyles[made.size % prefixStyles.length], `${text}${padding} |`)} `
    made.set(session.id, prefix)
    return prefix
  }
  sessions.forEach(prefixOf)
  return prefixOf
}

/** Prints log lines as fast as stdout takes them. Word of missing output goes to stderr. */
export const printLines = <E, R>(
  lines: Stream.Stream<SessionLine, E, R>,
  { prefixes, isElsewhere, timestamps, json }: PrintOptions,
): Effect.Effect<void, E | Finished, R> => {
  const prefixOf = prefixes ? makePrefixes(prefixes, isElsewhere) : () => ""
  const format = ({ session, kind, time, text }: SessionLine) => {
    const { id, name, stack, workspace, host } = session
    if (json) return `${toJson({ id, name, stack, workspace, host, time: new Date(time), kind, text })}\n`
    if (kind === "gap") {
      warn(`${name}: ${text}`)
      return ""
    }
    const stamp = timestamps ? `${paint("dim", new Date(time).toISOString())} ` : ""
    return `${prefixOf(session)}${stamp}${kind === "restart" ? paint("dim", text) : text}\n`
  }
  return Stream.runForEachArray(lines, (batch) => write(batch.map(format).join("")))
}
