import type { Activity, Attention } from "../domain/info.ts"
import { shortened } from "../text/printable.ts"
import { formatDuration } from "../text/units.ts"
import type { Prompt } from "./prompt.ts"

const activity = (state: Activity["state"], message: string | null = null): Activity => ({
  state,
  kind: null,
  message,
  progress: null,
  source: "shell",
})

/** A command's result lasts only until the next prompt. */
const activityAt = ({ command, end }: Prompt): Activity => {
  if (!command) return activity("idle")
  if (end) return activity(end.exitCode === 0 ? "done" : "error", `exited with code ${end.exitCode}`)
  return activity("working", command.command.split("\n", 1).join().slice(0, 200).toWellFormed() || null)
}

/**
 * Makes a function that gives a shell's activity at a prompt. It returns the same object for as long as the activity is
 * unchanged.
 */
export const makeShellActivity = () => {
  let last: { readonly stage: object; readonly activity: Activity } | undefined
  return (prompt: Prompt | undefined): Activity | undefined => {
    // A plain `sh` does not report the commands that people type.
    if (!prompt || prompt.dialect === "sh") return undefined
    const stage = (prompt.command && prompt.end) ?? prompt.command ?? prompt
    if (last?.stage !== stage) last = { stage, activity: activityAt(prompt) }
    return last.activity
  }
}

/**
 * A command's end is news if the command had run this long without input. Counting from the last input leaves out an
 * editor that a person quits and a command that they interrupt, and keeps a build that began by asking for a password.
 */
const longCommandMs = 10_000

/** A longer command line is cut, so that the exit code and the time stay in sight. */
const maxShownCommand = 40

/** The news in the end of a prompt's command, if there is any. The caller of `exec` gets the result itself. */
export const newsOfCommand = ({ command, end, told, lastInputAt }: Prompt): Attention | undefined => {
  if (!command || !end || command.endedAt === null || told !== undefined) return undefined
  if (command.endedAt - (lastInputAt ?? command.startedAt) < longCommandMs) return undefined
  const shown = shortened(command.command.trim().replace(/\s+/g, " ") || "a command", maxShownCommand)
  const time = formatDuration(Math.round((command.endedAt - command.startedAt) / 1000) * 1000)
  return {
    reason: end.exitCode === 0 ? "finished" : "problem",
    evidence: `${shown} exited with code ${end.exitCode} after ${time}`,
  }
}
