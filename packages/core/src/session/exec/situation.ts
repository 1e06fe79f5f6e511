import * as Effect from "effect/Effect"
import type { Prompt } from "../../shell/prompt.ts"
import type { SessionView } from "../../wait/subject.ts"
import type { Input } from "../input.ts"
import type { Situation } from "./obstacle.ts"

const beforeCursorOn = (screen: SessionView["screen"]) => {
  const { x, y } = screen.cursor()
  const row = screen.read({ cells: true }).cells?.[y] ?? []
  let col = 0
  const left = row.filter(({ width }) => {
    col += width
    return col <= x
  })
  const isClear = !screen.modes().alternateScreen && (row[left.length]?.text ?? "").trim() === ""
  return isClear ? left.map(({ text }) => text).join("") + " ".repeat(Math.max(0, x - col)) : undefined
}

/** What can be seen of a session besides its shell's marks. `groupOf` gives the process group of a prompt's shell. */
export const readSituation = Effect.fnUntraced(function* (
  view: SessionView,
  input: Input,
  groupOf: (prompt: Prompt) => number | null,
) {
  const terminal = yield* input.terminal
  const foreground = yield* terminal.foreground
  const { canonical } = yield* terminal.lineMode
  const { screen, info, shell, run } = view
  const group = foreground?.group ?? info.pid
  return {
    argv: [info.command, ...info.args],
    prompt: shell.prompt,
    foreground,
    isPromptsGroup: shell.prompt !== undefined && group === groupOf(shell.prompt),
    beforeCursor: beforeCursorOn(screen),
    isBracketing: screen.modes().bracketedPaste,
    isRaw: !canonical,
    isStarting: run.hasMarks && !shell.prompt,
    isUnknown: run.isShellUnknown && !shell.prompt,
    isUntouched: run.typed.inputs === 0 && info.activity?.state !== "blocked",
  } satisfies Situation
})
