// The records with which sessions enter and leave the registry.
import { randomBytes } from "node:crypto"
import { defaultSize } from "../../domain/basics.ts"
import { defaultWorkspace, type Info, unknownExit } from "../../domain/info.ts"
import type { Launch } from "../../domain/program.ts"
import type { CreateRequest } from "../../domain/requests.ts"
import { sessionIdOf } from "../../process/row.ts"
import type { HeldRun } from "../../pty/host.ts"
import type { SessionRecord } from "../../store/record.ts"
import { isPlainShell } from "../actor/shell-resume.ts"
import { isPlainAgent } from "../conversation/reopen.ts"

const isSettled = (state: Info["state"]) => state === null || ["completed", "stopped", "failed"].includes(state)

const noEnd = { exitCode: null, signal: null, endedAt: null, endedBy: null, survivors: [] }

/** The fields that say which workspace a session is in. */
export type Placement = Pick<Info, "workspace" | "workspaceFolder" | "repository">

/** A session that has not run yet. */
export const newRecord = (
  id: string,
  name: string,
  launch: Launch,
  request: CreateRequest,
  placement: Placement,
): SessionRecord => {
  const { command, args, cwd } = launch
  const { title = name, size: { cols, rows } = defaultSize, state = null, stack = null, autoSize = false } = request
  const given = { id, name, title, command, args, cwd, cols, rows, state, stack, autoSize }
  const noRun = { run: 0, restarts: 0, pid: null, startedAt: null }
  const rest = { attention: null, activity: null, why: null, viewers: 0, logError: null }
  return {
    info: { ...given, ...placement, status: "pending", ...noRun, ...noEnd, ...rest },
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
  return {
    ...record,
    info: {
      ...info,
      ...noEnd,
      ...(info.resumable && { resumable: false }),
      status: "running",
      run,
      restarts,
      pid,
      startedAt,
    },
  }
}

/**
 * A stored session with no run that goes on, as a new daemon shows it. If it was still running, it ended when its
 * terminal was hung up. With `staysSupervised`, its state is for its supervisor to settle.
 */
export const afterDaemon = (record: SessionRecord, lastActive: number, staysSupervised: boolean): SessionRecord => {
  const { status, state, endedBy } = record.info
  const crashed = status === "running"
  const settled = staysSupervised || isSettled(state)
  const info: Info = {
    ...record.info,
    endedBy: endedBy === "restart" ? "stop" : endedBy,
    ...((!settled || (crashed && (isPlainShell(record) || isPlainAgent(record)))) && { resumable: true }),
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

/** The record of a session that has been closed, and of which only the log is to be kept. */
export const archivedRecord = (record: SessionRecord): SessionRecord => {
  const { info, launch } = record
  const { state, endedBy } = info
  const ended: Info = {
    ...info,
    status: "exited",
    state: isSettled(state) ? state : "stopped",
    endedBy: endedBy === null || endedBy === "restart" ? "stop" : endedBy,
    endedAt: info.endedAt ?? Date.now(),
    viewers: 0,
    attention: null,
    resumable: false,
    archived: true,
  }
  return { ...record, info: ended, launch: { ...launch, env: {}, ownEnv: undefined, isEnvGone: true } }
}

/** A session in a copy of its home, whose processes get a tag of their own. */
export const copiedRecord = (record: SessionRecord): SessionRecord => ({
  ...record,
  tag: `${record.info.id}.${randomBytes(4).toString("hex")}`,
})

/** A record for a run that goes on, although the stored record has been deleted or damaged. Its program is not known. */
export const recoveredRecord = (tag: string, held: HeldRun): SessionRecord => {
  const id = sessionIdOf(tag)
  const launch = { command: "", args: [], cwd: "/", env: {} }
  return withHeldRun(
    {
      ...newRecord(id, `recovered-${held.pid}`, launch, {}, { workspace: defaultWorkspace, workspaceFolder: null }),
      tag,
    },
    held,
  )
}
