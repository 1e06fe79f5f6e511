/**
 * The variable that tags a session's processes. It holds the ids of the session and of the sessions that enclose it.
 */
export const tagVariable = "PTYARD_TAGS"

/** A session's tag is its id. In a copy of a home, it is `ID.SUFFIX`. */
export const sessionIdOf = (tag: string): string => tag.replace(/\..*/, "")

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
  /** The id of the process's kernel session. */
  readonly session: number
  /** The same pid with another start time is another process. */
  readonly started: string
  readonly name: string
  readonly tags: ReadonlyArray<string>
  /** Whether the process's environment comes from a pane of tmux, screen or zellij. */
  readonly isFromPane: boolean
  /** The limit tag of the process's innermost tree: see `limitTagOf`. Only available from /proc. */
  readonly limitTag?: number | undefined
  readonly stopped: boolean
  /** Whether the process has begun its exit, and not finished it. Only the `ps` of macOS says so. */
  readonly isExiting?: boolean
  /** The process group that its terminal's keys go to; not positive if it has no terminal. */
  readonly foregroundGroup: number
  /** Undefined where the system does not say. */
  readonly signals: () => SignalMasks | undefined
  /** The CPU time of the process and of the children that it has waited for. */
  readonly cpuMs: number
  readonly memoryBytes: number
  readonly argv: () => ReadonlyArray<string>
  /** The identity of the pipe on a descriptor; undefined if that is not a pipe. Only available from /proc. */
  readonly pipeAt?: (fd: number) => string | undefined
}

/** A key that tells a process from a later process with the same pid. */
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
