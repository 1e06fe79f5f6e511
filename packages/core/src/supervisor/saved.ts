// What a stack's actor keeps on disk, for the next daemon or for `resume`. docs/internals/formats.md describes the files.
import * as Schema from "effect/Schema"
import {
  Array as List,
  Boolean as Flag,
  Finite,
  Int,
  Literal,
  Literals,
  NullOr,
  optional,
  String as Text,
  Struct,
} from "effect/Schema"
import { join } from "node:path"
import { StackSource } from "../domain/info.ts"
import { Program, StopOptions } from "../domain/requests.ts"
import { fileNameOf, type StackFolder, type StackStore } from "../store/stack-store.ts"
import { StackEnd, upFromCaller, type FilledUpRequest, UpRequest } from "./api.ts"
import { type Now, toMonotonic } from "./clock.ts"
import type { LogProgress } from "./log-file.ts"
import type { Process, Stack } from "./model.ts"
import { needsSettings, redactOrder, redactProcess } from "./redact.ts"
import { Need, ProcessSpec } from "./spec.ts"
import type { Origin } from "./stack-names.ts"

const Ending = Struct({
  exitCode: NullOr(Int),
  signal: NullOr(Text),
  cause: Text,
  by: Literals(["program", "spawn", "not-ready", "hung"]),
})

const Problem = Struct({ evidence: Text, down: Flag })

const Phase = Schema.Union([
  Struct({ is: Literal("idle") }),
  Struct({
    is: Literal("running"),
    stage: Literals(["spawning", "starting", "ready", "lapsed"]),
    since: Finite,
    portWasOpen: optional(Flag),
    relaunchedAt: optional(Finite),
    holder: optional(Text),
    sign: optional(Text),
    settled: optional(Flag),
    overdue: optional(Flag),
    problem: optional(Problem),
    openProblems: optional(Struct({ offset: Int, byRule: List(Schema.Tuple([Text, Problem])) })),
    servedPort: optional(Int),
    outage: optional(Text),
    halt: optional(Struct({ options: StopOptions, ordered: Flag, sent: Flag, fault: optional(Ending) })),
  }),
  Struct({ is: Literal("scheduled"), at: Finite, deadline: optional(Finite) }),
  Struct({ is: Literal("backoff"), ending: Ending, since: optional(Finite), delay: optional(Finite) }),
  Struct({
    is: Literals(["completed", "failed"]),
    ending: Ending,
    remark: Text,
    at: Finite,
    wasReady: Flag,
    looped: Flag,
  }),
])

const Roll = Schema.Union([
  Struct({ is: Literal("queued"), spec: ProcessSpec, after: optional(Text), options: StopOptions }),
  Struct({ is: Literal("replaced") }),
  Struct({ is: Literal("failed"), cause: Text }),
  Struct({ is: Literal("abandoned"), spec: ProcessSpec, after: optional(Text), cause: Text }),
])

const ProcessFile = Struct({
  version: Literal(1),
  /**
   * The process's session, or "" once that has been removed. `hasOwnProgram` says that the session runs a program given
   * to `restart`, in place of the stack's.
   */
  id: Text,
  hasOwnProgram: Flag,
  ownProgram: optional(Program),
  /** The clock of the process's times. 0.2.0 named none, and used the wall clock. */
  clock: optional(Literal("monotonic")),
  spec: ProcessSpec,
  want: Literals(["up", "down", "stopped", "removed"]),
  phase: Phase,
  epoch: Int,
  runs: Int,
  recent: List(Finite),
  streak: Int,
  after: optional(Text),
  due: optional(Flag),
  plannedAt: optional(Finite),
  lastRun: optional(Ending),
  sideFailures: optional(
    Struct({
      ready: optional(Text),
      problem: optional(Text),
      failed: optional(Text),
      logFile: optional(Text),
      watch: optional(Text),
    }),
  ),
  runningHooks: optional(List(Literals(["ready", "problem", "failed"]))),
  filesHash: optional(Text),
  specHash: optional(Text),
  roll: optional(Roll),
  inheritedNeeds: optional(Schema.Record(Text, Need)),
  survivors: List(Text),
  killed: optional(List(Text)),
  stopFailure: optional(Text),
})

const StackFile = Struct({
  version: Literal(1),
  /** The stack's name, or a single session's id. */
  key: Text,
  /** The era of the keeper that holds the stack's runs. */
  era: Text,
  order: optional(UpRequest),
  origin: optional(Struct({ folder: Text, source: optional(StackSource), asked: NullOr(Text) })),
  end: optional(StackEnd),
})

const processCodec = Schema.fromJsonString(Schema.toCodecJson(ProcessFile))
const stackCodec = Schema.fromJsonString(Schema.toCodecJson(StackFile))

const stackName = "stack.json"
const processName = (name: string) => `${fileNameOf(name)}.json`
const loggedName = (name: string) => `${fileNameOf(name)}.logged`

/** Where a supervisor keeps its stacks. */
export interface Persistence {
  readonly store: StackStore
  readonly era: string
  /** Whether a signal is ending the daemon, as at a logout or a shutdown, which signals the programs too. */
  readonly isSignalled: () => boolean
}

export interface SavedProcess {
  readonly id: string
  readonly hasOwnProgram: boolean
  readonly ownProgram?: Program | undefined
  readonly process: Process
  readonly logged: LogProgress
}

export interface SavedStack {
  readonly key: string
  readonly era: string
  readonly order: FilledUpRequest | undefined
  readonly origin: Origin | undefined
  readonly end: Stack["end"]
  readonly processes: ReadonlyArray<SavedProcess>
}

/** A stack's folder that cannot be used. `error` names the file, and quotes nothing of it, since it may hold secrets. */
export interface DamagedStack {
  readonly path: string
  readonly error: string
}

/** Converts the times of a process that 0.2.0 saved from the wall clock to the monotonic clock. */
const fromWallClock = (process: Process, now: Now): Process => {
  const convert = (time: number) => toMonotonic(time, now)
  const { phase, recent, plannedAt, spec } = process
  const isPeriod = spec.schedule?.every !== undefined
  const converted = (): Process["phase"] => {
    if (phase.is === "running") return { ...phase, since: Math.min(convert(phase.since), now.monotonic) }
    if (phase.is === "scheduled") return isPeriod ? { ...phase, deadline: convert(phase.at) } : phase
    return "at" in phase ? { ...phase, at: convert(phase.at) } : phase
  }
  return {
    ...process,
    phase: converted(),
    recent: recent.map(convert).filter((time) => time <= now.monotonic),
    plannedAt: isPeriod && plannedAt !== undefined ? convert(plannedAt) : plannedAt,
  }
}

const decodeProcess = (text: string, { files }: StackFolder, now: Now): SavedProcess => {
  const { version: _, id, hasOwnProgram, ownProgram, clock, ...fields } = Schema.decodeSync(processCodec)(text)
  const phase =
    fields.phase.is === "backoff" ? { ...fields.phase, since: fields.phase.since ?? now.monotonic } : fields.phase
  const process = { ...fields, phase, after: fields.after }
  const [offset = 0, writingAt] = files.get(loggedName(process.spec.name))?.match(/\d+/g)?.map(Number) ?? []
  const logged = { offset, writingAt }
  return { id, hasOwnProgram, ownProgram, logged, process: clock ? process : fromWallClock(process, now) }
}

const decodeStack = (folder: StackFolder, now: Now): SavedStack | DamagedStack => {
  const { path, files, error } = folder
  if (error !== undefined) return { path, error: `${path} cannot be read: ${error}` }
  let current = stackName
  try {
    const { key, era, order, origin, end } = Schema.decodeSync(stackCodec)(files.get(stackName) ?? "")
    const processes: Array<SavedProcess> = []
    for (const [name, text] of files) {
      current = name
      if (name !== stackName && name.endsWith(".json")) processes.push(decodeProcess(text, folder, now))
    }
    return { key, era, order: order && upFromCaller(order), origin, end, processes }
  } catch {
    const flaw = files.get(current) ? "damaged, or from a later version" : files.has(current) ? "empty" : "missing"
    return { path, error: `${join(path, current)} is ${flaw}` }
  }
}

export const loadStacks = (store: StackStore, now: Now) => {
  const folders = store.load().filter(({ files, error }) => files.size > 0 || error !== undefined)
  const all = folders.map((folder) => decodeStack(folder, now))
  return { stacks: all.filter((each) => "key" in each), damaged: all.filter((each) => "error" in each) }
}

interface Current {
  readonly stack: Stack
  readonly order: FilledUpRequest | undefined
  readonly origin: Origin | undefined
  readonly sessionOf: (name: string) => Pick<SavedProcess, "id" | "hasOwnProgram" | "ownProgram"> | undefined
}

/** Writes what has changed of one stack. Unless it continues the files of `earlier`, it replaces those that are there. */
export const makeSaver = ({ store, era }: Pick<Persistence, "store" | "era">, key: string, earlier?: SavedStack) => {
  const files = store.open(key)
  const written = new Map<
    string,
    { readonly id: string; readonly process: Process; readonly text: string } | undefined
  >(earlier?.processes.map(({ process }) => [process.spec.name, undefined]))
  let header: ReadonlyArray<unknown> = []

  return {
    save: ({ stack, order, origin, sessionOf }: Current): void => {
      const { processes, end } = stack
      // A single session's spec has only its name, its command and its policy.
      const redacts = order !== undefined && !order.temporary && !needsSettings(stack)
      const before = header
      header = [redacts, order, origin, end]
      if (before.length === 0 && !earlier) files.delete()
      if (header.some((part, index) => part !== before[index])) {
        const fields = { key, era, order: redacts ? redactOrder(order) : order, origin, end }
        files.save(stackName, Schema.encodeSync(stackCodec)({ version: 1, ...fields }))
      }
      for (const [name, process] of processes) {
        const last = written.get(name)
        const session = sessionOf(name)
        if (!session || (last?.process === process && last.id === session.id && redacts === before[0])) continue
        const fields = redacts ? { ...redactProcess(process), ownProgram: undefined } : process
        const text = Schema.encodeSync(processCodec)({ version: 1, clock: "monotonic", ...session, ...fields })
        written.set(name, { id: session.id, process, text })
        // Each write is synced, and many steps change nothing that is saved.
        if (text !== last?.text) files.save(processName(name), text)
      }
      for (const name of written.keys()) {
        if (processes.has(name)) continue
        written.delete(name)
        files.save(processName(name))
      }
    },
    /** Saves a log file's progress. It is not synced, because no run survives a power cut to need it. */
    saveLogged: (name: string, { offset, writingAt }: LogProgress): void =>
      files.save(loggedName(name), `${offset} ${writingAt ?? ""}`.trim(), { sync: false }),
    forgetLogged: (name: string): void => files.save(loggedName(name)),
    /** Deletes the stack's files. */
    delete: (): void => {
      if (header.length > 0) files.delete()
    },
  }
}
