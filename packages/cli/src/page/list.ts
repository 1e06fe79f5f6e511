import type { Info } from "@ptyard/core"

export const nameOf = ({ host, stack, name }: Info): string =>
  `${host ? `${host}:` : ""}${stack ? `${stack}/` : ""}${name}`

/** A command line to read: a shell's script as it was written, and otherwise words whose ends can be told. */
export const commandOf = ({ command, args }: Info): string => {
  const [option, script = ""] = args
  if (/(?:^|\/)(?:ba|da|z)?sh$/.test(command) && option === "-c" && args.length === 2) return script
  return [command, ...args].map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(" ")
}

const detailOf = (info: Info): string =>
  info.attention?.evidence || (info.title === info.name ? commandOf(info) : info.title)

const stateOf = ({
  attention,
  activity,
  state,
  status,
  signal,
  exitCode,
  endedBy,
}: Info): [text: string, tone: string] => {
  if (attention) return [attention.reason, /^crash|^problem/.test(attention.reason) ? "bad" : "busy"]
  if (state === "failed" || state === "blocked") return [state, "bad"]
  if (state === "waiting" || state === "starting" || state === "backoff") return [state, "busy"]
  if (status === "running" && activity) {
    return [activity.state, activity.state === "error" ? "bad" : activity.state === "blocked" ? "busy" : "good"]
  }
  if (status === "running") return [state ?? status, "good"]
  if (endedBy === "stop" || endedBy === "restart") return ["stopped", "quiet"]
  if (endedBy === "daemon-crash") return ["lost", "bad"]
  return [signal ?? `exit ${exitCode}`, exitCode === 0 ? "quiet" : "bad"]
}

/** Gives a function that shows sessions in `list`. Rows are kept, so that a change takes no focus or click away. */
export const makeList = (list: HTMLElement, onChoose: (id: string) => void) => {
  const rows = new Map<string, HTMLElement>()
  const addRow = (id: string) => {
    const row = list.appendChild(document.createElement("button"))
    row.onclick = () => onChoose(id)
    row.append(
      ...["name", "state", "detail"].map((className) => Object.assign(document.createElement("span"), { className })),
    )
    rows.set(id, row)
    return row
  }
  return (sessions: ReadonlyMap<string, Info>, selected: string | undefined): void => {
    for (const [id, row] of rows) if (!sessions.has(id) && rows.delete(id)) row.remove()
    for (const info of sessions.values()) {
      const row = rows.get(info.id) ?? addRow(info.id)
      const [state, tone] = stateOf(info)
      const texts = [nameOf(info), state, detailOf(info)]
      row.querySelectorAll("span").forEach((span, index) => (span.textContent = texts[index] ?? ""))
      row.dataset.tone = tone
      row.title = info.attention?.evidence ?? info.why ?? ""
      if (info.id === selected && row.ariaCurrent !== "true") row.scrollIntoView({ block: "nearest" })
      row.ariaCurrent = String(info.id === selected)
    }
  }
}
