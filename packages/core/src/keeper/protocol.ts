// What is said to a keeper, and by it, as lines of JSON. A keeper runs on through upgrades, so this is kept like a format
// on disk: fields may be added, which the other side ignores, and nothing else may change. docs/internals/keeper.md describes it.
import type { Socket } from "node:net"
import { join } from "node:path"
import type { DaemonCommand } from "../home/launch-daemon.ts"
import { runFolder } from "../home/paths.ts"

export const keeperProtocol = 1

export const keeperPath = (home: string): string => join(runFolder(home), "keeper.sock")

export type { DaemonCommand }

export interface Exit {
  readonly code: number
  readonly signal: number
}

/** A run, from its fork until a daemon releases it. */
export interface KeptRun {
  readonly id: string
  readonly run: number
  readonly offset: number
  readonly sparing?: ReadonlyArray<string> | undefined
  readonly pid: number
  readonly tty: string
  readonly startedAt: number
  readonly withheld: ReadonlyArray<string>
  readonly notes: Record<string, string>
  exit?: Exit
}

export interface SpawnOrder extends Pick<KeptRun, "id" | "run" | "offset" | "sparing"> {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Readonly<Record<string, string>>
  /** As in `session.json`. */
  readonly inherit?: object | undefined
  readonly cols: number
  readonly rows: number
  /** The path of node-pty's helper for macOS: the keeper's own may have gone in an upgrade. */
  readonly helper: string
  readonly spoolBytes: number
}

export interface Crash {
  readonly time: number
  readonly how: string
}

export interface KeeperStatus {
  readonly keeper: number
  readonly pid: number
  /** The pid of the daemon that the keeper serves now. */
  readonly daemon: number | null
  readonly runs: number
  /** The latest deaths of daemons that nobody had asked for, oldest first. */
  readonly crashes: ReadonlyArray<Crash>
  /** The keeper will end with this daemon. */
  readonly ending: boolean
}

/** Each request, and what answers it. */
export interface KeeperCalls {
  status(request: object): KeeperStatus
  /** Makes this connection the daemon's. `era` names the life of these sessions: the keeper keeps the first daemon's. */
  hello(request: {
    pid: number
    command: DaemonCommand
    era: string
  }): KeeperStatus & { era: string; held: Array<KeptRun> }
  /** Makes this connection the one for descriptors, which is then not read any more. It is answered on the daemon's. */
  descriptors(request: object): object
  /** `spawn` and `take` send each run's master and spool before their answer. */
  spawn(request: SpawnOrder): KeptRun
  take(request: { ids: ReadonlyArray<string> }): object
  note(request: { id: string; key: string; value?: string | undefined }): object
  release(request: { id: string }): object
  /** Has the daemon leave, and is answered once one that this command starts has taken over. */
  replace(request: { command: DaemonCommand }): KeeperStatus
  /** Once there is no daemon, ends all that is left, and then itself. */
  end(request: object): object
}

export type KeeperRequest = {
  [Type in keyof KeeperCalls]: { readonly type: Type; readonly n?: number } & Parameters<KeeperCalls[Type]>[0]
}[keyof KeeperCalls]

/** An `answer` has the `n` of its request. `exit` and `leave` go to the daemon unasked. */
export type KeeperMessage =
  | { readonly type: "answer"; readonly n: number; readonly result?: unknown; readonly error?: string }
  | ({ readonly type: "exit"; readonly id: string } & Exit)
  | { readonly type: "leave" }

export const writeLine = (socket: Socket, message: KeeperRequest | KeeperMessage): void => {
  socket.write(`${JSON.stringify(message)}\n`)
}

/** Reads messages unchecked, since only this user can reach the socket. A line that a death has cut is dropped. */
export const readLines = <Message>(socket: Socket, onMessage: (message: Message) => void): void => {
  let rest = ""
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n")
    lines[0] = rest + lines[0]
    rest = lines.pop() ?? ""
    try {
      for (const line of lines) onMessage(JSON.parse(line))
    } catch (error) {
      socket.destroy(error as Error)
    }
  })
}

/** Node has no public way to a socket's descriptor. */
export const descriptorOf = (socket: Socket): number => (socket as Socket & { _handle: { fd: number } })._handle.fd
