import { type ExitStatus, type Info, isOver, type ScreenState, type SessionEvent, type Size } from "@ptyard/core"
import { describeLoss, makeTypist, sessionsOf, writesTo } from "@ptyard/core/internal/terminal"
import * as Effect from "effect/Effect"
import * as Latch from "effect/Latch"
import * as Stream from "effect/Stream"
import { Buffer } from "node:buffer"
import { retryAfter } from "../runtime/feeds.ts"
import type { Bytes } from "../tty/input.ts"

/** What a `<Terminal>` knows of its session. */
export interface Shown {
  readonly screen?: ScreenState | undefined
  /** Set while the program has ended with no restart to come. */
  readonly exit?: (ExitStatus & { readonly run: number }) | undefined
  /** Why the session cannot be reached. */
  readonly outage?: string | undefined
  /** Why the last keys were not typed. */
  readonly loss?: string | undefined
}

/** How long keys that are still on their way may take after the unmount. */
const lastKeysWithin = "2 seconds"

const infoIn = (id: string, event: SessionEvent): Info | "removed" | undefined => {
  const { type, properties } = event
  if (type === "pty.listed") return properties.sessions.find((info) => info.id === id) ?? "removed"
  if (type === "pty.deleted") return properties.id === id ? "removed" : undefined
  return "info" in properties && properties.info.id === id ? properties.info : undefined
}

/** A `<Terminal>`'s link to its session. Nothing runs until `follow` and `view` do, and both run until interrupted. */
export const makeConnection = (session: { readonly id: string }) => {
  const sessions = sessionsOf(session)
  if (!sessions) throw new TypeError("<Terminal> needs a session, such as Session.spawn or launch gives")
  const { id } = session
  /** Keys wait here until the session's run is known. */
  let typed: Bytes = ""
  let flush: (() => void) | undefined
  let latest: ScreenState | undefined

  /** Follows the session's runs, and types into the current one. */
  const follow = Effect.fnUntraced(function* (show: (change: Shown) => void) {
    const typist = yield* makeTypist(yield* writesTo(sessions, id), {
      onLost: (error) => show({ loss: describeLoss(error) }),
    })
    yield* Effect.addFinalizer(() => Effect.timeoutOption(typist.settled, lastKeysWithin))
    let last: Info | undefined

    const onInfo = Effect.fnUntraced(function* (info: Info | "removed") {
      if (info === "removed") {
        const { exitCode = null, signal = null, run = 0 } = last ?? {}
        return show({ exit: { exitCode, signal, run }, outage: undefined })
      }
      last = info
      flush = () => {
        // Keys for a session that has not run yet are meant for its first run.
        if (typed !== "") typist.type(Math.max(1, info.run), Buffer.from(typed, "latin1"))
        typed = ""
      }
      flush()
      if (!isOver(info)) return show({ exit: undefined, outage: undefined })
      // The view may be a frame behind, and an app that quits at the exit must still show the last output.
      const screen = yield* Effect.orElseSucceed(sessions.screen({ id }), () => latest)
      show({ screen, exit: { exitCode: info.exitCode, signal: info.signal, run: info.run }, outage: undefined })
    })

    return yield* sessions.events({ listed: true }).pipe(
      Stream.runForEach((event) => {
        const info = infoIn(id, event)
        return info ? onInfo(info) : Effect.void
      }),
      Effect.catch(({ message }) => Effect.sync(() => show({ outage: message }))),
      Effect.andThen(Effect.sleep(retryAfter)),
      Effect.forever,
    )
  }, Effect.scoped)

  /**
   * Gives the session a size, and draws its screens. Ink can need a tenth of a second for a large frame in colour. So
   * each frame is followed by a pause as long as it took, and the screens in between are skipped.
   */
  const view = (size: Size, draw: (screen: ScreenState | undefined) => Promise<void>) => {
    const changed = Latch.makeUnsafe()
    const receive = sessions.view({ id, size }).pipe(
      Stream.runForEach((screen) => {
        latest = screen
        return changed.open
      }),
      // The events say whether the session or its host is gone.
      Effect.ignore,
      Effect.andThen(Effect.sleep(retryAfter)),
    )
    const frame = Effect.gen(function* () {
      yield* changed.await
      yield* changed.close
      const [cost] = yield* Effect.timed(Effect.promise(() => draw(latest)))
      yield* Effect.sleep(cost)
    })
    return Effect.all([Effect.forever(receive), Effect.forever(frame)], { concurrency: 2 })
  }

  return {
    follow,
    view,
    /** The program's modes, which may be newer than the screen that is drawn. */
    modes: () => latest?.modes,
    type: (bytes: Bytes): void => {
      typed += bytes
      flush?.()
    },
  }
}

export type Connection = ReturnType<typeof makeConnection>
