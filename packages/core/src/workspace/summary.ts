import type { Info, Workspace } from "../domain/info.ts"
import { branchOf } from "../process/folders.ts"

/** Joins the rows that are about the same workspace, and adds up their counts. */
export const mergeWorkspaces = (rows: ReadonlyArray<Workspace>): Array<Workspace> => {
  const merged = new Map<string, Workspace>()
  for (const row of rows) {
    const key = JSON.stringify([row.host, row.name])
    const { sessions = 0, running = 0, attention = 0 } = merged.get(key) ?? {}
    merged.set(key, {
      ...row,
      sessions: sessions + row.sessions,
      running: running + row.running,
      attention: attention + row.attention,
    })
  }
  return [...merged.values()]
}

/** The workspaces of some sessions of this machine. */
export const workspacesOf = (sessions: ReadonlyArray<Info>): Array<Workspace> =>
  mergeWorkspaces(
    sessions.map(({ workspace: name, workspaceFolder: folder, status, attention }) => ({
      name,
      folder,
      branch: null,
      sessions: 1,
      running: status === "running" ? 1 : 0,
      attention: attention ? 1 : 0,
    })),
  ).map((row) => ({ ...row, branch: row.folder === null ? null : branchOf(row.folder) }))
