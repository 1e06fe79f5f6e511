import { Capture, type Size } from "@ptyard/core"
import { describeExit } from "@ptyard/core/internal/text"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import { refuseHostFlag, withLocalSessions } from "../connection.ts"
import { Finished } from "../finished.ts"
import * as flags from "../flags.ts"
import { ignoringClosedPipe, print, printJson, warn, write } from "../output.ts"
import { exitCodeOf, takeSignals } from "../signals.ts"

const escapes: Record<string, string> = { r: "\r", n: "\n", t: "\t", e: "\x1b", "\\": "\\" }

const unescape = (text: string) => text.replace(/\\([rnte\\])/g, (_, letter: string) => escapes[letter] ?? letter)

const formats = ["text", "ansi", "raw", "json"] as const

const printFrame = Effect.fnUntraced(function* (frame: Capture.Frame, format: (typeof formats)[number], size?: Size) {
  if (format === "json") yield* printJson(frame)
  else if (format === "raw") yield* write(frame.raw)
  else if (format === "text") yield* print(frame.text)
  else yield* print((yield* Effect.promise(() => import("../render.ts"))).render(frame.raw, size).ansi)
})

/** The exit code and message for a capture's last frame. With `--until`, nothing but a match is a success. */
const verdict = ({ reason, exitCode }: Capture.Frame, until: string | undefined) => {
  const before = until === undefined ? "" : ` before it printed "${until}"`
  if (reason === "timeout") return { exitCode: 124, message: `the capture timed out${before}` }
  const ending = `the program ${describeExit({ exitCode, signal: null })}`
  if (reason === "exited" && until !== undefined) return { exitCode: 5, message: `${ending}${before}` }
  if (reason === "exited") return exitCode === null ? { exitCode: 4, message: ending } : { exitCode }
  if (until === undefined || reason === "matched") return { exitCode: 0 }
  return { exitCode: 124, message: `the program went quiet${before}` }
}

export const capture = Command.make(
  "capture",
  {
    warmup: flags.duration("warmup", "The pause before the first input"),
    inputs: flags
      .text("input", "TEXT", "Type this; may be repeated. It understands \\r, \\n, \\t, \\e and \\\\")
      .pipe(Flag.map(unescape), Flag.atLeast(0)),
    stepDelay: flags.duration("step-delay", "The pause between inputs (default 100ms)"),
    snapshotInterval: flags.duration("interval", "The time between frames (default 150ms)"),
    idle: flags.duration("idle", "End after this long without output (default 2s; none with --until or --settled)"),
    settled: flags.duration("settled", "End when the screen has not changed for this long"),
    until: flags.maybe(flags.text("until", "TEXT", "End when it prints this; nothing else is then a success")),
    maxDuration: flags.duration("timeout", "End this long after the start (default 60s)"),
    size: flags.size,
    cwd: flags.cwd,
    env: flags.env,
    format: Flag.Literals("format", formats).pipe(
      Flag.withDescription("How to print the result (default text)"),
      Flag.withDefault("text"),
    ),
    stream: flags.toggle("stream", "Print each frame as a JSON line"),
    json: flags.json,
    argv: flags.argv(1, "The program and its arguments, after --"),
  },
  Effect.fnUntraced(
    function* ({ argv: [command, ...args], format, stream, json, ...given }) {
      yield* refuseHostFlag("capture")
      const signals = yield* takeSignals
      let cancelledWith = 130
      const cancel = Effect.map(Queue.take(signals), (signal) => {
        cancelledWith = exitCodeOf(signal)
      })
      const options = { ...given, command, args, cancel }
      const [frame] = stream
        ? yield* Capture.stream(options).pipe(Stream.tap(printJson), Stream.takeRight(1), Stream.runCollect)
        : [yield* Capture.run(options)]
      if (!frame) return
      if (!stream) {
        yield* ignoringClosedPipe(printFrame(frame, json ? "json" : format, given.size))
        if (frame.truncated && format === "raw") warn("the output is cut to its last 64 MiB")
      }
      return yield* new Finished(
        frame.reason === "cancelled" ? { exitCode: cancelledWith } : verdict(frame, given.until),
      )
    },
    Effect.scoped,
    withLocalSessions,
  ),
).pipe(
  Command.withDescription("Run a program without the daemon, and print its final screen"),
  Command.withExamples([{ command: "ptyard capture --input '6 * 7\\r' --until 42 -- python3" }]),
)
