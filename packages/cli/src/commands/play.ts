import * as Argument from "effect/cli/Argument"
import * as Command from "effect/cli/Command"
import * as Effect from "effect/Effect"
import { refuseHostFlag } from "../connection.ts"
import * as flags from "../flags.ts"

const parseSpeed = (given: string) => {
  const speed = Number(/^([\d.]+)x?$/.exec(given)?.[1])
  return speed > 0 ? speed : undefined
}

export const play = Command.make(
  "play",
  {
    file: Argument.String("file").pipe(Argument.withDescription("An asciicast v2 or v3, or - for stdin")),
    speed: flags.maybe(
      flags.parsed(
        flags.text("speed", "FACTOR", "2 is twice as fast (default 1)"),
        parseSpeed,
        () => "a number above 0, such as 2 or 0.5",
      ),
    ),
    maxPause: flags.duration("max-pause", "Cut longer pauses to this (default: the recording's own limit)"),
  },
  Effect.fnUntraced(function* ({ file, ...options }) {
    yield* refuseHostFlag("play")
    const { playFile } = yield* Effect.promise(() => import("../recordings.ts"))
    yield* playFile(file, options)
  }),
).pipe(
  Command.withDescription("Replay an asciicast recording; q stops it"),
  Command.withExamples([{ command: "ptyard play api.cast --speed 2 --max-pause 1s" }]),
)
