// Joins a typist to a terminal's channel, so that keys go to the run that the person sees.
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { AttachMessage } from "../domain/output.ts"
import type { TerminalLink } from "../domain/sessions.ts"
import { describeLoss, makeTypist } from "./typist.ts"

/** What a transport has to give for a link. */
export type TerminalChannel = Pick<TerminalLink, "write" | "resize" | "watch">

/** The run that a viewer sees after a message. Keys for a session that has not run yet are meant for its first run. */
export const runAfter = (message: AttachMessage, before: number): number =>
  Math.max(1, before, ("run" in message && message.run) || 0)

/** Enter, Ctrl-C and Ctrl-D, also as kitty encodes them. */
const lineEnd = /[\r\n\x03\x04]|\x1b\[(?:13|99;5|100;5)u/

/** Arrows, and reports of the mouse and the focus, which put no text in a line. */
const sequences = /\x1b(?:\[[\d;<?]*[@-~]|O.)/g

const latin1 = (data: Uint8Array) => Buffer.from(data.buffer, data.byteOffset, data.length).toString("latin1")

/** Whether a line stands unfinished after some keys. */
const leavesLineOpen = (keys: string, wasOpen: boolean) => {
  const lines = keys.split(lineEnd)
  return /[^\x00-\x1f\x7f]/.test((lines.at(-1) ?? "").replace(sequences, "")) || (wasOpen && lines.length === 1)
}

const untilEnter = "; keys go nowhere until you press Enter"

/** `firstRun` is the session's run when the channel was opened. */
export const makeTerminalLink = Effect.fnUntraced(function* (
  channel: TerminalChannel,
  firstRun: number,
): Effect.fn.Return<TerminalLink, never, Scope> {
  let run = Math.max(1, firstRun)
  let tell: ((message: string) => void) | undefined
  /** The end of a line must not arrive without its start, as `ll -9 %1` for `kill -9 %1`. */
  let line: "empty" | "open" | "broken" = "empty"

  const breakLine = (why: string) => {
    if (line === "open") line = "broken"
    tell?.(line === "broken" ? why + untilEnter : why)
  }
  const typist = yield* makeTypist(channel.write, {
    onLost: (error, keys) => {
      // A terminal also reports its focus and its mouse to a program that has ended.
      if (latin1(keys).replace(sequences, "") !== "") breakLine(describeLoss(error))
    },
  })

  const see = (message: AttachMessage) => {
    const before = run
    run = runAfter(message, before)
    if (run !== before && line === "open") breakLine("the program was restarted in the middle of your line")
  }

  const type = (data: Uint8Array): boolean => {
    const keys = latin1(data)
    if (line !== "broken") {
      line = leavesLineOpen(keys, line === "open") ? "open" : "empty"
      return typist.type(run, data)
    }
    const end = lineEnd.exec(keys)
    if (!end) return true
    line = "empty"
    return type(data.subarray(end.index + end[0].length))
  }

  return {
    ...channel,
    type,
    watch: (show, onLost) => {
      tell = onLost
      return channel.watch((message) => {
        const pause = show(message)
        see(message)
        return pause
      })
    },
    settled: typist.settled,
    isTyping: typist.isTyping,
  }
})
