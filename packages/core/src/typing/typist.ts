// The one way in which a person's keys travel. Each byte is numbered, and is sent again until it is acknowledged. The
// session leaves out what it has had, so a key arrives once, however often the daemon or the connection is lost.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Latch from "effect/Latch"
import { randomInt } from "node:crypto"
import type { Size } from "../domain/basics.ts"
import type { InputError, NumberedKeys, SessionsApi, WriteKeys } from "../domain/sessions.ts"

/** The most bytes in one write. */
export const maxWriteBytes = 64 * 1024

/** Typing does not wait for each acknowledgement, but only this many writes are under way at once. */
const writesInFlight = 32

/** A session that cannot be reached is tried again for 20 seconds, which is longer than a daemon takes to come back. */
const retry = { pauseMs: 50, times: 400 }

interface TypistEvents {
  /** These keys, and all that were typed for their run after them, are given up. */
  onLost(error: InputError, keys: Uint8Array): void
  /** So many more bytes have been acknowledged. */
  readonly onTyped?: ((bytes: number) => void) | undefined
}

/** What to tell a person of keys that were sent and never acknowledged. */
export const unconfirmedKeys = "your last keys may not have arrived"

/** What to tell a person of keys that were given up. */
export const describeLoss = ({ _tag, message }: InputError): string =>
  `${_tag === "Unreachable" ? unconfirmedKeys : "your last keys were not typed"}: ${message}`

export const makeTypist = Effect.fnUntraced(function* (write: WriteKeys, events: TypistEvents) {
  const fork = yield* FiberSet.makeRuntime<never>()
  const empty = Latch.makeUnsafe(true)
  /** What has not been acknowledged, oldest first. The first `sent` are under way. */
  let waiting: Array<NumberedKeys> = []
  let sent = 0
  /** The run that is being typed into, and the number of the next byte for it. */
  let next: { readonly run: number; readonly typist: number; offset: number } | undefined
  /**
   * Counts the times that sending began again from the oldest write, so that the late failure of an earlier attempt is
   * ignored.
   */
  let attempt = 0
  let failures = 0
  let isPausing = false
  let isPumping = false

  const acknowledge = (keys: NumberedKeys) => {
    // A run takes a typist's bytes in order, so an acknowledgement covers the earlier writes too.
    const { typist, offset } = keys.origin
    const isCovered = ({ origin }: NumberedKeys) => origin.typist === typist && origin.offset <= offset
    const covered = waiting.filter(isCovered)
    sent -= waiting.slice(0, sent).filter(isCovered).length
    waiting = waiting.filter((each) => !isCovered(each))
    failures = 0
    if (covered.length > 0) events.onTyped?.(covered.reduce((sum, { data }) => sum + data.length, 0))
  }

  const giveUp = ({ origin: { typist, offset } }: NumberedKeys, error: InputError) => {
    const isLost = ({ origin }: NumberedKeys) => origin.typist === typist && origin.offset >= offset
    const lost = waiting.filter(isLost)
    waiting = waiting.filter((each) => !isLost(each))
    failures = 0
    if (next?.typist === typist) next = undefined
    events.onLost(error, Buffer.concat(lost.map(({ data }) => data)))
  }

  const resume = () => {
    isPausing = false
    pump()
  }

  const fail = (keys: NumberedKeys, error: InputError) => {
    attempt++
    sent = 0
    isPausing = error._tag === "Unreachable" && ++failures <= retry.times
    if (isPausing) fork(Effect.delay(Effect.sync(resume), retry.pauseMs))
    else giveUp(keys, error)
  }

  const pump = (): void => {
    // An acknowledgement that comes within `send` must not deepen the stack.
    if (isPumping) return
    isPumping = true
    for (let keys; !isPausing && sent < writesInFlight && (keys = waiting[sent]);) send(keys)
    isPumping = false
    if (waiting.length === 0) empty.openUnsafe()
  }

  const send = (keys: NumberedKeys) => {
    const own = attempt
    sent++
    write(keys, (error) => {
      if (!error) acknowledge(keys)
      else if (own === attempt && waiting.includes(keys)) fail(keys, error)
      pump()
    })
  }

  return {
    /** Says whether more may be typed at once. After false, await `settled`. */
    type: (run: number, data: Uint8Array): boolean => {
      if (next?.run !== run) next = { run, typist: randomInt(1, 2 ** 48), offset: 0 }
      for (let at = 0; at < data.length; at += maxWriteBytes) {
        const piece = data.subarray(at, at + maxWriteBytes)
        waiting.push({ data: piece, run, origin: { typist: next.typist, offset: next.offset } })
        next.offset += piece.length
        empty.closeUnsafe()
      }
      pump()
      return waiting.length <= writesInFlight
    },
    /** Waits until all that was typed has been acknowledged, or given up. */
    settled: empty.await,
    isTyping: (): boolean => waiting.length > 0,
  }
})

export type Typist = Effect.Success<ReturnType<typeof makeTypist>>

/** Numbered keys by way of `Sessions.write`. `size` gives the size of the terminal that they are typed at, if any. */
export const writesTo = Effect.fnUntraced(function* (
  sessions: SessionsApi,
  id: string,
  size: () => Size | undefined = () => undefined,
) {
  const fork = yield* FiberSet.makeRuntime<never>()
  const write: WriteKeys = (keys, done) => {
    const writing = sessions.write({ ...keys, id, size: size(), wait: true })
    fork(Effect.match(writing, { onSuccess: () => done(), onFailure: done }))
  }
  return write
})
