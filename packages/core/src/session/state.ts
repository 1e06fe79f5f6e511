import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { Scope } from "effect/Scope"
import { isDeepStrictEqual } from "node:util"
import { SessionExited, SessionNotFound } from "../domain/errors.ts"
import type { Info } from "../domain/info.ts"
import type { Pty } from "../pty/pty.ts"
import { makeEmulator } from "../terminal/emulator/emulator.ts"
import type { Emulator } from "../terminal/types.ts"
import { ByteRing } from "./byte-ring.ts"
import { makeSleeper } from "./sleeper.ts"
import { Timeline } from "./timeline.ts"

/** A program that asks and never reads gets no more answers once this many bytes wait for it. */
const maxPendingAnswers = 64 * 1024

/** The place of a lossless reader. The program is held back rather than let the ring drop what lies past it. */
export interface Hold {
  offset: number
}

/** What the actor shares with those who read a session. The actor alone changes the buffer, screen and status. */
export class SessionState {
  #info: Info
  readonly #onInfo: (info: Info) => void
  readonly #waiters = new Set<() => void>()
  readonly #screen: Emulator
  readonly #sleeper = makeSleeper(() => this.#screen.sleep())

  /** The buffer ref: the last 2 MiB of output. */
  readonly buffer: Ref.Ref<ByteRing> = Ref.makeUnsafe(new ByteRing())
  readonly timeline = new Timeline()
  readonly holds = new Set<Hold>()
  /** The offset at which the current or last run began. */
  runStart = 0
  /** The terminal of the current run. */
  pty: Pty | undefined
  removed = false
  /** Set by the actor: a lossless reader has moved on, and input has been typed. */
  onRoom = () => {}
  onInput = () => {}
  /** Set by the attention watcher. */
  onAlert: (notification: string | undefined) => void = () => {}

  constructor(info: Info, onInfo: (info: Info) => void) {
    this.#info = info
    this.#onInfo = onInfo
    this.#screen = makeEmulator(info, {
      onAnswer: (answer) => {
        if (this.pty && this.pty.pendingInput() < maxPendingAnswers) this.pty.write(Buffer.from(answer))
      },
      onAlert: (notification) => this.onAlert(notification),
    })
  }

  get info(): Info {
    return this.#info
  }

  get ring(): ByteRing {
    return Ref.getUnsafe(this.buffer)
  }

  get screen(): Emulator {
    if (!this.removed) this.#sleeper.touch()
    return this.#screen
  }

  /** Changes the info and publishes it, without waking anyone: follow it with `notify`. */
  publish(patch: Partial<Info>): Info {
    const next = { ...this.#info, ...patch }
    if (!isDeepStrictEqual(next, this.#info)) this.#onInfo((this.#info = next))
    return next
  }

  /** Changes the info, publishes it, and wakes those who wait. */
  setInfo(patch: Partial<Info>): Info {
    const next = this.publish(patch)
    this.notify()
    return next
  }

  /**
   * Waits until `check` gives something other than `undefined` or `false`. It is called now and after every batch
   * of output and every change, so it misses no state, and must be cheap.
   */
  until<A>(check: () => A | undefined | false): Effect.Effect<A> {
    return Effect.callback((resume) => {
      const attempt = () => {
        const result = check()
        if (result === undefined || result === false) return
        this.#waiters.delete(attempt)
        resume(Effect.succeed(result))
      }
      this.#waiters.add(attempt)
      attempt()
      return Effect.sync(() => this.#waiters.delete(attempt))
    })
  }

  /** Runs the waiting fibers inside this call, so make it only when the state is whole. */
  notify(): void {
    // A copy, since a woken fiber usually waits again before we are through.
    for (const attempt of Array.from(this.#waiters)) if (this.#waiters.has(attempt)) attempt()
  }

  /** Keeps the ring from passing `hold` while the scope is open. Call `onRoom` after moving it. */
  hold<H extends Hold>(make: () => H): Effect.Effect<H, never, Scope> {
    return Effect.acquireRelease(
      Effect.sync(() => {
        const hold = make()
        this.holds.add(hold)
        return hold
      }),
      (hold) =>
        Effect.sync(() => {
          this.holds.delete(hold)
          this.onRoom()
        }),
    )
  }

  markRemoved(): void {
    this.removed = true
    this.#sleeper.cancel()
    this.notify()
  }

  /** The terminal, or the error for a session that has none. */
  get running(): Effect.Effect<Pty, SessionExited> {
    return Effect.suspend(() => (this.pty ? Effect.succeed(this.pty) : Effect.fail(this.exitedError())))
  }

  exitedError(): SessionExited {
    const { id, name, status, exitCode } = this.#info
    const what =
      status === "pending" ? "has not started yet" : `has exited${exitCode === null ? "" : ` with code ${exitCode}`}`
    return new SessionExited({ id, message: `session "${name}" ${what}` })
  }

  removedError(): SessionNotFound {
    return new SessionNotFound({ id: this.#info.id, message: `session "${this.#info.name}" was removed` })
  }
}
