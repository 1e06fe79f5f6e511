import { printable } from "@ptyard/core/internal/text"
import * as Effect from "effect/Effect"
import { Finished } from "./finished.ts"

// A failed write is reported to its callback too, which is where `write` handles it.
process.stdout.on("error", () => {})
process.stderr.on("error", () => {})

/** Writes to stdout, and waits while the reader is behind. A closed pipe ends the command quietly. */
export const write = (data: string | Uint8Array): Effect.Effect<void, Finished> =>
  Effect.callback((resume) => {
    process.stdout.write(data, (error?: NodeJS.ErrnoException | null) => {
      if (!error) return resume(Effect.void)
      const closed = ["EPIPE", "ECONNRESET", "ERR_STREAM_DESTROYED"].includes(error.code ?? "")
      resume(
        Effect.fail(
          new Finished(closed ? { exitCode: 0 } : { exitCode: 1, message: `cannot write: ${error.message}` }),
        ),
      )
    })
  })

/**
 * Ignores a closed pipe while writing a result that comes before the exit code is decided. Otherwise the closed pipe
 * would turn a failure into a success.
 */
export const ignoringClosedPipe = (writing: Effect.Effect<void, Finished>): Effect.Effect<void, Finished> =>
  Effect.catchIf(
    writing,
    ({ exitCode }) => exitCode === 0,
    () => Effect.void,
  )

/** Prints a line of the result. */
export const print = (line: string): Effect.Effect<void, Finished> => write(`${line}\n`)

/** JSON on one line. `stringify` leaves DEL and the C1 controls raw, and a terminal would act on them. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value).replace(/[\u007f-\u009f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`)

export const printJson = (value: unknown): Effect.Effect<void, Finished> => print(toJson(value))

/** Prints a line to stderr. Whatever `message` quotes stays text. */
export const warn = (message: string): void => {
  process.stderr.write(`ptyard: ${printable(message)}\n`)
}

export const usesColor = (stream: NodeJS.WriteStream = process.stdout): boolean =>
  stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb"

const colorCodes = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 }
export type Style = keyof typeof colorCodes

/** Styles text, if the stream takes colour. */
export const paint = (style: Style | undefined, text: string, stream?: NodeJS.WriteStream): string =>
  style && usesColor(stream) ? `\x1b[${colorCodes[style]}m${text}\x1b[0m` : text

/** Waits for what is still buffered, but not for long: a command that was interrupted may have no reader. */
export const flushOutput = (): Promise<unknown> =>
  Promise.race([
    Promise.all(
      [process.stdout, process.stderr].map(
        (stream) => stream.writableLength > 0 && new Promise((done) => stream.write("", done)),
      ),
    ),
    new Promise((done) => setTimeout(done, 2000)),
  ])
