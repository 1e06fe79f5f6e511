import type { Activity } from "../domain/info.ts"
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
