// The client's side of lending its terminal to the daemon, over one connection.
import { fstatSync, readlinkSync } from "node:fs"
import type { TerminalLoan } from "../domain/sessions.ts"
import { hasProc } from "../process/platform.ts"
import { type LentTerminal, loanBeatMs, type LoanMessage } from "./terminal-frames.ts"

/** Undefined unless standard input and output are one terminal that has a path. */
const ownTerminal = () => {
  if (!hasProc() || process.env.PTYARD_LEND_TERMINAL === "0") return undefined
  const [input, output] = [fstatSync(0), fstatSync(1)]
  const isOne = input.isCharacterDevice() && input.rdev === output.rdev && input.ino === output.ino
  return isOne
    ? { path: readlinkSync("/proc/self/fd/0"), device: input.rdev, inode: input.ino, pid: process.pid }
    : undefined
}

export const makeLender = (send: (message: LentTerminal | { written: number } | { recall: true }) => void) => {
  let terminal: ReturnType<typeof ownTerminal> | null = null
  let loan: TerminalLoan | undefined
  /** How many of the daemon's messages have been written to the terminal, and how many it knows of. */
  let [written, told] = [0, 0]

  const acknowledge = (): void => void (loan && told < written && send({ written: (told = written) }))

  let silence: NodeJS.Timeout | undefined

  /** The detach key must work under a daemon that hangs. The loan ends only once that has answered. */
  const recall = () => {
    send({ recall: true })
    loan?.onReturned(undefined)
  }

  const end = (after?: Uint8Array): void => {
    clearTimeout(silence)
    const ended = loan
    loan = undefined
    ended?.onReturned(after)
  }

  return {
    acknowledge,
    end,
    isOut: (): boolean => loan !== undefined,
    recall: (): void => void (loan && send({ recall: true })),
    counted: (): void => void written++,
    isWanted: (): boolean => !loan && (terminal === null ? (terminal = ownTerminal()) : terminal) !== undefined,
    begin: (next: TerminalLoan): void => {
      if (!terminal || loan) return next.onReturned(undefined)
      loan = next
      silence = setTimeout(recall, 2 * loanBeatMs).unref()
      send({ ...terminal, detachKey: next.detachKey, otherKeys: next.otherKeys })
      acknowledge()
    },
    hear: (message: LoanMessage): void => {
      if (loan) silence?.refresh()
      if (message._tag === "Shown") return loan?.onShown(message.data)
      if (message.why === "refused") terminal = undefined
      end(message.why === "detached" ? message.after : undefined)
    },
  }
}
