// A session's terminal as the stdin and stdout that a pipe would be.
import * as Effect from "effect/Effect"
import * as Sink from "effect/Sink"
import * as Stream from "effect/Stream"
import { InvalidRequest } from "../domain/errors.ts"
import type { InputError, SessionsApi } from "../domain/sessions.ts"
import type { Session } from "../client/session.ts"

const [tab, lineFeed, carriageReturn, del] = [0x09, 0x0a, 0x0d, 0x7f]

/**
 * A pipe's end is there for every read, but a Ctrl-D ends only one, and in an unfinished line only hands that line over.
 * So a script that asks several questions needs several.
 */
const endOfFile = "\x04".repeat(100)

/** Takes out the carriage return that the terminal puts before each line feed. */
export const withoutAddedReturns = <E>(output: Stream.Stream<Uint8Array, E>): Stream.Stream<Uint8Array, E> =>
  Stream.suspend(() => {
    /** A carriage return at a chunk's end is kept back until it is known what follows. */
    let held = ""
    const convert = (data: Uint8Array) => {
      const text = held + Buffer.from(data).toString("latin1")
      held = data.at(-1) === carriageReturn ? "\r" : ""
      return Buffer.from(text.slice(0, text.length - held.length).replaceAll("\r\n", "\n"), "latin1")
    }
    return Stream.map(output, convert).pipe(
      Stream.concat(Stream.sync(() => Buffer.from(held))),
      Stream.filter((data) => data.length > 0),
    )
  })

const isKey = (byte: number) => (byte < 0x20 && byte !== tab && byte !== lineFeed) || byte === del

/** Types text without echo, which would otherwise be part of stdout, and then the end of the file. */
export const stdinSink = (sessions: SessionsApi, session: Session, endOnDone: boolean) =>
  Sink.unwrap(
    Effect.sync((): Sink.Sink<void, Uint8Array, never, InputError> => {
      let isEchoOff = false
      const type = Effect.fnUntraced(function* (data: Uint8Array | string) {
        if (!isEchoOff)
          yield* Effect.catchTag(sessions.update({ id: session.id, echo: false }), "NameTaken", Effect.die)
        isEchoOff = true
        yield* Stream.run(Stream.succeed(data), session.input)
      })
      const write = (data: Uint8Array) => {
        const key = data.find(isKey)
        if (key !== undefined) {
          const message = `a terminal takes the byte ${key} for a key, so stdin can only be lines of text`
          return Effect.fail(new InvalidRequest({ message }))
        }
        return type(data)
      }
      const end = Effect.catchTag(type(endOfFile), "SessionExited", () => Effect.void)
      return Sink.mapEffect(Sink.forEach(write), () => (endOnDone ? end : Effect.void))
    }),
  )
