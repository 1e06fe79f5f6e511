// Where a shell's commands are in its history.
import type { ShellCommand } from "@ptyard/core"
import type { History } from "./model.ts"
import { joinRows, wholeLines } from "./search.ts"

const promptSign = /[$#%>❯➜λ»]/

/**
 * Finds the row of each command. The screen keeps no shell marks, so the search goes by text, newest command first:
 * each must follow a prompt, on a line above the next command. A command that has been cleared or has scrolled away is
 * left out.
 */
export const locateCommands = (
  { text, wrapped }: Pick<History, "text" | "wrapped">,
  commands: ReadonlyArray<ShellCommand>,
): History["commands"] => {
  const lines = text.flatMap((_, row) => {
    if (wrapped.has(row)) return []
    const line = joinRows(text, wrapped, ...wholeLines(wrapped, row)).trimEnd()
    return promptSign.test(line) ? { row, line } : []
  })
  let below = Infinity
  const located = commands.toReversed().flatMap((command) => {
    const typed = command.command.split("\n", 1).join().trim()
    const found = lines.findLast(({ row, line }) => {
      // A prompt may have a second part at the right edge.
      const [left = ""] = line.endsWith(typed) ? [line] : line.split(/ {3,}/)
      return row < below && left.endsWith(` ${typed}`) && promptSign.test(left.slice(0, -typed.length))
    })
    if (typed === "" || !found) return []
    below = found.row
    return { ...command, row: found.row }
  })
  return located.toReversed()
}

/** The command that the current row belongs to. */
export const commandAt = ({ commands, cursor }: History) => commands.findLast(({ row }) => row <= cursor)
