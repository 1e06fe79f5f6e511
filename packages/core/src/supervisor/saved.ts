// What a stack's actor keeps on disk, for the next daemon or for `resume`. docs/keeper.md describes the files.
import * as Schema from "effect/Schema"
import { StackSource } from "../domain/info.ts"
import { StopOptions } from "../domain/requests.ts"
import { fileNameOf, type StackStore } from "../store/stack-store.ts"
import { StackEnd, upFromCaller, type UpOrder, UpRequest } from "./api.ts"
import type { Process, Stack } from "./model.ts"
import { ProcessSpec } from "./spec.ts"
import type { Origin } from "./stack-names.ts"

const { Array: List, Boolean: Flag, Finite, Int, Literal, Literals, NullOr, optional, String: Text, Struct } = Schema

const Ending = Struct({
  exitCode: NullOr(Int),
  signal: NullOr(Text),
  cause: Text,
  by: Literals(["program", "spawn", "not-ready", "hung"]),
})

const Phase = Schema.Union([
  Struct({ is: Literal("idle") }),
  Struct({
    is: Literal("running"),
    stage: Literals(["spawning", "starting", "ready", "lapsed"]),
    since: Finite,
    portWasOpen: optional(Flag),
    relaunchedAt: optional(Finite),
    holder: optional(Text),
    problem: optional(Struct({ evidence: Text, down: Flag })),
    outage: optional(Text),
    halt: optional(Struct({ options: StopOptions, ordered: Flag, sent: Flag, fault: optional(Ending) })),
  }),
  Struct({ is: Literal("scheduled"), at: Finite }),
  Struct({ is: Literal("backoff"), ending: Ending, delay: optional(Finite) }),
  Struct({
    is: Literals(["completed", "failed"]),
    ending: Ending,
    remark: Text,
    at: Finite,
    wasReady: Flag,
    looped: Flag,
  }),
])

const ProcessFile = Struct({
  version: Literal(1),
  /** Its session, and whether that runs a program of its own in place of the stack's. */
  id: Text,
  hasOwnProgram: Flag,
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
  survivors: List(Text),
})

const StackFile = Struct({
  version: Literal(1),
  /** The stack's name, or a single session's id. */
  key: Text,
  /** That of the keeper which holds its runs. */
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
export interface Keeping {
  readonly store: StackStore
  readonly era: string
  /** Whether a signal is ending the daemon, as at a logout or a shutdown, which signals the programs too. */
  readonly isSignalled: () => boolean
}

export interface SavedProcess {
  readonly id: string
  readonly hasOwnProgram: boolean
  readonly process: Process
  /** How much of its output its `logFile` has. */
  readonly logged: number
}

export interface SavedStack {
  readonly key: string
  readonly era: string
  readonly order: UpOrder | undefined
  readonly origin: Origin | undefined
  readonly end: Stack["end"]
  readonly processes: ReadonlyArray<SavedProcess>
}

/** A stack whose files are damaged, or of a later version, is reported and left on disk. */
export const loadStacks = (store: StackStore): Array<SavedStack> =>
  store.load().flatMap((files) => {
    try {
      const { key, era, order, origin, end } = Schema.decodeSync(stackCodec)(files.get(stackName) ?? "")
      const texts = [...files].flatMap(([name, text]) => (name !== stackName && name.endsWith(".json") ? text : []))
      const processes = texts.map((text) => {
        const { version: _, id, hasOwnProgram, after, ...process } = Schema.decodeSync(processCodec)(text)
        const logged = Number(files.get(loggedName(process.spec.name)) ?? 0)
        return { id, hasOwnProgram, logged, process: { ...process, after } }
      })
      return { key, era, order: order && upFromCaller(order), origin, end, processes }
    } catch (error) {
      store.report(`skipping a stack whose files are damaged or from a later version: ${(error as Error).message}`)
      return []
    }
  })

interface Current {
  readonly stack: Stack
  readonly order: UpOrder | undefined
  readonly origin: Origin | undefined
  readonly sessionOf: (name: string) => Pick<SavedProcess, "id" | "hasOwnProgram"> | undefined
}

/** Writes what has changed of one stack. Unless it `continues` the files that are there, it replaces them. */
export const makeSaver = ({ store, era }: Keeping, key: string, continues: boolean) => {
  const files = store.open(key)
  const written = new Map<string, Process>()
  let heading: ReadonlyArray<unknown> = []

  return {
    save: ({ stack: { processes, end }, order, origin, sessionOf }: Current): void => {
      if (heading.length === 0 && !continues) files.delete()
      if (heading.length === 0 || [order, origin, end].some((part, index) => part !== heading[index]))
        files.save(stackName, Schema.encodeSync(stackCodec)({ version: 1, key, era, order, origin, end }))
      heading = [order, origin, end]
      for (const [name, process] of processes) {
        const session = written.get(name) === process ? undefined : sessionOf(name)
        if (!session) continue
        written.set(name, process)
        files.save(processName(name), Schema.encodeSync(processCodec)({ version: 1, ...session, ...process }))
      }
    },
    saveLogged: (name: string, offset: number): void => files.save(loggedName(name), `${offset}`),
    forget: (name: string): void => {
      written.delete(name)
      for (const file of [processName(name), loggedName(name)]) files.save(file)
    },
    /** The stack has gone. */
    delete: (): void => void (heading.length > 0 && files.delete()),
  }
}
