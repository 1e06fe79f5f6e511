import * as NodeSink from "@effect/platform-node/NodeSink"
import * as NodeStream from "@effect/platform-node/NodeStream"
import { Recording, Sessions } from "@ptyard/core"
import { listen, makeModeTracker, rawMode, terminalSize } from "@ptyard/core/internal/terminal"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { createReadStream, createWriteStream } from "node:fs"
import { getSystemErrorMap } from "node:util"
import { Finished } from "./finished.ts"
import { warn, write } from "./output.ts"
import { exitCodeOf } from "./signals.ts"

const cannot = (action: string, file: string) => (error: unknown) => {
  const known = error instanceof Error && "errno" in error ? getSystemErrorMap().get(Number(error.errno)) : undefined
  return new Finished({ exitCode: 1, message: `cannot ${action} ${file}: ${known?.[1] ?? error}` })
}

export const exportTo = Effect.fnUntraced(function* (
  file: string | undefined,
  id: string,
  options: Recording.ExportOptions,
) {
  // Before the file is opened, so that a misspelt name does not empty it.
  const session = yield* (yield* Sessions).get({ id })
  const text = Stream.mapArray(Recording.fromSession(session, options), (lines) => [`${lines.join("\n")}\n`])
  if (file === undefined || file === "-") return yield* Stream.runForEach(text, write)
  yield* Stream.run(
    text,
    NodeSink.fromWritable({ evaluate: () => createWriteStream(file), onError: cannot("write", file) }),
  )
})

/** Swallows what is typed, which would otherwise reach the shell afterwards, until `q` or Ctrl-C. */
const watchKeys = Effect.gen(function* () {
  const stopped = yield* Deferred.make<void, Finished>()
  yield* rawMode
  yield* listen(process.stdin, "data", (keys) => {
    if (keys.includes("\x03"))
      Deferred.doneUnsafe(stopped, Effect.fail(new Finished({ exitCode: exitCodeOf("SIGINT") })))
    else if (keys.includes("q")) Deferred.doneUnsafe(stopped, Effect.void)
  })
  yield* listen(process.stdin, "error", () => Deferred.doneUnsafe(stopped, Effect.void))
  return Deferred.await(stopped)
})

/** Gives a function that writes to the terminal, which is put back as it was when the scope closes. */
const borrowScreen = Effect.gen(function* () {
  const tracker = makeModeTracker()
  let atLineStart = true
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => process.stdout.write(tracker.restore() + (atLineStart ? "\r" : "\r\n"))),
  )
  return (data: Uint8Array) => {
    tracker.push(data)
    atLineStart = data.at(-1) === 0x0a
    return write(data)
  }
})

const warnIfTooSmall = (header: Recording.Header | undefined) => {
  const size = process.stdout.isTTY ? terminalSize() : undefined
  if (!header || !size || (header.cols <= size.cols && header.rows <= size.rows)) return
  warn(`this was recorded at ${header.cols}x${header.rows}, but the terminal is only ${size.cols}x${size.rows}`)
}

export const playFile = Effect.fnUntraced(function* (file: string, options: Recording.PlayOptions) {
  const { stdin, stdout } = process
  const name = file === "-" ? "stdin" : file
  let header: Recording.Header | undefined
  const entries = NodeStream.fromReadable({
    evaluate: () => (file === "-" ? stdin : createReadStream(file)),
    onError: cannot("read", name),
  }).pipe(
    Recording.read,
    Stream.tap((entry) =>
      Effect.sync(() => {
        if (entry._tag === "Header") header = entry
      }),
    ),
    Stream.mapError((error) =>
      error._tag === "InvalidRecording" ? new Finished({ exitCode: 1, message: `${name}: ${error.message}` }) : error,
    ),
  )
  yield* Effect.gen(function* () {
    const stopped = stdout.isTTY && stdin.isTTY && file !== "-" ? yield* watchKeys : Effect.never
    const show = stdout.isTTY ? yield* borrowScreen : write
    yield* Effect.raceFirst(Stream.runForEach(Recording.play(entries, options), show), stopped)
  }).pipe(Effect.scoped)
  warnIfTooSmall(header)
})
