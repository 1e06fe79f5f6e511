// Which TCP ports are listened on, and by which processes.
import { readdirSync, readlinkSync } from "node:fs"
import { open } from "node:fs/promises"
import { hasProc, readOrEmpty } from "./platform.ts"
import { inSlices } from "./slices.ts"
import type { ProcessTable } from "./table.ts"
import { outputOf } from "./tool.ts"

/** A listening socket. */
export interface Listener {
  readonly port: number
  /** A port that is closed and opened again has another id. */
  readonly id: string
  /** The processes that have the socket open. Absent where the list of sockets does not say. */
  readonly pids?: ReadonlyArray<number>
}

const listenState = "0A"

/** The kernel lists the listeners first, so the connections after them, which may be very many, are never read. */
const readSocketList = async (path: string): Promise<Array<Listener>> => {
  const file = await open(path).catch((error: NodeJS.ErrnoException) => {
    // A kernel without IPv6 has no list for it.
    if (error.code !== "ENOENT") throw error
  })
  const found: Array<Listener> = []
  const page = Buffer.allocUnsafe(4096)
  try {
    for (let rest = ""; file;) {
      const { bytesRead } = await file.read(page)
      if (bytesRead === 0) break
      const lines = (rest + page.toString("latin1", 0, bytesRead)).split("\n")
      rest = lines.pop() ?? ""
      for (const line of lines) {
        const [slot, local = "", , state, , , , , , inode = ""] = line.trim().split(/ +/)
        if (slot === "sl") continue
        if (state !== listenState) return found
        found.push({ port: Number.parseInt(local.slice(-4), 16), id: `socket:[${inode}]` })
      }
    }
    return found
  } finally {
    await file?.close()
  }
}

const listenersFromProc = async (): Promise<Array<Listener>> =>
  (await Promise.all(["/proc/net/tcp", "/proc/net/tcp6"].map(readSocketList))).flat()

/** `lsof` shows an ordinary user only that user's own sockets. */
export const listenersFromLsof = async (): Promise<Array<Listener>> => {
  const found = new Map<string, { port: number; id: string; pids: Array<number> }>()
  let [pid, id] = [0, ""]
  for (const line of (await outputOf("lsof", ["-nPw", "-iTCP", "-sTCP:LISTEN", "-Fpdn"])).split("\n")) {
    const value = line.slice(1)
    if (line.startsWith("p")) pid = Number(value)
    if (line.startsWith("d")) id = value
    if (!line.startsWith("n")) continue
    const pids = [...(found.get(id)?.pids ?? []), pid]
    found.set(id, { port: Number(value.split(":").at(-1)), id, pids })
  }
  return [...found.values()]
}

export const readListeners = (): Promise<Array<Listener>> => (hasProc() ? listenersFromProc() : listenersFromLsof())

/** Every descriptor of these processes, as the process's pid and what the descriptor refers to. */
function* descriptorsOf(pids: Iterable<number>): Generator<readonly [number, string]> {
  for (const pid of pids) {
    const fds = readOrEmpty(() => readdirSync(`/proc/${pid}/fd`).join()).split(",")
    for (const fd of fds) yield [pid, fd && readOrEmpty(() => readlinkSync(`/proc/${pid}/fd/${fd}`))]
  }
}

/** A socket whose holder is not found in this many searches is another user's, and is not searched for again. */
const maxSearches = 2

/** What earlier searches found of each socket. A search reads every descriptor, so only a new socket causes one. */
let searched = new Map<string, { readonly pids: ReadonlyArray<number>; readonly misses: number }>()

/** Fills in each listener's `pids`, which are none if they cannot be seen. The table must be newer than the listeners. */
export const withOwningPids = async (listeners: ReadonlyArray<Listener>, { byPid }: ProcessTable) => {
  const isKnown = ({ id, pids }: Listener) => {
    const { pids: earlier = [], misses = 0 } = searched.get(id) ?? {}
    return pids !== undefined || misses >= maxSearches || earlier.some((pid) => byPid.has(pid))
  }
  const wanted = new Map(listeners.flatMap((each) => (isKnown(each) ? [] : [[each.id, new Set<number>()] as const])))
  if (wanted.size > 0) for (const [pid, id] of await inSlices(descriptorsOf(byPid.keys()))) wanted.get(id)?.add(pid)
  for (const [id, pids] of wanted)
    searched.set(id, { pids: [...pids], misses: pids.size > 0 ? 0 : (searched.get(id)?.misses ?? 0) + 1 })
  const ids = new Set(listeners.map(({ id }) => id))
  searched = new Map([...searched].filter(([id]) => ids.has(id)))
  return listeners.map((each) => ({ ...each, pids: each.pids ?? searched.get(each.id)?.pids ?? [] }))
}
