/** The variable that marks a session's processes. It holds the ids of the session and of those around it. */
export const tagVariable = "PTYARD_TAGS"

/** The signals that a process ignores and those that it catches, a bit each from SIGHUP up. */
export interface SignalMasks {
  readonly ignored: number
  readonly caught: number
}

/** A live process. */
export interface ProcessRow {
  readonly pid: number
  readonly parent: number
  readonly group: number
  /** Its kernel session. */
  readonly session: number
  /** The same pid with another start time is another process. */
  readonly started: string
  readonly name: string
  readonly tags: ReadonlyArray<string>
  /** Whether its environment comes from a pane of tmux, screen or zellij. */
  readonly isFromPane: boolean
  /** The value of the limit that names its tree: see mark.ts. Only /proc tells it. */
  readonly limitTag?: number | undefined
  readonly stopped: boolean
  /** The process group that its terminal's keys go to; not positive if it has no terminal. */
  readonly foregroundGroup: number
  /** Undefined where the system does not say. */
  readonly signals: () => SignalMasks | undefined
  /** Its own CPU time and that of the children it has waited for. */
  readonly cpuMs: number
  readonly memoryBytes: number
  readonly argv: () => ReadonlyArray<string>
  /** What names the pipe on a descriptor, if it is one. Only /proc tells it. */
  readonly pipeAt?: (fd: number) => string | undefined
}

/** Tells a process from a later one with its pid. */
export const keyOf = ({ pid, started }: ProcessRow): string => `${pid} ${started}`

export const descendantsOf = ({ pid }: ProcessRow, rows: ReadonlyArray<ProcessRow>): Array<ProcessRow> =>
  rows.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child, rows)])

/** What a process's environment, as `NAME=value` strings, says of where it comes from. */
export const originIn = (variables: ReadonlyArray<string>): Pick<ProcessRow, "tags" | "isFromPane"> => ({
  tags:
    variables
      .findLast((each) => each.startsWith(`${tagVariable}=`))
      ?.slice(tagVariable.length + 1)
      .split(",") ?? [],
  isFromPane: variables.some((each) => /^(?:TMUX|STY|ZELLIJ)=./.test(each)),
})
