// What a session leaves for the next daemon, beside its record and its log. Whatever holds keystrokes, or the output of
// a session without a log, is a note in the keeper's memory, and never reaches the disk. A run's notes end with it.
import type { TerminalColors } from "../../domain/basics.ts"
import type { ShellCommand } from "../../domain/command.ts"
import type { Activity, ActivityState, Attention } from "../../domain/info.ts"
import type { HeldRun, Terminal } from "../../pty/host.ts"
import type { SavedShells } from "../../shell/tracker.ts"
import { type Checkpoint, decodeCheckpoint, encodeCheckpoint } from "../../store/checkpoint.ts"
import type { Entry } from "../../store/log-format.ts"
import type { SessionFiles } from "../../store/session-files.ts"
import type { InputRecord } from "../../wait/echo/index.ts"
import type { SavedActivity } from "./activity-tracker.ts"

/** What a run has been doing, so that no old state is announced again as new. 0.2.0 noted no `sources`. */
export interface StatusNote {
  readonly activity: Activity | null
  readonly attention: Attention | null
  readonly entries: ReadonlyArray<readonly [ActivityState, number]>
  readonly sources?: SavedActivity | undefined
}

/** What is known of a run's shells and of its input, as of an offset in the output. */
export interface TypingNote {
  readonly offset: number
  readonly shells: SavedShells
  /** The length of the line that has been begun, while the terminal reads lines. */
  readonly lineBytes: number
  readonly isInterrupted: boolean
  /** A person has begun to type, and further keys may have followed that were not noted. */
  readonly isIncomplete: boolean
  /** See `RunView.isShellUnknown`. */
  readonly isShellUnknown: boolean
}

/** A stop that is under way. Left unfinished, it could leave a process halted for good. */
export interface StopNote {
  readonly purpose: "stop" | "restart" | "remove"
  readonly signal?: string | undefined
  readonly grace: number
  readonly shared?: boolean | undefined
  readonly keepLog?: boolean | undefined
}

/** A batch of the output of a session without a log. */
export interface OutputNote extends Omit<Entry, "record"> {
  readonly time: number
  readonly base64: string
}

/**
 * For a session without a log, this much output is kept from before each saved screen, and as much again from after it.
 * The rest is a gap for the next daemon.
 */
const maxNotedOutputBytes = 64 * 1024

/** Each note costs the keeper about this much, however short it is. */
const noteOverheadBytes = 200

/** The latest batches that fit into `maxNotedOutputBytes`. */
const latestOf = (batches: ReadonlyArray<OutputNote>) => {
  let bytes = 0
  const dropped = batches.findLastIndex(({ base64 }) => {
    bytes += base64.length + noteOverheadBytes
    return bytes > maxNotedOutputBytes
  })
  return batches.slice(dropped + 1)
}

/** A note's key ends in the version of its shape: a daemon ignores keys that it does not know. */
const keys = {
  status: "status.1",
  typing: "typing.1",
  colors: "colors.1",
  stop: "stop.1",
  record: "record.1",
  screen: "screen.1",
  /** The input that waited when a daemon of 0.2.0 was replaced. */
  input: "input.1",
  sentInput: "mark.1.",
  command: "command.1.",
  output: "output.1.",
}

/** The id of a held run's session and the text of its record, if that record could not be written to disk. */
export const unwrittenRecordOf = ({ notes }: HeldRun): Array<[id: string, text: string]> =>
  notes.has(keys.record) ? [notes.get(keys.record) as [string, string]] : []

/** A list of values that do not change, each in a note of its own, so that adding a value does not send them all. */
const makeNotedList = <A>(prefix: string, held: HeldRun | undefined, note: Terminal["note"]) => {
  const found = [...(held?.notes ?? [])].filter(([key]) => key.startsWith(prefix))
  const numbers = new Map(found.map(([key, value]) => [value as A, Number(key.slice(prefix.length))]))
  let last = Math.max(0, ...numbers.values())

  const add = (value: A): void => {
    numbers.set(value, ++last)
    note(prefix + last, value)
  }
  return {
    recalled: [...numbers.keys()],
    add,
    values: (): Array<A> => [...numbers.keys()],
    /** Adds and withdraws notes until they hold exactly these values. */
    set: (values: ReadonlyArray<A>): void => {
      for (const value of values) if (!numbers.has(value)) add(value)
      if (numbers.size === values.length) return
      const wanted = new Set(values)
      for (const [value, number] of numbers) {
        if (wanted.has(value)) continue
        numbers.delete(value)
        note(prefix + number)
      }
    },
    /** The notes have ended with their run. */
    reset: (): void => numbers.clear(),
  }
}

export const makeHandover = (
  files: SessionFiles | undefined,
  held: HeldRun | undefined,
  terminal: () => Pick<Terminal, "note"> | undefined,
) => {
  const note = (key: string, value?: unknown) => terminal()?.note(key, value)
  const recalled = <A>(key: string) => held?.notes.get(key) as A | undefined
  const sentInputs = makeNotedList<InputRecord>(keys.sentInput, held, note)
  const commands = makeNotedList<ShellCommand>(keys.command, held, note)
  const output = makeNotedList<OutputNote>(keys.output, held, note)
  const stop = recalled<StopNote>(keys.stop)
  let isRecordNoted = recalled(keys.record) !== undefined
  let notedOutputBytes = 0

  return {
    /** Whether there can be a next daemon at all. */
    isNeeded: files !== undefined,

    runStarted: (): void => {
      for (const list of [sentInputs, commands, output]) list.reset()
      notedOutputBytes = 0
    },

    saveScreen: (checkpoint: Checkpoint): void => {
      if (files?.log) return files.saveExtra("screen", encodeCheckpoint(checkpoint))
      note(keys.screen, encodeCheckpoint({ ...checkpoint, milestones: 0 }).toString("base64"))
      output.set(latestOf(output.values()))
      notedOutputBytes = 0
    },
    loadScreen: (): Checkpoint | undefined => {
      const content = files?.log
        ? files.readExtra("screen")
        : Buffer.from(recalled<string>(keys.screen) ?? "", "base64")
      return content && decodeCheckpoint(content)
    },

    /** For a session without a log: the last of what it has printed. */
    output: output.recalled.map(({ time, base64, ...position }): Entry => ({
      ...position,
      record: { _tag: "Output", time, data: Buffer.from(base64, "base64") },
    })),
    noteOutput: (data: Uint8Array, position: Omit<OutputNote, "base64">): void => {
      notedOutputBytes += data.length + noteOverheadBytes
      if (files && notedOutputBytes <= maxNotedOutputBytes)
        output.add({ ...position, base64: Buffer.from(data).toString("base64") })
    },

    status: recalled<StatusNote>(keys.status),
    noteStatus: (status: StatusNote): void => note(keys.status, status),

    typing: recalled<TypingNote>(keys.typing),
    noteTyping: (typing: TypingNote): void => note(keys.typing, typing),

    /** The commands that the session's shells have finished. */
    commands: commands.recalled,
    noteCommands: (all: ReadonlyArray<ShellCommand>): void => commands.set(all.filter(({ to }) => to !== null)),

    /** The `send` and `keys` that waits start from. */
    sentInputs: sentInputs.recalled,
    noteSentInputs: sentInputs.set,

    colors: recalled<TerminalColors>(keys.colors),
    noteColors: (colors: TerminalColors): void => note(keys.colors, colors),

    // JSON has turned an endless grace into null.
    stop: stop && { ...stop, grace: stop.grace ?? Infinity },
    noteStop: (next: StopNote): void => note(keys.stop, next),

    /**
     * Gives the input that waited under a daemon of 0.2.0. The note is withdrawn first, so that no later daemon types
     * this input again.
     */
    takeInput: (): Buffer | undefined => {
      const input = recalled<string>(keys.input)
      if (input === undefined) return undefined
      note(keys.input)
      return Buffer.from(input, "base64")
    },

    /** Keeps the text of a record that could not be written to disk. Without a text, withdraws the note. */
    noteRecord: (id: string, text: string | undefined): void => {
      if (text !== undefined || isRecordNoted) note(keys.record, text && [id, text])
      isRecordNoted = text !== undefined
    },
  }
}

export type Handover = ReturnType<typeof makeHandover>
