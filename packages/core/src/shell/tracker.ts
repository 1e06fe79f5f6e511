// Follows the shells of one session by their marks: which is at its prompt, what it runs, and how that ended.
import type { ShellCommand } from "../domain/command.ts"
import type { MarkOrigin, ShellMark } from "../terminal/status/shell-mark.ts"
import { type SavedEchoRegions, type EchoRegion, EchoRegions } from "./echo-regions.ts"
import { echoedCommand } from "./echoed-command.ts"
import { HistorySearch } from "./history-search.ts"
import type { OpenPrompt, Prompt } from "./prompt.ts"
import { Tokens } from "./tokens.ts"

const maxCommands = 1000
const maxCommandLength = 4096

/** The exit code of a command that Ctrl-C has ended. */
export const interruptedCode = 130

/** A read-only view of a session's shells. */
export interface ShellView {
  /** The latest prompt of the innermost shell that has marks. */
  readonly prompt: Prompt | undefined
  /** Oldest first, over all runs. */
  readonly commands: ReadonlyArray<ShellCommand>
  readonly echoRegions: ReadonlyArray<EchoRegion>
  /** Whether no input is typed ahead of the current prompt, and Enter has not been pressed at it. */
  readonly hasNoPendingInput: boolean
  /** Whether someone has a search of the history open at the prompt. */
  readonly isSearching: boolean
  /** The version of the script in this prompt's shell; undefined until the shell has answered `lineKey`. */
  versionOf(prompt: Prompt): number | undefined
  /** Records that `exec` is interrupting this prompt's command, which then counts as failed even if it exits with 0. */
  interrupting(prompt: Prompt): void
  /** Records whether this prompt's command waits for a line from the terminal. */
  setReading(prompt: Prompt, isReading: boolean): void
}

/** The offsets at which a shell mark begins and ends in the output, and the time at which it was read. */
export interface MarkPosition {
  readonly from: number
  readonly to: number
  readonly time: number
}

interface Output {
  readonly read: (from: number, to: number) => Uint8Array
  readonly cols: () => number
}

/** A tracker's state, apart from its finished commands, as JSON for the next daemon. */
export interface SavedShells {
  readonly shells: ReadonlyArray<OpenPrompt>
  /** The echo regions, under the key that a keeper's note has for them. */
  readonly stretches: SavedEchoRegions
  readonly isSearching: boolean
  readonly folder: string
  readonly isBracketing: boolean
  readonly tokenFloor: number
}

export class ShellTracker implements ShellView {
  readonly tokens: Tokens
  readonly commands: Array<ShellCommand> = []
  readonly #output: Output
  /** The latest prompt of each shell, outermost first. */
  #shells: Array<OpenPrompt> = []
  #echoRegions = new EchoRegions()
  #search = new HistorySearch()
  /** What the latest answer to `lineKey` has said of its shell. */
  #answered: { readonly token: string; readonly version: number } | undefined
  #folder = ""
  /** Whether bracketed paste is on. */
  #isBracketing = false
  /** Work that must wait until the output that is being drawn can be read from the buffer. */
  readonly #afterDrawing: Array<() => void> = []

  constructor(sessionId: string, output: Output) {
    this.tokens = new Tokens(sessionId)
    this.#output = output
  }

  get prompt(): Prompt | undefined {
    return this.#shells.at(-1)
  }

  get echoRegions(): ReadonlyArray<EchoRegion> {
    return this.#echoRegions.list
  }

  get hasNoPendingInput(): boolean {
    return this.#echoRegions.hasNoPendingInput
  }

  get isSearching(): boolean {
    return this.#search.isOpen
  }

  save(): SavedShells {
    return {
      shells: this.#shells,
      stretches: this.#echoRegions.save(),
      isSearching: this.#search.isOpen,
      folder: this.#folder,
      isBracketing: this.#isBracketing,
      tokenFloor: this.tokens.floor,
    }
  }

  /** Goes on from what an earlier daemon has saved. */
  restore(saved: SavedShells, finished: ReadonlyArray<ShellCommand>): void {
    this.#shells = [...saved.shells]
    this.#echoRegions.restore(saved.stretches)
    this.#search.isOpen = saved.isSearching
    this.#folder = saved.folder
    this.#isBracketing = saved.isBracketing
    this.tokens.floor = saved.tokenFloor
    const running = this.#shells.flatMap(({ command }) => (command?.to === null ? command : []))
    this.commands.splice(0, Infinity, ...[...finished, ...running].sort((a, b) => a.from - b.from))
  }

  /** Records that input may have been sent since this offset without this tracker being told. */
  missedInput(offset: number): void {
    const prompt = this.#shells.at(-1)
    if (prompt?.command) prompt.isTypedInto = true
    this.#echoRegions.forgetSince(offset)
  }

  /** Records an input. `command` is given when `exec` typed the input. */
  typed(data: Uint8Array, { offset, time }: Pick<Prompt, "offset" | "time">, command?: string): void {
    const prompt = this.#shells.at(-1)
    if (prompt && command !== undefined) prompt.told = command
    if (prompt?.command) prompt.isTypedInto = true
    for (const shell of this.#shells) if (shell.command && !shell.end) shell.lastInputAt = time
    const isAtPrompt = prompt && (!prompt.command || prompt.end)
    const keys = isAtPrompt ? Buffer.from(data).toString("latin1") : ""
    if (command === undefined) this.#search.typed(keys)
    if (!prompt?.isEditing) return this.#echoRegions.typed("", offset, undefined)
    // fish prints a syntax error with the line still open.
    const editing = { age: time - prompt.time, tellsAcceptance: this.#isBracketing && prompt.dialect !== "fish" }
    this.#echoRegions.typed(keys, offset, editing)
  }

  versionOf({ token }: Prompt): number | undefined {
    return this.#answered?.token === token ? this.#answered.version : undefined
  }

  interrupting(prompt: Prompt): void {
    const open = this.#shells.find((shell) => shell === prompt)
    if (open) open.isInterrupted = true
  }

  setReading(prompt: Prompt, isReading: boolean): void {
    const command = this.#shells.find((shell) => shell === prompt)?.command
    if (isReading && command?.to === null) command.isReading = true
    else delete command?.isReading
  }

  marked(mark: ShellMark, position: MarkPosition): void {
    switch (mark.type) {
      case "folder":
        this.#folder = mark.path
        return
      case "prompt":
        return this.#prompted(mark, position)
      case "begin":
      case "end":
      case "line": {
        const prompt = this.#shells.find(({ token, number }) => token === mark.token && number === mark.number)
        if (!prompt || prompt.end) return
        if (mark.type === "begin") return this.#began(prompt, mark.command, position)
        if (mark.type === "end") return this.#ended(prompt, mark.exitCode, position)
        prompt.answer = { isEmpty: mark.isEmpty }
        this.#answered = { token: mark.token, version: mark.version }
        if (mark.isEmpty) this.#echoRegions.lineIsEmpty()
        return
      }
      case "hello":
        return
      default:
        return this.#edited(mark.type, position)
    }
  }

  /** Call this once the output that was being drawn can be read from the buffer. */
  drawn(): void {
    for (const work of this.#afterDrawing.splice(0)) work()
  }

  /** Records the end of the run. If a command ended the outermost shell, that command gets the run's exit code. */
  runEnded(exitCode: number | null, position: MarkPosition): void {
    const [first] = this.#shells
    this.#dropShellsFrom(0, position)
    if (first?.command && !first.end) first.command.exitCode = exitCode
    this.#echoRegions = new EchoRegions()
    this.#search = new HistorySearch()
    this.#isBracketing = false
  }

  #close({ command }: OpenPrompt, { from, time }: MarkPosition): void {
    if (!command || command.to !== null) return
    delete command.isReading
    command.to = from
    command.endedAt = time
  }

  #dropShellsFrom(depth: number, position: MarkPosition): void {
    for (const prompt of this.#shells.splice(depth)) {
      this.#close(prompt, position)
      prompt.next = "lost"
    }
  }

  #prompted(
    { token, number, dialect }: MarkOrigin & Pick<Prompt, "dialect">,
    position: MarkPosition,
    isRepeat = false,
  ): void {
    const depth = this.#shells.findIndex((shell) => shell.token === token)
    const before = this.#shells[depth]
    if (before ? number <= before.number && !isRepeat : !this.tokens.admit(token)) return
    const prompt: OpenPrompt = {
      token,
      number,
      dialect,
      cwd: this.#folder,
      time: position.time,
      offset: position.to,
      // The other shells have yet to set the terminal's mode at this point.
      isEditing: dialect === "fish",
      wantsMore: false,
      isPromptedOver: false,
      lines: [{ from: position.to, inputAt: position.to, to: position.to }],
    }
    // A plain `sh` does not report what others type, so the new shell may be that same shell under a new token.
    const isReplacing = !before && this.prompt?.dialect === "sh"
    if (before || isReplacing) this.#dropShellsFrom(before ? depth : -1, position)
    if (before) before.next = prompt
    this.#shells.push(prompt)
    this.#echoRegions.prompted(position.to)
  }

  #began(prompt: OpenPrompt, named: string | undefined, { to: from, time }: MarkPosition): void {
    // bash prints a `begin` mark for each line of a paste.
    if (prompt.command) return
    this.#search = new HistorySearch()
    const { cwd, lines } = prompt
    const text = prompt.told ?? named
    const command = { command: "", exitCode: null, cwd, startedAt: time, endedAt: null, from, to: null }
    const name = (line: string) => {
      command.command = line.slice(0, maxCommandLength).toWellFormed()
    }
    if (text !== undefined) name(text)
    else if (prompt.dialect === "bash") {
      if (prompt.isEditing) lines.at(-1)!.to = from
      this.#afterDrawing.push(() => name(echoedCommand(this.#output.read, this.#output.cols(), lines)))
    }
    Object.assign(prompt, { command, isEditing: false, wantsMore: false })
    this.commands.push(command)
    if (this.commands.length > maxCommands) this.commands.shift()
    this.#echoRegions.commandBegan(from)
  }

  #ended(prompt: OpenPrompt, exitCode: number, position: MarkPosition): void {
    const depth = this.#shells.indexOf(prompt) + 1
    const inner = this.#shells[depth]
    // A command that ends an inner shell gets that shell's exit code, if the outer shell was running nothing else.
    const isOnlyShell = /^[^;&|\n!]+$/.test(prompt.command?.command ?? "")
    if (inner?.command && !inner.end && !inner.isTypedInto && isOnlyShell) inner.command.exitCode = exitCode
    this.#dropShellsFrom(depth, position)
    this.#close(prompt, position)
    if (prompt.command) prompt.command.exitCode = exitCode === 0 && prompt.isInterrupted ? interruptedCode : exitCode
    Object.assign(prompt, { end: { offset: position.from, exitCode }, isEditing: false })
    this.#echoRegions.paused(position.from)
  }

  /**
   * Follows the line editor's marks. They are not signed, so they count only as far as they fit what the signed marks
   * have said.
   */
  #edited(type: "more" | "input" | "editorOn" | "editorOff", position: MarkPosition): void {
    if (type === "editorOn" || type === "editorOff") this.#isBracketing = type === "editorOn"
    const prompt = this.#shells.at(-1)
    const line = prompt?.lines.at(-1)
    if (!prompt || !line || prompt.dialect === "sh") return
    if (prompt.command && !prompt.end) {
      if (type === "input") prompt.isPromptedOver = true
      return
    }
    if (type === "editorOff" && prompt.isEditing && prompt.dialect !== "fish") {
      line.to = position.to
      Object.assign(prompt, { acceptedAt: position.to, isEditing: false })
      this.#echoRegions.paused(position.to)
    } else if (type === "more" && !prompt.end) {
      if (!prompt.isEditing) prompt.lines.push({ from: position.to, inputAt: position.to, to: position.to })
      Object.assign(prompt, { wantsMore: true, acceptedAt: undefined })
      this.#echoRegions.prompted(position.to)
    } else if (type === "input" && (prompt.end || prompt.acceptedAt !== undefined)) {
      // bash prompts again without its hooks after a failed history expansion, or a Ctrl-C in the middle of them.
      this.#prompted(prompt, { ...position, to: prompt.end?.offset ?? prompt.acceptedAt ?? position.to }, true)
      this.#edited(type, position)
    } else if (type === "input" || (type === "editorOn" && !prompt.end && prompt.acceptedAt === undefined)) {
      if (type === "input") line.inputAt = position.to
      prompt.isEditing = true
    }
  }
}
