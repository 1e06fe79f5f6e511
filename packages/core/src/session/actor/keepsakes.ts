// What a session leaves for the next daemon, beside its record and its log. Whatever holds keystrokes, or the output of
// a session without a log, is a note in the keeper's memory, and never reaches the disk.
import type { Activity, ActivityState, Attention } from "../../domain/info.ts"
import type { HeldRun, Terminal } from "../../pty/host.ts"
import { decodeCheckpoint, encodeCheckpoint } from "../../store/checkpoint.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import type { Mark } from "../../wait/echo/index.ts"
import type { Checkpoints } from "./recorder.ts"

/** What a run has been doing, so that no old state is announced again as new. */
export interface StatusNote {
  readonly activity: Activity | null
  readonly attention: Attention | null
  readonly entries: ReadonlyArray<readonly [ActivityState, number]>
}

/** A stop that is under way. Left unfinished, it could leave a process halted for good. */
export interface StopNote {
  readonly purpose: "stop" | "restart" | "remove"
  readonly signal?: string | undefined
  readonly grace: number
  readonly shared?: boolean | undefined
  readonly keepLog?: boolean | undefined
}

/** A note's key ends in the version of its shape: a daemon ignores those that it does not know. */
const keys = {
  status: "status.1",
  stop: "stop.1",
  record: "record.1",
  screen: "screen.1",
  input: "input.1",
  mark: "mark.1.",
}

/** A held run's session, and the text of its record, if the disk had not taken that. */
export const unwrittenRecordOf = ({ notes }: HeldRun): Array<[id: string, text: string]> =>
  notes.has(keys.record) ? [notes.get(keys.record) as [string, string]] : []

export const makeKeepsakes = (
  files: SessionFiles | undefined,
  held: HeldRun | undefined,
  terminal: () => Pick<Terminal, "note"> | undefined,
) => {
  const note = (key: string, value?: unknown) => terminal()?.note(key, value)
  const recalled = <A>(key: string) => held?.notes.get(key) as A | undefined

  const numbered = [...(held?.notes ?? [])].filter(([key]) => key.startsWith(keys.mark))
  const markNumbers = new Map(numbered.map(([key, mark]) => [mark as Mark, Number(key.slice(keys.mark.length))]))
  let lastMark = Math.max(0, ...markNumbers.values())
  const stop = recalled<StopNote>(keys.stop)
  let isRecordNoted = recalled(keys.record) !== undefined

  const checkpoints: Checkpoints | undefined = files && {
    save: (checkpoint) => {
      const content = encodeCheckpoint(checkpoint)
      if (files.log) files.saveExtra("screen", content)
      else note(keys.screen, content.toString("base64"))
    },
    load: () => {
      const content = files.log ? files.readExtra("screen") : Buffer.from(recalled<string>(keys.screen) ?? "", "base64")
      return content && decodeCheckpoint(content)
    },
  }

  return {
    checkpoints,

    status: recalled<StatusNote>(keys.status),
    noteStatus: (status: StatusNote): void => note(keys.status, status),

    // JSON has turned an endless grace into null.
    stop: stop && { ...stop, grace: stop.grace ?? Infinity },
    noteStop: (next: StopNote): void => note(keys.stop, next),

    /** Input that the program had no room for. The note is withdrawn first, so that no later daemon types it again. */
    takeInput: (): Buffer | undefined => {
      const input = recalled<string>(keys.input)
      if (input === undefined) return undefined
      note(keys.input)
      return Buffer.from(input, "base64")
    },
    noteInput: (input: Buffer): void => note(keys.input, input.toString("base64")),

    /** The `send` and `keys` that waits start from. */
    marks: [...markNumbers.keys()],
    noteMarks: (marks: ReadonlyArray<Mark>): void => {
      if (!files) return
      for (const mark of marks) {
        if (markNumbers.has(mark)) continue
        markNumbers.set(mark, ++lastMark)
        note(keys.mark + lastMark, mark)
      }
      for (const [mark, number] of markNumbers)
        if (!marks.includes(mark) && markNumbers.delete(mark)) note(keys.mark + number)
    },

    /** Keeps the text of a record that the disk has not taken. Without one, withdraws the note. */
    noteRecord: (id: string, text: string | undefined): void => {
      if (text !== undefined || isRecordNoted) note(keys.record, text && [id, text])
      isRecordNoted = text !== undefined
    },
  }
}
