// Ink's own input drops keys that it has no name for, and acts on Ctrl-C, Tab and Escape. So a focused terminal reads
// stdin just before Ink does, and puts back only what the app is to have.
import type { Modes } from "@ptyard/core"
import { type DetachKey, encodeKey, makeDetachScanner } from "@ptyard/core/internal/terminal"
import { Buffer } from "node:buffer"
import type { Readable } from "node:stream"
import type { Bytes, Input } from "../tty/input.ts"
import { makeKeyboard } from "../tty/keyboard.ts"
import { plainKeys } from "../tty/modes.ts"

interface KeyRoutes {
  readonly appKeys: ReadonlyArray<DetachKey>
  readonly modes: () => Modes | undefined
  /** Gets what came in one read as one piece, so that Alt with a key stays one key. */
  readonly type: (bytes: Bytes) => void
  /** The app has been given a key, which may move the focus. No more keys are passed on until they are taken anew. */
  readonly onAppKey: () => void
}

const cursorKey = /^\x1b[[O]([A-DFH])$/

/** An input in the form that a program with `modes` has asked for. */
const forProgram = (input: Input, modes: Modes | undefined): Bytes => {
  if (input.kind === "mouse") return ""
  if (input.kind === "key") return input.raw.replace(cursorKey, modes?.applicationCursor ? "\x1bO$1" : "\x1b[$1")
  return input.kind === "paste" || modes?.bracketedPaste ? input.raw : ""
}

/** A key in a form that Ink can read. Ink does not know modifyOtherKeys, which a program such as vim turns on. */
const forInk = (key: DetachKey, bytes: Uint8Array): string => {
  const text = Buffer.from(bytes).toString()
  return text.startsWith("\x1b[27;") ? (encodeKey(key.name, plainKeys) ?? text) : text
}

/** Takes the keys from Ink's stdin. The result gives them back, with all that has been read and not passed on. */
export const takeKeys = (stdin: Readable, { appKeys, modes, type, onAppKey }: KeyRoutes): (() => void) => {
  const keyboard = makeKeyboard()
  let timer: NodeJS.Timeout | undefined
  let isWaitingForApp = false

  const giveToApp = (bytes: Uint8Array): boolean => {
    const key = appKeys.find((each) => makeDetachScanner(each).push(bytes).detached)
    if (key) stdin.unshift(forInk(key, bytes))
    return key !== undefined
  }

  const read = () => {
    clearTimeout(timer)
    const now = performance.now()
    for (let chunk; (chunk = stdin.read()) !== null;) keyboard.push(Buffer.from(chunk), now)
    if (isWaitingForApp) return
    let bytes = ""
    while (!(isWaitingForApp = keyboard.takeIf(giveToApp, now))) {
      const input = keyboard.next(now)
      if (!input) break
      bytes += forProgram(input, modes())
    }
    if (bytes !== "") type(bytes)
    if (isWaitingForApp) return onAppKey()
    // The event makes Ink read too, in case the unfinished input turns out to be the app's.
    const deadline = keyboard.deadline()
    if (deadline !== undefined) timer = setTimeout(() => stdin.emit("readable"), deadline - now)
  }

  // While the app has suspended the terminal, Ink does not listen, and the keys belong to another program.
  const onInkLeft = (event: string, listener: unknown) => {
    if (event === "readable" && listener !== read && stdin.listenerCount(event) === 1) stdin.off(event, read)
  }
  const onInkBack = (event: string, listener: unknown) => {
    if (event === "readable" && listener !== read && stdin.listenerCount(event) === 0) stdin.on(event, read)
  }
  stdin.prependListener("readable", read).on("removeListener", onInkLeft).on("newListener", onInkBack)

  return () => {
    clearTimeout(timer)
    stdin.off("removeListener", onInkLeft).off("newListener", onInkBack).off("readable", read)
    const unread = Buffer.from(keyboard.drain()).toString()
    if (unread !== "") stdin.unshift(unread)
  }
}
