// What a failed test leaves of each session: a recording, a picture, and the screen in its error.
import { appendFileSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Stream from "effect/Stream"
import type { TestContext } from "vitest"
import type { Info } from "../domain/info.ts"
import { outputLength } from "../domain/output.ts"
import type { ScreenState } from "../domain/screen.ts"
import type { SessionsApi } from "../domain/sessions.ts"
import { framed } from "../promise/framed.ts"
import { makeFormatter } from "../recording/asciicast.ts"
import { makeConverter } from "../recording/write.ts"
import { toSvg } from "../terminal/svg.ts"

/** What is kept of a session that has been removed. */
export interface Evidence {
  readonly name: string
  readonly screen: ScreenState
  /** The path of its asciicast, in the test's temporary folder. */
  readonly recording: string
}

/**
 * Records a session into `folder` as it prints, since a session without a log keeps no times. Gives an effect that
 * removes the session, and gives the evidence as it stood before the program was stopped.
 */
export const record = Effect.fnUntraced(function* (sessions: SessionsApi, info: Info, folder: string) {
  const { id, name, cols, rows, title } = info
  const recording = join(folder, `${id}.cast`)
  const converter = makeConverter({ _tag: "Header", version: 2, cols, rows, title })
  const format = makeFormatter()
  let [recordedBytes, endOffset] = [0, Infinity]
  writeFileSync(recording, "")
  const recorder = yield* sessions.logs({ id, follow: true }).pipe(
    Stream.runForEach((entry) =>
      Effect.sync(() => {
        if (entry._tag === "Output" && recordedBytes >= endOffset) return
        recordedBytes += outputLength(entry)
        for (const line of converter.push(entry)) appendFileSync(recording, `${format(line)}\n`)
      }),
    ),
    Effect.forkDetach({ startImmediately: true }),
  )
  return Effect.gen(function* () {
    endOffset = yield* sessions.wait({ id, conditions: [{ idle: 0 }] }).pipe(
      Effect.map(({ offset }) => offset),
      Effect.catchTag("WaitFailed", () => Effect.succeed(Infinity)),
    )
    const screen = yield* sessions.screen({ id, cells: true })
    // The default grace period is as long as all the time that vitest gives to a hook.
    yield* sessions.remove({ id, grace: "2 seconds" })
    yield* Fiber.join(recorder)
    return { name, screen, recording } satisfies Evidence
  })
})

/** A text as a file's name, short enough for any file system. */
const fileName = (text: string) => [...text.replace(/[^\p{L}\p{N}_]+/gu, "-")].slice(0, 48).join("")

/** Saves the evidence of a failed test, and adds the screens and the files' paths to the test's last error. */
export const report = ({ id, name, file, result }: TestContext["task"], evidence: ReadonlyArray<Evidence>): void => {
  const error = result?.errors?.at(-1)
  if (!error || evidence.length === 0) return
  const retry = result?.retryCount ? `-retry-${result.retryCount}` : ""
  const folder = resolve(".vitest/ptyard", fileName(file.name), `${fileName(name)}-${fileName(id)}${retry}`)
  const message = String(error.message)
  const notes = evidence.flatMap((session, index) => {
    const path = join(folder, `${index + 1}-${fileName(session.name)}`)
    const isShown = evidence.length === 1 && message.includes(framed(session.screen.text))
    const screen = isShown ? [] : [framed(session.screen.text, `the screen of "${session.name}"`)]
    try {
      mkdirSync(folder, { recursive: true })
      copyFileSync(session.recording, `${path}.cast`)
      writeFileSync(`${path}.svg`, toSvg(session.screen))
      return [...screen, `recording: ${path}.cast`, `picture:   ${path}.svg`]
    } catch (cause) {
      return [...screen, `cannot save a recording and a picture: ${(cause as Error).message}`]
    }
  })
  error.message = [message, ...notes].join("\n")
  // Some reporters print the stack, which starts with the message.
  if (error.stack) error.stack = error.stack.replace(message, () => error.message)
}
