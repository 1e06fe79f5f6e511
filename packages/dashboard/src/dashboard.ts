import { Hosts, InvalidRequest, isOver, Sessions, type Unreachable } from "@ptyard/core"
import { type DetachKey, encodeKey, makeDetachScanner, parseDetachKey } from "@ptyard/core/internal/terminal"
import { printable } from "@ptyard/core/internal/text"
import {
  type DashboardKeys,
  allNotifications,
  defaultWorkspace,
  type Notify,
  type Theme,
  yieldsItsKey,
} from "@ptyard/core/internal/viewer"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { homedir } from "node:os"
import { basename } from "node:path"
import { listBindings } from "./model/keymap.ts"
import { loop } from "./runtime/loop.ts"
import { plainKeys } from "./tty/modes.ts"
import { hasTerminal } from "./tty/tty.ts"

/** The dashboard was run without a terminal on standard input and output. */
export class NoTerminal extends Schema.TaggedError<NoTerminal>()("NoTerminal", { message: Schema.String }) {}

/** How to run the dashboard. */
export interface DashboardOptions {
  /** The key that returns from a session to the list, named as for `keys`. Default: `C-\`. */
  readonly detachKey?: string | undefined
  /**
   * Whether the sessions go on after the dashboard, as a daemon's do. If so, quitting says how many still run. If not,
   * which is the default, the dashboard asks before quitting while any session runs.
   */
  readonly sessionsOutlive?: boolean | undefined
  /**
   * The machine that the sessions run on, if that is not this one. The title names it, and no local stack file is
   * offered.
   */
  readonly host?: string | undefined
  /**
   * The folder of the workspace to open on, as `Workspaces.folderOf()` gives it: null is the default workspace. By default,
   * and with several hosts, the dashboard opens on the view of all.
   */
  readonly workspace?: string | null | undefined
  /** The dashboard's keys, colours and notifications, as `Settings.load()` gives them. */
  readonly keys?: DashboardKeys | undefined
  readonly theme?: Theme | undefined
  readonly notify?: Notify | undefined
  /** A file in which the panes are kept for the next time. Default: they are not kept. */
  readonly layoutFile?: string | undefined
  /** Shown until the first key, since the dashboard covers whatever was printed before it opened. */
  readonly warnings?: ReadonlyArray<string> | undefined
}

/** Whether pressing the key called `name` would be read as `key`. */
const isKey = (key: DetachKey, name: string): boolean =>
  makeDetachScanner(key).push(Buffer.from(encodeKey(name, plainKeys) ?? "")).detached

const run = Effect.fnUntraced(function* (
  options: DashboardOptions = {},
): Effect.fn.Return<void, NoTerminal | InvalidRequest | Unreachable, Sessions> {
  const { sessionsOutlive = false } = options
  const keyNamed = (name: string | undefined, what: string) => {
    const key = parseDetachKey(name)
    return key
      ? Effect.succeed(key)
      : Effect.fail(new InvalidRequest({ message: `unknown ${what} key "${name}"; use a name such as C-] or F12` }))
  }
  const detachKey = yield* keyNamed(options.detachKey ?? options.keys?.detach, "detach")
  const directKeys = yield* Effect.forEach(Object.entries(options.keys?.direct ?? {}), ([action, name]) =>
    Effect.map(keyNamed(name, "direct"), (key) => [action, key] as const),
  )
  const [conflictingAction] =
    listBindings(options.keys).find(([action, { keys }]) => {
      const fixed = yieldsItsKey(action) && !options.keys?.list?.[action] ? [] : keys
      return [...fixed, options.keys?.direct?.[action]].some((name) => name !== undefined && isKey(detachKey, name))
    }) ?? []
  if (conflictingAction !== undefined)
    return yield* new InvalidRequest({
      message: `the detach key ${detachKey.name} is the key of ${conflictingAction} too`,
    })
  if (!hasTerminal()) {
    return yield* new NoTerminal({
      message: "the dashboard needs a terminal; `ptyard ls` lists the sessions without one",
    })
  }
  // The first request is made before the dashboard takes the terminal, so that a daemon that never answers is an error
  // and ssh can ask for a password. With several hosts it is skipped, since no host may keep the others waiting.
  const [hosts = []] = yield* Stream.runCollect(Stream.take(yield* Hosts, 1))
  if (hosts.length === 0) yield* Sessions.use((sessions) => sessions.list())
  const folder = hosts.length === 0 ? options.workspace : undefined
  const settings = {
    opensOn: folder === undefined ? undefined : { folder, name: folder === null ? defaultWorkspace : basename(folder) },
    detachKey: detachKey.name.replace(/^(?:C-|ctrl\+)/i, "Ctrl-"),
    detachBytes: Buffer.from(encodeKey(detachKey.name, plainKeys) ?? "").toString("latin1"),
    keys: options.keys,
    sessionsOutlive,
    color: !process.env.NO_COLOR,
    host: options.host,
    // On another host, a relative folder starts where ssh does: at home.
    home: options.host === undefined && hosts.length === 0 ? homedir() : ".",
    ownId: process.env.PTYARD_SESSION,
  }
  const { theme, notify = allNotifications, layoutFile: viewerFile, warnings = [] } = options
  const last = yield* loop(settings, { detachKey, directKeys, theme, notify, viewerFile, warnings })
  const { sessions = [], connectionError } = last
  // The warnings that arrived after the key that quit.
  for (const warning of last.warnings) yield* Console.error(printable(warning))
  // A session that is between two runs counts as running.
  const running = sessions.filter((info) => info.status !== "pending" && !isOver(info)).length
  if (sessionsOutlive && running > 0 && connectionError === undefined) {
    const count = running === 1 ? "1 session is" : `${running} sessions are`
    yield* Console.error(`${count} still running in the background.`)
  }
})

/** The full-screen dashboard. */
export const Dashboard = {
  /**
   * Shows the sessions on the process's terminal until the user quits. However it ends, the terminal is left as it
   * was found. SIGINT, SIGTERM, SIGHUP and SIGQUIT interrupt it.
   */
  run,
}
