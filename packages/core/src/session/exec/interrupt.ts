// Ends what was typed at a prompt, as a person would.
import * as Effect from "effect/Effect"
import { isRelay } from "../../process/shell.ts"
import { sendSignal } from "../../process/signal.ts"
import type { Prompt } from "../../shell/prompt.ts"
import { interruptedCode } from "../../shell/tracker.ts"
import type { SessionView } from "../../wait/subject.ts"
import type { Input } from "../input.ts"
import type { Keyboard } from "./keyboard.ts"

/** How long a command has to end after each attempt to stop it. */
const stopStepMs = 700

const [ctrlC, ctrlBackslash] = ["\x03", "\x1c"]

/** `caught`: the shell is back, but is behind a relay such as ssh, and may have gone on after a program caught Ctrl-C. */
export type Interruption = "stopped" | "caught" | "running"

export const makeInterrupt = (
  view: SessionView,
  input: Input,
  { press }: Keyboard,
  groupOf: (prompt: Prompt) => number | null,
) =>
  Effect.fnUntraced(function* (prompt: Prompt): Effect.fn.Return<Interruption> {
    const isOver = () => prompt.next !== undefined || view.removed !== undefined
    const pause = (check: () => boolean) => Effect.timeoutOption(view.until(check), stopStepMs)
    let isBehindRelay = false

    /** The foreground process group, if that is a job of the shell's. */
    const findJob = Effect.gen(function* () {
      const foreground = yield* (yield* input.terminal).foreground
      const isJob = foreground && foreground.group !== groupOf(prompt) && foreground.group !== view.info.pid
      isBehindRelay = !isJob && isRelay(foreground?.argv ?? [])
      return isJob ? foreground.group : undefined
    })
    const pressCtrlC = Effect.sync(() => press(ctrlC))
    // Ctrl-C reaches only the job. If the job catches it, or is killed, the shell would go on with the rest of the command.
    const interruptBoth = Effect.map(findJob, (job) => {
      const shell = groupOf(prompt)
      if (job !== undefined && shell !== null) sendSignal(shell, "SIGINT")
      press(ctrlC)
    })
    // zsh and fish would keep the modes of a job that is killed, and take the Ctrl-Cs that it has not read for text.
    // Out of raw mode, Ctrl-C is a signal again, and makes the terminal drop that text.
    const interruptRawJob = Effect.gen(function* () {
      const terminal = yield* input.terminal
      if ((yield* terminal.lineMode).canonical || (yield* findJob) === undefined) return
      yield* terminal.leaveRawMode
      press(ctrlC)
      yield* pause(isOver)
    })
    const kill = Effect.gen(function* () {
      yield* interruptRawJob
      if (prompt.end) return
      const job = yield* findJob
      if (job !== undefined) (yield* input.terminal).killGroup(job)
      else if (isBehindRelay) press(ctrlBackslash)
    })

    // Ctrl-C would cut the paste short, and its rest would be taken for keys.
    yield* pause(() => isOver() || prompt.wantsMore || prompt.command !== undefined)
    view.shell.interrupting(prompt)
    for (const step of [interruptBoth, interruptBoth, kill, pressCtrlC]) {
      if (isOver()) break
      // After the end mark the shell's hooks may be running, and only they can say that the shell is back.
      if (!prompt.end) yield* Effect.ignore(step)
      yield* pause(isOver)
    }
    if (!isOver()) return "running"
    return isBehindRelay && prompt.end?.exitCode !== interruptedCode ? "caught" : "stopped"
  })
