// All that the page knows of the sessions, and their order.
import type { HostStatus, Info, Usage, Workspace } from "@ptyard/core"

export interface Listing {
  readonly sessions: ReadonlyArray<Info>
  readonly hosts: ReadonlyArray<HostStatus>
  readonly usage: ReadonlyArray<Usage>
  readonly workspaces: ReadonlyArray<Workspace>
}

export const emptyListing: Listing = { sessions: [], hosts: [], usage: [], workspaces: [] }

/** The branch of a session's workspace, unless that is also the workspace's name. */
export const branchOf = ({ workspaces }: Listing, info: Info): string => {
  const { branch } = workspaces.find(({ host, folder }) => host === info.host && folder === info.workspaceFolder) ?? {}
  return branch && branch !== info.workspace ? branch : ""
}

const keyOf = (host: string | undefined, folder: string | null) => `${host ?? ""}:${folder ?? ""}`

/** The workspaces that have sessions, by host and name, with each repository's worktrees after its main checkout. */
export const workspacesOf = (listing: Listing) => {
  const hasProjects = listing.sessions.some(({ workspaceFolder }) => workspaceFolder !== null)
  const firsts = new Map(listing.sessions.map((info) => [keyOf(info.host, info.workspaceFolder), info]))
  const all = [...firsts].map(([key, info]) => ({
    key,
    /** Empty if there is only the default workspace of this machine. */
    label: [info.host, hasProjects && info.workspace].filter(Boolean).join(":"),
    branch: branchOf(listing, info),
    sessions: listing.sessions.filter(({ host, workspaceFolder }) => keyOf(host, workspaceFolder) === key),
    main: info.repository ? keyOf(info.host, info.repository.replace(/\/\.git$/, "")) : key,
  }))
  const isWorktree = ({ key, main }: (typeof all)[number]) => Number(key !== main)
  all.sort((a, b) => isWorktree(a) - isWorktree(b) || a.label.localeCompare(b.label))
  return [...new Set(all.map(({ main }) => main))].flatMap((main) => all.filter((each) => each.main === main))
}
