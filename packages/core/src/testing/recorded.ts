// A real run as an asciicast that has its input too, and such a recording as a script.
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import type { LineMode } from "../process/libc-terminal.ts"
import type { PtyHost, Terminal } from "../pty/host.ts"
import { makeFormatter } from "../recording/asciicast.ts"
import { read } from "../recording/read.ts"
import type { ExitStatus } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import { rawAccess, type Script } from "./script.ts"

/** A marker stands for each piece of a secret that was typed, and for each change of the terminal's mode. */
const secretMarker = "secret"
const modeMarker = ({ canonical, echo }: LineMode) => `${canonical ? "" : "-"}icanon ${echo ? "" : "-"}echo`
const modeOf = (marker: string): LineMode | undefined => {
  const [found, notCanonical, noEcho] = /^(-)?icanon (-)?echo$/.exec(marker) ?? []
  return found ? { canonical: !notCanonical, echo: !noEcho } : undefined
}

/** This marker comes before the exit of a run that a signal has ended. */
const signalMarker = (signal: string) => `ended by ${signal}`
const signalOf = (marker: string) => /^ended by (SIG\w+)$/.exec(marker)?.[1]

/** How a recording is played. */
export interface ReplayOptions {
  /** Keep the recording's pauses, which then pass only as the clock is moved. Default: there are none. */
  readonly pauses?: boolean | undefined
}

/**
 * A script that prints what an asciicast has, and exits with its code. Where the recording has input, it waits for the
 * same input, and fails on any other. Without an exit, it runs until it is stopped.
 */
export const fromRecording =
  (recording: string | Uint8Array, { pauses = false }: ReplayOptions = {}): Script =>
  (terminal) =>
    Effect.gen(function* () {
      const { program, takeOverInput } = rawAccess.get(terminal)!
      const keys = takeOverInput()
      const events = (yield* Stream.runCollect(read(Stream.succeed(Buffer.from(recording))))).filter(
        (entry) => entry._tag === "Event",
      )
      let [time, typed] = [0, ""]
      let signal: string | undefined
      const readMore = Effect.gen(function* () {
        program.isAwaitingLine = true
        typed += yield* Queue.take(keys)
        program.isAwaitingLine = false
      })
      const hasInput = events.some(({ code }) => code === "i")
      for (const { code, data, ...event } of events) {
        if (pauses && code !== "i") yield* Effect.sleep((event.time - time) * 1000)
        time = event.time
        if (code === "o") program.print(data)
        if (code === "x") return program.exit(Number(data), signal)
        if (code === "m") signal ??= signalOf(data)
        if (code === "m") program.lineMode = modeOf(data) ?? program.lineMode
        if (code === "m" && data === secretMarker) {
          if (typed === "") yield* readMore
          typed = typed.slice(typed.search(/(?!^)\r|$/))
        }
        if (code !== "i") continue
        while (typed.length < data.length && data.startsWith(typed)) yield* readMore
        if (!typed.startsWith(data))
          return yield* Effect.fail(`the recording has the input ${JSON.stringify(data)} here, and got another`)
        typed = typed.slice(data.length)
      }
      while (typed === "" || !hasInput) yield* readMore
      return yield* Effect.fail("the recording has no more input, but more was typed")
    })

/** Is given each run's recording when the run has ended. */
export type SaveRecording = (recording: string, program: Pick<Launch, "command" | "args">) => Effect.Effect<void>

/** The same host, which also records each run. `secretive` has the ids of the sessions that are being typed a secret. */
export const recordingHost = (
  host: PtyHost["Service"],
  secretive: ReadonlySet<string>,
  save: SaveRecording,
): PtyHost["Service"] => ({
  ...host,
  processesOf: (id) => {
    const processes = host.processesOf(id)
    /** The run has been sent a signal, which will come again when the recording is played. */
    let isSignalled = false
    const signalling = <A, E>(send: Effect.Effect<A, E>) =>
      Effect.suspend(() => {
        isSignalled = true
        return send
      })
    return {
      ...processes,
      sweep: (options) => signalling(processes.sweep(options)),
      spawn: Effect.fnUntraced(function* (launch, size, hooks, runStart) {
        const format = makeFormatter()
        const lines = [format({ _tag: "Header", version: 3, cols: size.cols, rows: size.rows })]
        const began = performance.now()
        const add = (code: string, data: string) =>
          lines.push(format({ _tag: "Event", time: (performance.now() - began) / 1000, code, data }))
        let exit: ExitStatus | undefined
        isSignalled = false
        const onExit: typeof hooks.onExit = (status) => {
          if (status.signal === null || !isSignalled) exit = status
          hooks.onExit(status)
        }
        const terminal = yield* processes.spawn(launch, size, { ...hooks, onExit }, runStart)
        yield* Effect.addFinalizer(() => {
          if (exit?.signal) add("m", signalMarker(exit.signal))
          if (typeof exit?.exitCode === "number") add("x", `${exit.exitCode}`)
          return save(`${lines.join("\n")}\n`, launch)
        })

        let lastMode = ""
        const noteMode = () => {
          const mode = terminal.lineModeNow()
          if (mode && modeMarker(mode) !== lastMode) {
            lastMode = modeMarker(mode)
            add("m", lastMode)
          }
          return mode
        }
        let isDrawing = false
        const answers: Array<string> = []
        const decoder = new TextDecoder()
        const recorded: Terminal = {
          ...terminal,
          signal: (signal) => signalling(terminal.signal(signal)),
          takeOutput: (use) =>
            terminal.takeOutput((batch) => {
              noteMode()
              // The terminal answers queries while it draws, and the answers belong after the output.
              isDrawing = true
              const used = use(batch)
              isDrawing = false
              if (used > 0) add("o", decoder.decode(batch.subarray(0, used), { stream: true }))
              for (const answer of answers.splice(0)) add("i", answer)
              return used
            }),
          write: (data, origin) => {
            const text = Buffer.from(data).toString()
            if (isDrawing) answers.push(text)
            else {
              const mode = noteMode()
              const isHidden = text !== "\r" && (secretive.has(id) || (mode?.canonical === true && !mode.echo))
              add(isHidden ? "m" : "i", isHidden ? secretMarker : text)
              if (isHidden && text.endsWith("\r")) add("i", "\r")
            }
            terminal.write(data, origin)
          },
        }
        return recorded
      }),
    }
  },
})
