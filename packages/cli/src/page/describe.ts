// A session in words.
import type { Info, Usage } from "@ptyard/core"

/** A session's name with as much as tells it from `all` others: its host, its workspace and its stack. */
export const nameOf = ({ host, workspace, stack, name }: Info, all: ReadonlyArray<Info>): string => {
  const hasSeveralWorkspaces = all.some((other) => other.workspace !== workspace)
  const path = new Set([hasSeveralWorkspaces ? workspace : null, stack].filter((part) => part !== null))
  return `${host ? `${host}:` : ""}${[...path, name].join("/")}`
}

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

/** Whether the session waits for a person. A program that has handed over waits until its step is done. */
export const needsYou = ({ attention, handOver }: Info): boolean => attention !== null || Boolean(handOver)

/** Why the session needs attention, or why it is not running. */
export const reasonOf = ({ attention, why, state, activity }: Info): string =>
  attention?.evidence || (state === "ready" ? "" : why) || (activity?.state === "error" && activity.message) || ""

export const detailOf = (info: Info, usage: Usage | undefined): string => {
  // The top of its workspace is where a session is expected to be.
  const isElsewhere = info.stack === null && usage?.folder !== info.workspaceFolder
  const folderName = isElsewhere && usage?.folder?.split("/").at(-1)
  const own = info.title === info.name ? [commandOf(info), folderName].filter(Boolean).join(" · ") : info.title
  return info.handOver || reasonOf(info) || info.activity?.message || own
}

export const stateOf = ({
  attention,
  handOver,
  activity,
  state,
  onlyRunning,
  status,
  signal,
  exitCode,
  endedBy,
}: Info): [text: string, tone: string] => {
  if (attention) return [attention.reason, /^crash|^problem/.test(attention.reason) ? "bad" : "busy"]
  if (handOver) return ["prompt", "busy"]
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
