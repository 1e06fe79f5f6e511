// The lines of the help.
import type { DashboardAction } from "@ptyard/core/internal/viewer"
import { bindingsOf, type Context, keymap, labelOf, listBindings } from "./keymap.ts"
import type { Model } from "./model.ts"

/** The heading of each part of the keymap. */
export const titles: Record<Context, string> = {
  list: "Sessions",
  typing: "Attached or typing",
  history: "History",
  prompt: "Filter and search",
  palette: "The palette",
  results: "Hits in the logs",
  form: "Forms",
  resize: "Resize",
  confirm: "Questions",
  help: "This help",
}

/** A line of the help: a heading has no keys, and a blank line no text either. */
interface HelpLine {
  readonly keys: string
  readonly text: string
}

/** The help's lines for the list. The nine keys that go to sessions share a line, unless the user has changed them. */
const listLines = ({ keys: chosen, detachKey }: Model["settings"]): Array<HelpLine> => {
  const lines = listBindings(chosen).map(([action, { keys, help }]) => ({
    keys: keys.map((key) => labelOf(key, detachKey)).join(" ") || "(palette)",
    text: help,
    isPlainJump: action === `session${keys}`,
  }))
  if (lines.filter(({ isPlainJump }) => isPlainJump).length < 9) return lines
  return lines.flatMap((line) =>
    !line.isPlainJump ? line : line.keys === "1" ? { keys: "1…9", text: "go to that session" } : [],
  )
}

const typingLines = ({ keys, detachKey }: Model["settings"]): Array<HelpLine> => [
  { keys: detachKey, text: keymap.typing.leave.help },
  { keys: "then 1…9 - o :", text: "straight into another" },
  { keys: "then ← ↓ ↑ →", text: "into the pane on that side" },
  { keys: "twice", text: "send it to the program" },
  ...listBindings().flatMap(([action, { help }]) => {
    const key = keys?.direct?.[action]
    return key === undefined ? [] : { keys: key, text: help }
  }),
]

/** The keys that a working day needs, after the detach key. Actions that are a pair share a line. */
const essentials: ReadonlyArray<readonly [text: string, ...actions: Array<DashboardAction>]> = [
  ["type into the pane, or attach", "type", "attach"],
  ["select a session", "next", "previous"],
  ["open a shell, or run a command", "shell", "new"],
  ["split, with a new shell", "splitBeside", "splitBelow"],
  ["change the workspace", "previousWorkspace", "nextWorkspace"],
  ["go to what needs you", "attention"],
  ["scroll and copy, or paste", "history", "paste"],
  ["find any session or action", "palette"],
  ["quit", "quit"],
]

const essentialLines = ({ keys: chosen, detachKey }: Model["settings"]): Array<HelpLine> => {
  const bindings = new Map(listBindings(chosen))
  const lines = essentials.map(([text, ...actions]) => {
    const keys = actions.flatMap((action) => bindings.get(action)?.keys.slice(0, 1) ?? [])
    return { keys: keys.map((key) => labelOf(key, detachKey)).join(" ") || "(palette)", text }
  })
  return [{ keys: "", text: "To begin with" }, { keys: detachKey, text: "from a program back to the list" }, ...lines]
}

export const helpLines = (settings: Model["settings"]): Array<HelpLine> => {
  const linesOf = (context: Context) => {
    if (context === "list") return listLines(settings)
    if (context === "typing") return typingLines(settings)
    return bindingsOf(context).map(([, { keys, help }]) => ({
      keys: keys.map((key) => labelOf(key, settings.detachKey)).join(" "),
      text: help,
    }))
  }
  // `Object.keys` forgets which object's keys these are.
  const sections = (Object.keys(keymap) as Array<Context>).flatMap((context) => [
    { keys: "", text: "" },
    { keys: "", text: titles[context] },
    ...linesOf(context),
  ])
  return [...essentialLines(settings), ...sections]
}
