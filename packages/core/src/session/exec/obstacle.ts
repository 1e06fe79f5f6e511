// Decides whether a command can be typed now, and if not, what stands in the way.
import { basename } from "node:path"
import type { Foreground } from "../../process/foreground.ts"
import { isInteractiveShell, isRelay, isShell } from "../../process/shell.ts"
import type { Prompt } from "../../shell/prompt.ts"
import { shortened } from "../../text/printable.ts"
import { endsInShellPrompt } from "../../wait/prompt.ts"

export interface Situation {
  /** The session's own program. */
  readonly argv: ReadonlyArray<string>
  readonly prompt: Prompt | undefined
  readonly foreground: Foreground | undefined
  /** The foreground group is the one that the prompt came from. */
  readonly isPromptsGroup: boolean
  /** The cursor's row up to the cursor; undefined on the alternate screen, or if text stands under the cursor. */
  readonly beforeCursor: string | undefined
  /** Bracketed paste is on, as under a line editor. */
  readonly isBracketing: boolean
  /** The terminal is out of line mode, as under a line editor. A relay such as ssh is always raw. */
  readonly isRaw: boolean
  /** The shell was started with marks, and has printed none yet. */
  readonly isStarting: boolean
  /** The run has come from a daemon that did not say whether the shell is running a command. */
  readonly isUnknown: boolean
  /** Nothing has been typed into this run, and it asks no question. */
  readonly isUntouched: boolean
}

/** Why nothing can be typed, and how long to wait for that to pass. With `orInvite`, the shell is then invited anyway. */
interface Obstacle {
  readonly reason: "busy" | "no-shell"
  readonly why: string
  readonly patienceMs: number
  readonly orInvite?: boolean
}

/** How long to wait for a command that was sent just before, for a login on another host, and for a shell's start-up files. */
const patienceMs = { command: 2000, relay: 5000, start: 15_000 }

const quoted = (line: string) => `"${shortened(line, 60)}"`

const busy = (why: string, more: Partial<Obstacle> = {}): Obstacle => ({
  reason: "busy",
  why,
  patienceMs: patienceMs.command,
  ...more,
})

/** Whether a command line may lead to another shell's prompt. Behind ssh, nothing else can tell. */
const mayChangeShell = (line: string) =>
  line.split(/[;&|\n]/).some((part) => {
    const words = part.trim().split(/\s+/)
    const startsShell = (_: string, at: number) => isInteractiveShell(words.slice(at)) || isRelay(words.slice(at))
    return /^\s*(?:exit\b|logout\b|exec\s+"?\$)/.test(part) || words.some(startsShell)
  })

/**
 * Whether a shell waits at a prompt although the end of the last command was not marked: it is another shell, or its
 * hooks are gone. Output can look like a prompt, so its appearance alone is never enough.
 */
export const isAtUnmarkedPrompt = (situation: Situation): boolean => {
  const { argv, prompt, foreground, isPromptsGroup, beforeCursor, isBracketing, isRaw } = situation
  if (!prompt?.command || beforeCursor === undefined) return false
  const { command } = prompt.command
  const inFront = foreground?.argv ?? argv
  const mayHaveChanged = mayChangeShell(command)
  const showsPrompt = endsInShellPrompt(beforeCursor)
  const showsPlainPrompt = showsPrompt && /(?:^|[^#\d])[$#%] $|-[\d.]+[$#] $/.test(beforeCursor)
  // These builtins use the shell's own line editor.
  const mayBeAsking = /\b(?:read|vared)\b/.test(command)
  if (isRelay(inFront))
    return mayHaveChanged
      ? showsPlainPrompt || (showsPrompt && isBracketing)
      : showsPlainPrompt && isBracketing && !mayBeAsking
  if (!isInteractiveShell(inFront) || mayBeAsking) return false
  if (isBracketing || isRaw) return showsPrompt || mayHaveChanged || prompt.isPromptedOver
  return showsPlainPrompt && (mayHaveChanged || !isPromptsGroup)
}

/** The obstacle in a session with no marked prompt. Undefined if a shell shows its prompt, and so can be invited to mark. */
export const obstacleIn = (situation: Situation): Obstacle | undefined => {
  const { argv, prompt, foreground, beforeCursor, isStarting, isUntouched } = situation
  const inFront = foreground?.argv ?? argv
  const running = prompt?.dialect === "sh" || prompt?.end ? undefined : prompt?.command
  if (prompt?.wantsMore) return busy("is waiting for the rest of an unfinished command")
  if (prompt?.dialect === "none" && !running) return { ...busy("has its line editor turned off"), reason: "no-shell" }
  const isNested = !situation.isPromptsGroup || prompt?.isPromptedOver || mayChangeShell(running?.command ?? "")
  const mayBeShell = isInteractiveShell(inFront) || isRelay(inFront)
  if (running && !(isNested && mayBeShell) && !isAtUnmarkedPrompt(situation))
    return busy(`is busy with ${quoted(running.command)}`)
  if (!mayBeShell) {
    const name = basename(inFront[0] ?? "") || "a command"
    // zsh and fish put the programs of their start-up files in the foreground.
    if (isStarting || (isUntouched && !prompt && isInteractiveShell(argv)))
      return busy(`has not come to its first prompt, and runs ${quoted(name)}`, { patienceMs: patienceMs.start })
    if (isInteractiveShell(argv) || prompt) return busy(`is busy with ${quoted(name)}`)
    const what = isShell(name) ? `a script in ${name}` : name
    return { ...busy(`runs ${what}, which is no shell; use send and wait`), reason: "no-shell" }
  }
  if (situation.isUnknown) return busy("may be running a command from before the upgrade; press Enter or C-c in it")

  const showsPrompt = beforeCursor !== undefined && endsInShellPrompt(beforeCursor)
  // The shell's start-up files may be slow, or may have gone on to another shell.
  if (isStarting && showsPrompt) return busy("is still starting", { orInvite: true })
  if (isStarting) return busy("has not come to its first prompt", { patienceMs: patienceMs.start })
  if (showsPrompt) return undefined
  const why = "shows no shell's prompt, or text stands after it"
  return isRelay(inFront) ? busy(why, { patienceMs: patienceMs.relay }) : busy(why, { orInvite: isUntouched })
}
