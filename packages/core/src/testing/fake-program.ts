// A program on a terminal, with neither a process nor a PTY. Whoever holds it plays the program's part.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import { constants } from "node:os"
import type { Size } from "../domain/basics.ts"
import type { ExitStatus, Usage } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import type { Foreground } from "../process/foreground.ts"
import type { LineMode } from "../process/libc-terminal.ts"
import type { SweepResult, TreeSweep } from "../process/tree.ts"
import type { Terminal, TerminalHooks } from "../pty/host.ts"

export interface FakeProgram {
  readonly pid: number
  readonly launch: Launch
  readonly terminal: Terminal
  /** What reached its terminal, in order: input as text, and each size as `[COLSxROWS]`. */
  heard: string
  size: Size
  readonly signals: Array<string>
  /** The signals that do not end the program at once. With SIGKILL among them, it plays another user's program. */
  ignores: ReadonlyArray<string>
  alive: boolean
  status: ExitStatus | undefined
  readonly gone: Effect.Effect<void>
  usage: Omit<Usage, "id">
  /** Input that the program has not read, in bytes. */
  pendingInput: number
  lineMode: LineMode
  isAwaitingLine: boolean
  foreground: Foreground
  /** What a keeper would hold for the next daemon. */
  readonly notes: Map<string, string>
  onInput?: (text: string) => void
  onSignal?: (signal: string) => void
  print(output: string | Uint8Array): void
  /** Output that stays in the kernel, as it does while the daemon is stalled. */
  printUnnoticed(output: string | Uint8Array): void
  readInput(): void
  exit(exitCode: number, signal?: string | null): void
  /** The program dies, and its session is not told until the returned function is called. */
  dieUnnoticed(exitCode: number, signal?: string | null): () => void
  kill(signal: string): void
  /** Another daemon takes over, and hears what the last daemon has missed. */
  connect(next: TerminalHooks): void
}

export const exitCodeAfter = (signal: string): number => 128 + constants.signals[signal as NodeJS.Signals]

export const makeFakeProgram = (pid: number, launch: Launch, size: Size, firstHooks: TerminalHooks): FakeProgram => {
  let hooks = firstHooks
  let taken = 0
  const typists = new Map<number, number>()
  let [queued, unread] = [Buffer.alloc(0), Buffer.alloc(0)]
  const gone = Deferred.makeUnsafe<void>()
  const poll = () => {
    queued = Buffer.concat([queued, unread])
    unread = Buffer.alloc(0)
  }

  const terminal: Terminal = {
    pid,
    withheld: [],
    note: (key, value) =>
      value === undefined ? program.notes.delete(key) : program.notes.set(key, JSON.stringify(value)),
    skipTo: (offset) => {
      const skipped = Math.max(0, Math.min(offset - taken, queued.length))
      queued = queued.subarray(skipped)
      taken += skipped
      return taken
    },
    folder: () => undefined,
    takeOutput: (use) => {
      const used = use(queued.subarray(0, 65_536))
      queued = queued.subarray(used)
      taken += used
      if (queued.length > 0) hooks.onOutput()
      return queued.length === 0
    },
    poll,
    drain: Effect.sync(poll),
    write: (data, origin) => {
      if (origin) typists.set(origin.typist, origin.offset + data.length)
      const text = Buffer.from(data).toString()
      program.heard += text
      program.onInput?.(text)
    },
    typedBy: (typist) => typists.get(typist) ?? 0,
    whenSafe: (callback) => callback(),
    expectEcho: () => {},
    pendingInput: () => program.pendingInput,
    resize: (to) => {
      program.size = to
      program.heard += `[${to.cols}x${to.rows}]`
    },
    signal: (signal) => Effect.sync(() => program.kill(signal)),
    isAlive: () => program.alive,
    lineMode: Effect.sync(() => program.lineMode),
    lineModeNow: () => program.lineMode,
    leaveRawMode: Effect.sync(() => {
      program.lineMode = { echo: true, canonical: true }
    }),
    setEcho: (echo) =>
      Effect.sync(() => {
        program.lineMode = { ...program.lineMode, echo }
      }),
    isAwaitingLine: () => program.isAwaitingLine,
    hasUnreadInput: Effect.succeed(false),
    foreground: Effect.sync(() => program.foreground),
    hasGroup: () => true,
    killGroup: (group) => program.signals.push(`SIGKILL to ${group}`),
  }

  const program: FakeProgram = {
    pid,
    launch,
    terminal,
    heard: "",
    size: { cols: size.cols, rows: size.rows },
    signals: [],
    ignores: [],
    alive: true,
    status: undefined,
    gone: Deferred.await(gone),
    usage: { cpuMs: 0, memoryBytes: 0, ports: [], foreground: null, folder: null },
    pendingInput: 0,
    lineMode: { echo: false, canonical: true },
    isAwaitingLine: false,
    foreground: { group: pid, argv: [launch.command, ...launch.args] },
    notes: new Map(),
    print: (output) => {
      program.printUnnoticed(output)
      poll()
      hooks.onOutput()
    },
    printUnnoticed: (output) => {
      unread = Buffer.concat([unread, Buffer.from(output)])
    },
    readInput: () => {
      program.pendingInput = 0
      hooks.onInputProgress()
    },
    exit: (exitCode, signal) => program.dieUnnoticed(exitCode, signal)(),
    dieUnnoticed: (exitCode, signal = null) => {
      program.alive = false
      program.status = { exitCode, signal }
      Deferred.doneUnsafe(gone, Effect.void)
      return () => hooks.onExit({ exitCode, signal })
    },
    kill: (signal) => {
      if (!program.alive) return
      program.signals.push(signal)
      if (program.ignores.includes(signal)) program.onSignal?.(signal)
      else program.exit(exitCodeAfter(signal), signal)
    },
    connect: (next) => {
      hooks = next
      if (queued.length > 0) hooks.onOutput()
      if (program.status) hooks.onExit(program.status)
    },
  }
  return program
}

/** Ends a program as a sweep of real processes would. `leftovers` is the wait for what it has left running. */
export const sweepFakeProgram = Effect.fnUntraced(function* (
  program: FakeProgram | undefined,
  { signal = "SIGTERM", graceMs }: TreeSweep,
  {
    leftovers = Effect.void,
    beforeKill = Effect.void,
  }: Partial<Record<"leftovers" | "beforeKill", Effect.Effect<void>>> = {},
): Effect.fn.Return<SweepResult> {
  if (signal !== null) program?.kill(signal)
  const ended = Effect.all([program?.gone ?? Effect.void, leftovers], { concurrency: 2 })
  if (signal !== "SIGKILL") yield* Effect.timeoutOption(ended, graceMs)
  yield* beforeKill
  const left = () => (program?.alive ? [`${program.launch.command} (${program.pid})`] : [])
  const killed = signal === "SIGKILL" ? [] : left()
  program?.kill("SIGKILL")
  return { killed, survivors: left(), spared: [] }
})
