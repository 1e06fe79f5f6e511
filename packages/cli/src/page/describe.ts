// A session in words.
import type { Info, Usage } from "@ptyard/core"

export const nameOf = ({ host, stack, name }: Info): string =>
  `${host ? `${host}:` : ""}${stack ? `${stack}/` : ""}${name}`

/**
 * A readable command line: a shell's script as it was written, or else the words, quoted where they have spaces or
 * quotes.
 */
export const commandOf = ({ command, args }: Info): string => {
  const [option, script = ""] = args
  if (/(?:^|\/)(?:ba|da|z)?sh$/.test(command) && option === "-c" && args.length === 2) return script
  return [command, ...args].map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(" ")
}

const liveStates: ReadonlyArray<Info["state"]> = ["waiting", "starting", "ready", "backoff"]

/** Whether the session is running, or is going to run. */
export const canStop = ({ status, state }: Info): boolean => status === "running" || liveStates.includes(state)

/** Why the session needs attention, or why it is not running. */
export const reasonOf = ({ attention, why, state, activity }: Info): string =>
  attention?.evidence || (state === "ready" ? "" : why) || (activity?.state === "error" && activity.message) || ""

export const detailOf = (info: Info, usage: Usage | undefined): string => {
  const folderName = info.stack === null && usage?.folder?.split("/").at(-1)
  const own = info.title === info.name ? [commandOf(info), folderName].filter(Boolean).join(" · ") : info.title
  return reasonOf(info) || info.activity?.message || own
}

export const stateOf = ({
  attention,
  activity,
  state,
  onlyRunning,
  status,
  signal,
  exitCode,
  endedBy,
}: Info): [text: string, tone: string] => {
  if (attention) return [attention.reason, /^crash|^problem/.test(attention.reason) ? "bad" : "busy"]
  if (state === "failed" || state === "blocked") return [state, "bad"]
  if (state === "waiting" || state === "starting" || state === "backoff") return [state, "busy"]
  if (status === "running" && activity) {
    const progress = activity.progress === null ? "" : ` ${activity.progress}%`
    return [
      activity.state + progress,
      activity.state === "error" ? "bad" : activity.state === "blocked" ? "busy" : "good",
    ]
  }
  if (status === "running") return [onlyRunning ? status : (state ?? status), "good"]
  if (status === "pending") return [state ?? status, "quiet"]
  if (state === "completed" || state === "stopped") return [state, "quiet"]
  if (endedBy === "stop" || endedBy === "restart") return ["stopped", "quiet"]
  if (endedBy === "daemon-crash") return ["lost", "bad"]
  if (signal === null && exitCode === null) return ["exit unknown", "bad"]
  return [signal ?? `exit ${exitCode}`, exitCode === 0 ? "quiet" : "bad"]
}
