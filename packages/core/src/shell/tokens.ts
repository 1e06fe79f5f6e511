import { hash } from "node:crypto"

/**
 * The tokens that a session gives its shells, which sign their marks with them. Each token is made of the session's key
 * and a serial that only grows, so neither another session's output nor this session's own log can pass for a shell.
 */
export class Tokens {
  readonly #key: string
  #issued = -1
  /** The least serial that a new shell may have. */
  floor = 0

  constructor(sessionId: string) {
    this.#key = `${hash("sha256", sessionId).slice(0, 8)}-`
  }

  /** A new token. Its serial is at least `time`, which keeps it above the serials of an earlier daemon. */
  issue(time: number): string {
    this.#issued = Math.max(this.#issued + 1, this.floor, Math.floor(time))
    return this.#key + this.#issued.toString(36)
  }

  /**
   * Whether a token can be that of a shell that has not been seen. If so, that token and all earlier tokens are used
   * up.
   */
  admit(token: string): boolean {
    const serial = token.startsWith(this.#key) ? Number.parseInt(token.slice(this.#key.length), 36) : NaN
    if (!(serial >= this.floor)) return false
    this.floor = serial + 1
    return true
  }
}
