import type * as Duration from "effect/Duration"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { event, SessionEvent } from "../domain/events.ts"
import type { Info } from "../domain/info.ts"
import type { SessionsApi } from "../domain/sessions.ts"

/** What `/event` sends. `server.disconnected` is the last of a stream whose daemon was lost. */
export const ServerEvent = Schema.Union([
  event("server.connected", {}),
  event("server.heartbeat", {}),
  event("server.disconnected", { message: Schema.String }),
  ...SessionEvent.members,
])
export type ServerEvent = typeof ServerEvent.Type

/** opencode's clients know only sessions with a pid. */
export const hasRun = (info: Info): boolean => info.status !== "pending" && info.pid !== null

/**
 * Turns events that start with a listing into a client's, for whom a session is created when it first runs.
 * `server.connected` stands for that listing, so whatever the client does after it is reported.
 */
const makeTranslator = (listed: boolean): ((event: SessionEvent) => Array<ServerEvent>) => {
  let shown: Set<string> | undefined
  return (event) => {
    switch (event.type) {
      case "pty.listed": {
        const sessions = event.properties.sessions.filter(hasRun)
        const greeting: Array<ServerEvent> = shown ? [] : [{ type: "server.connected", properties: {} }]
        shown = new Set(sessions.map(({ id }) => id))
        return listed ? [...greeting, { type: "pty.listed", properties: { sessions } }] : greeting
      }
      case "pty.created":
      case "pty.updated": {
        const { info } = event.properties
        if (!hasRun(info)) return []
        const type = shown?.has(info.id) ? "pty.updated" : "pty.created"
        shown?.add(info.id)
        return [{ type, properties: { info } }]
      }
      case "pty.exited":
        return shown?.has(event.properties.id) ? [event] : []
      case "pty.deleted":
        return shown?.delete(event.properties.id) ? [event] : []
      case "pty.missed":
        return [event]
    }
  }
}

export const serverEvents = (
  sessions: SessionsApi,
  listed: boolean,
  heartbeat: Duration.Input,
): Stream.Stream<ServerEvent> =>
  Stream.suspend(() => {
    const translate = makeTranslator(listed)
    let greeted = false
    const events = sessions.events({ listed: true }).pipe(
      Stream.map((event) => {
        greeted = true
        return translate(event)
      }),
      Stream.flattenIterable,
      Stream.catch(({ message }) =>
        Stream.succeed<ServerEvent>({ type: "server.disconnected", properties: { message } }),
      ),
    )
    const beats = Stream.tick(heartbeat).pipe(
      Stream.drop(1),
      Stream.filter(() => greeted),
      Stream.map((): ServerEvent => ({ type: "server.heartbeat", properties: {} })),
    )
    return Stream.merge(events, beats, { haltStrategy: "left" })
  })
