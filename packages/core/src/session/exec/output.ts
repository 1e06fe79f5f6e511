import * as Effect from "effect/Effect"
import { maxOutputBytes } from "../../domain/command.ts"
import type { OutputChunk } from "../../domain/output.ts"
import type { Prompt } from "../../shell/prompt.ts"
import { makeOutputText } from "../../terminal/lines/output-text.ts"
import type { SessionView } from "../../wait/subject.ts"

/** A syntax error is the last thing before the end mark, so this many chunks are enough to contain it. */
const maxHeldChunks = 64

/** Under `set -v`, bash prints the line of marks.bash that marks the end before it runs it. */
const echoedHook = /\{ eval "\$\{_ptyard_end-[^\n]*\n$/

/** Takes out what the shell has printed for itself. zsh ends the typed line only after its editor has given it up. */
const withoutShellOutput = (output: string, { dialect, command }: Prompt) => {
  if (dialect === "bash") return output.slice(0, -256) + output.slice(-256).replace(echoedHook, "")
  return command ? output : output.replace(/^\n/, "")
}

/** Where the output that follows a prompt begins, once that is known. A line with a syntax error begins no command. */
export const startOf = ({ command, end, acceptedAt }: Prompt): number | undefined =>
  command?.from ?? (end && acceptedAt)

/** Reads the output of the command that is typed at a prompt. The program is held back if need be, until `finish` or `release`. */
export const followOutput = (view: SessionView, prompt: Prompt) => {
  const text = makeOutputText(maxOutputBytes)
  const reader = view.buffer.reader(view.buffer.end, { lossless: true })
  /** The chunks that came before the start of the command's output was known. */
  let held: Array<OutputChunk> = []
  let isOpen = true

  const endOf = () => prompt.end?.offset ?? prompt.command?.to ?? Infinity
  const isDone = () => prompt.next !== undefined || prompt.wantsMore || view.removed !== undefined

  const take = () => {
    held.push(...reader.take().filter((item) => "data" in item))
    const from = startOf(prompt)
    if (from === undefined) {
      held = held.slice(-maxHeldChunks)
      return
    }
    for (const { offset, data } of held.splice(0))
      text.push(data.subarray(Math.max(0, from - offset), Math.max(0, endOf() - offset)))
  }

  /** Stops holding the program back, and says whether this was the first release. */
  const release = (): boolean => {
    const wasOpen = isOpen
    isOpen = false
    reader.release()
    return wasOpen
  }

  return {
    /** Reads until the shell is back, is gone, or wants more. */
    toEnd: Effect.gen(function* () {
      while (!isDone()) {
        yield* view.until(() => reader.hasMore() || isDone())
        take()
      }
    }),
    finish: () => {
      do take()
      while (reader.hasMore())
      release()
      const { output, truncated } = text.finish()
      return { output: withoutShellOutput(output, prompt), truncated }
    },
    release,
  }
}
