// The actor's side of input: what has been typed into a run, and what the next daemon must know of that.
import type { Terminal } from "../../pty/host.ts"
import type { ShellTracker } from "../../shell/tracker.ts"
import type { SessionView } from "../../wait/subject.ts"
import { admit, exitedError } from "./admission.ts"
import type { Handover } from "./handover.ts"
import type { Input } from "./messages.ts"

/** A person's input of more than this is a paste, which is noted at once, like the input of `send`. */
const maxKeyBytes = 16

/** How much a person is taken to have added to a line, in keys that were not noted. */
const unnotedLineBytes = 256

interface Options {
  readonly view: SessionView
  readonly shell: ShellTracker
  readonly handover: Handover
  /** Whether the last key was Ctrl-C. */
  readonly isInterrupted: () => boolean
  /** Tells the rest of the session of input that has been written. */
  readonly onTyped: (data: Uint8Array, command: string | undefined, isKey: boolean) => void
}

export const makeTyping = ({ view, shell, handover, isInterrupted, onTyped }: Options) => {
  const recalled = handover.typing
  let lineBytes = (recalled?.lineBytes ?? 0) + (recalled?.isIncomplete === false ? 0 : unnotedLineBytes)
  let isIncomplete = false

  const note = (byPerson = false): void => {
    if (!handover.isNeeded) return
    isIncomplete = byPerson
    handover.noteCommands(shell.commands)
    handover.noteTyping({
      offset: view.buffer.end,
      shells: shell.save(),
      lineBytes,
      isInterrupted: isInterrupted(),
      isIncomplete,
      isShellUnknown: view.run.isShellUnknown,
    })
  }

  /** A note for each key would delay its echo. So after a person's first key, a key is noted only if it changes this text. */
  const factsToNote = () => `${shell.isSearching} ${isInterrupted()} ${view.run.isShellUnknown}`

  return {
    /** Notes the shells and the input as they are now. */
    note: (): void => note(),

    runStarted: (): void => {
      lineBytes = 0
      note()
    },

    type: (input: Input, terminal: Terminal | undefined): void => {
      const admitted = terminal ? admit(input, view.info, terminal, lineBytes) : exitedError(view.info)
      if (admitted instanceof Error) return input.done?.(admitted)
      const { data, origin } = admitted
      if (data.length > 0) {
        terminal?.expectEcho()
        terminal?.write(data, origin)
        const before = factsToNote()
        lineBytes = admitted.lineBytes
        const isKey = origin !== undefined && data.length <= maxKeyBytes
        onTyped(data, input.command, isKey)
        if (!isKey || !isIncomplete || factsToNote() !== before) note(isKey)
      }
      if (input.done) terminal?.whenSafe(() => input.done?.())
    },
  }
}
