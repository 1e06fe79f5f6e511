import type * as Duration from "effect/Duration"
import type * as Redacted from "effect/Redacted"

/** Who may use the routes, and how much. */
export interface Options {
  /** Whoever has the token can run any program as this user. */
  readonly token: string | Redacted.Redacted<string>
  /** Names that the server may be reached by, beside `localhost` and the address that a request arrived at. */
  readonly allowedHosts?: ReadonlyArray<string> | undefined
  /** Other sites whose pages may use the routes, each as `https://app.example`. They still need the token. */
  readonly allowedOrigins?: ReadonlyArray<string> | undefined
  /** How many WebSockets, event streams and waits may be open at once. Default: 512. */
  readonly maxStreams?: number | undefined
  /** The time between heartbeats. A WebSocket that stays silent for three is dropped. Default: 10 seconds. */
  readonly heartbeat?: Duration.Input | undefined
}

export const defaults = { maxStreams: 512, heartbeat: "10 seconds" } as const

/** The most that a request's body, or a client's WebSocket message, may hold. */
export const maxMessageBytes = 1024 * 1024
