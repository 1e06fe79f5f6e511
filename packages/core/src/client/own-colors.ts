// Learns the colours of this process's terminal, whose answers come among the keys.
import type { TerminalColors } from "../domain/basics.ts"

export const colorQuery = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\"

/** A terminal that has not answered by then is taken for one that never will. */
const patienceMs = 2000

const answer = /\x1b\](1[01]);(?:rgba?:([\da-f]{1,4}(?:\/[\da-f]{1,4}){2})[/\da-f]*|[^\x07\x1b]{0,40})(?:\x07|\x1b\\)/gi
const halfAnswer = /\x1b\](?:1(?:[01](?:;[\w:/]{0,40}\x1b?)?)?)?$/

/** For a terminal that is being sent `colorQuery`. */
export const makeColorReader = (onColors: (colors: TerminalColors) => void) => {
  const deadline = performance.now() + patienceMs
  const heard = new Map<string, string | undefined>()
  let held = ""
  const isWaiting = () => heard.size < 2 && performance.now() < deadline

  const hear = (_: string, code: string, channels: string | undefined) => {
    heard.set(code, channels && `rgb:${channels}`)
    const [foreground, background] = [heard.get("10"), heard.get("11")]
    if (foreground && background) onColors({ foreground, background })
    return ""
  }

  return {
    isWaiting,
    /** The input without the answers, even if they are late. */
    keysIn: (data: Uint8Array): Uint8Array => {
      if (heard.size === 2) return data
      const keys = (held + Buffer.from(data).toString("latin1")).replace(answer, hear)
      held = (isWaiting() && halfAnswer.exec(keys)?.[0]) || ""
      return Buffer.from(keys.slice(0, keys.length - held.length), "latin1")
    },
  }
}
