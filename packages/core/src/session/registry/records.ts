// How sessions enter and leave the registry.
import { defaultSize } from "../../domain/basics.ts"
import { type Info, isOver, unknownExit } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { CreateRequest } from "../../domain/requests.ts"
import type { HeldRun } from "../../pty/host.ts"
import type { SessionRecord } from "../../store/record.ts"

/** How many ended sessions a daemon keeps, besides those of stacks that still run. */
const maxEndedSessions = 500

const noEnd = { exitCode: null, signal: null, endedAt: null, endedBy: null, survivors: [] }

/** A session that has not run yet. */
export const newRecord = (id: string, name: string, launch: Launch, request: CreateRequest): SessionRecord => {
  const { command, args, cwd } = launch
  const { title = name, size: { cols, rows } = defaultSize, state = null, stack = null, autoSize = false } = request
  const given = { id, name, title, command, args, cwd, cols, rows, state, stack, autoSize }
  const noRun = { run: 0, restarts: 0, pid: null, startedAt: null }
  const rest = { attention: null, activity: null, why: null, viewers: 0, logError: null }
  return {
    info: { ...given, status: "pending", ...noRun, ...noEnd, ...rest },
    launch,
    ready: true,
    owned: request.owned,
  }
}

/** A stored session whose run goes on. The last daemon may have died before it could store the start. */
export const withHeldRun = (record: SessionRecord, { run, pid, startedAt }: HeldRun): SessionRecord => {
  const { info } = record
  if (run === info.run) return record
  const restarts = info.run > 0 ? info.restarts + 1 : info.restarts
  return { ...record, info: { ...info, ...noEnd, status: "running", run, restarts, pid, startedAt } }
}

/**
 * A stored session with no run that goes on, as a new daemon shows it. If it was still running, it ended when its
 * terminal was hung up. With `staysSupervised`, its state is for its supervisor to settle.
 */
export const afterDaemon = (record: SessionRecord, lastActive: number, staysSupervised: boolean): SessionRecord => {
  const { status, state, endedBy } = record.info
  const crashed = status === "running"
  const settled = state === null || staysSupervised || ["completed", "stopped", "failed"].includes(state)
  const info: Info = {
    ...record.info,
    endedBy: endedBy === "restart" ? "stop" : endedBy,
    ...(settled ? {} : { state: crashed ? "failed" : "stopped", why: "the daemon that supervised it has ended" }),
    ...(crashed && {
      status: "exited",
      ...unknownExit,
      endedAt: lastActive,
      endedBy: "daemon-crash",
      attention: { reason: "crashed", evidence: "the daemon died while it was running" },
    }),
  }
  return { ...record, info }
}

/** The oldest ended sessions, past the number that is kept. */
export const evictable = (all: ReadonlyArray<Info>, spared: ReadonlySet<string>): Array<Info> => {
  const liveStacks = new Set(all.flatMap((info) => (isOver(info) ? [] : (info.stack ?? []))))
  const ended = all.filter((info) => isOver(info) && !liveStacks.has(info.stack ?? "") && !spared.has(info.id))
  return ended.sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0)).slice(maxEndedSessions)
}
