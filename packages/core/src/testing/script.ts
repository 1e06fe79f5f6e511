// Runs a script as a fake program, and does for it what the kernel does for a real one: echo, lines and Ctrl-C.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Queue from "effect/Queue"
import type { Env, Size } from "../domain/basics.ts"
import { exitCodeAfter, type FakeProgram } from "./fake-program.ts"

/** What a script has in place of a process's arguments and terminal. */
export interface ScriptTerminal {
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Env
  readonly size: Effect.Effect<Size>
  /** Prints text. As on a real terminal, `\n` also returns the cursor. */
  readonly print: (text: string) => Effect.Effect<void>
  /** The next line, without its end. At Ctrl-D it fails with `Done`, which ends the program with 0 unless it is caught. */
  readonly readLine: Effect.Effect<string, Cause.Done>
  /** Turns the echo off, prints a question, and reads the answer. */
  readonly readSecret: (question: string) => Effect.Effect<string, Cause.Done>
  /** The next keys as they come, without echo, as a full-screen program reads them. */
  readonly readKeys: Effect.Effect<string>
}

/**
 * A program's behaviour. It gives the exit code, or nothing for 0. A signal interrupts it, and the program ends when its
 * finalizers have run. If it fails, the cause is printed, and the code is 1.
 */
export type Script = (terminal: ScriptTerminal) => Effect.Effect<number | void, unknown>

/** How a recording's script reaches the terminal, since the recording has the echo and the line ends already. */
interface RawAccess {
  readonly program: FakeProgram
  /** Turns the line discipline off for good, and gives the queue of what is typed. */
  readonly takeOverInput: () => Queue.Dequeue<string>
}

export const rawAccess = new WeakMap<ScriptTerminal, RawAccess>()

const endingSignals = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"]
const harmlessSignals = ["SIGCHLD", "SIGCONT", "SIGWINCH"]

export const runScript = Effect.fnUntraced(function* (script: Script, program: FakeProgram) {
  /** `undefined` is the end of the file. */
  const lines = yield* Queue.unbounded<string | undefined>()
  const keys = yield* Queue.unbounded<string>()
  let line = ""
  let isTakenOver = false
  const echo = (text: string) => {
    if (program.lineMode.echo) program.print(text)
  }
  const edit = (key: string) => {
    if (key === "\x03") {
      line = ""
      echo("^C")
      program.kill("SIGINT")
    } else if (key === "\r" || key === "\n") {
      echo("\r\n")
      program.isAwaitingLine = false
      Queue.offerUnsafe(lines, line)
      line = ""
    } else if (key === "\x04") {
      Queue.offerUnsafe(lines, line || undefined)
      line = ""
    } else if (key === "\x7f") {
      if (line !== "") echo("\b \b")
      line = Array.from(line).slice(0, -1).join("")
    } else {
      line += key
      echo(key < " " && key !== "\t" ? `^${String.fromCharCode(key.charCodeAt(0) + 64)}` : key)
    }
  }
  program.lineMode = { echo: true, canonical: true }
  program.onInput = (text) => {
    if (isTakenOver || !program.lineMode.canonical) Queue.offerUnsafe(keys, text)
    else for (const key of text) edit(key)
  }

  const setMode = (mode: Partial<FakeProgram["lineMode"]>) =>
    Effect.sync(() => {
      program.lineMode = { ...program.lineMode, ...mode }
    })
  const print = (text: string) => Effect.sync(() => program.print(text.replaceAll("\n", "\r\n")))
  const readLine = Effect.gen(function* () {
    if (!program.lineMode.canonical) yield* setMode({ canonical: true, echo: true })
    program.isAwaitingLine = Queue.sizeUnsafe(lines) === 0
    return (yield* Queue.take(lines)) ?? (yield* Cause.done())
  })
  const { args, cwd, env } = program.launch
  const terminal: ScriptTerminal = {
    args,
    cwd,
    env,
    size: Effect.sync(() => program.size),
    print,
    readLine,
    readSecret: (question) =>
      setMode({ canonical: true, echo: false }).pipe(
        Effect.andThen(print(question)),
        Effect.andThen(readLine),
        Effect.ensuring(Effect.andThen(setMode({ echo: true }), print("\n"))),
      ),
    readKeys: Effect.andThen(setMode({ canonical: false, echo: false }), Queue.take(keys)),
  }
  const takeOverInput = () => {
    isTakenOver = true
    return keys
  }
  rawAccess.set(terminal, { program, takeOverInput })

  let endedBy: string | undefined
  const finish = (exit: Exit.Exit<number | void, unknown>) => {
    if (!program.alive) return
    if (Exit.isSuccess(exit)) return program.exit(exit.value ?? 0)
    if (endedBy !== undefined) return program.exit(exitCodeAfter(endedBy), endedBy)
    if (Cause.isDone(Cause.squash(exit.cause))) return program.exit(0)
    program.print(`${Cause.pretty(exit.cause)}\n`.replaceAll("\n", "\r\n"))
    program.exit(1)
  }
  // A script that is killed may still be in a finalizer, which must not hold up the end of its run.
  const fiber = yield* Effect.forkDetach(
    Effect.suspend(() => script(terminal)),
    { startImmediately: true },
  )
  fiber.addObserver(finish)
  yield* Effect.addFinalizer(() => Effect.sync(() => fiber.interruptUnsafe()))
  program.ignores = [...endingSignals, ...harmlessSignals]
  program.onSignal = (signal) => {
    if (!endingSignals.includes(signal)) return
    endedBy ??= signal
    fiber.interruptUnsafe()
  }
})
