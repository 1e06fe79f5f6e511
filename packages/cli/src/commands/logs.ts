import { type Info, type LogsRequest, Sessions, Workspaces } from "@ptyard/core"
import { describeGap } from "@ptyard/core/internal/logs"
import { isUp, ownStack } from "@ptyard/core/internal/sessions"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { ChosenWorkspace, withSessions } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { mergeLogs } from "../logs/merge.ts"
import { printLines, warnOfLogErrors } from "../logs/print.ts"
import { warn, write } from "../output.ts"
import {
  failingIfIncomplete,
  hostsNow,
  isBare,
  isMeantBy,
  previousNamed,
  sessionsNamed,
  spansHosts,
} from "../selection.ts"

const printRaw = ({ id, name }: Info, request: Omit<LogsRequest, "id">) =>
  Sessions.use((sessions) =>
    Stream.runForEachArray(sessions.logs({ ...request, id }), (records) => {
      for (const record of records) if (record._tag === "Gap") warn(`${name}: ${describeGap(record.bytes)}`)
      return write(Buffer.concat(records.flatMap((record) => (record._tag === "Output" ? [record.data] : []))))
    }),
  )

/**
 * Follows the logs of sessions that match `names` and are not among `known`, as they are created or their hosts
 * connect.
 */
const laterSessions = (known: ReadonlyArray<Info>, names: ReadonlyArray<string>) =>
  Stream.unwrap(
    Sessions.useSync((sessions) => {
      const seen = new Set(known.map(({ id }) => id))
      return sessions.events({ listed: true }).pipe(
        Stream.map(({ type, properties }) =>
          type === "pty.listed" ? properties.sessions : type === "pty.created" ? [properties.info] : [],
        ),
        Stream.flattenIterable,
        Stream.filter((info) => names.length === 0 || names.some((name) => isMeantBy(info, name))),
        Stream.filter(({ id }) => {
          if (seen.has(id)) return false
          seen.add(id)
          return true
        }),
        Stream.flatMap((info) => mergeLogs([info], { follow: true }), { concurrency: "unbounded" }),
      )
    }),
  )

/** The name of the stack that the current folder is in, if that is up. With `-w`, all of the workspace is meant. */
const stackUpHere = Effect.gen(function* () {
  const sessions = yield* Sessions
  if (sessions.isRemoteHost || (yield* ChosenWorkspace)) return undefined
  const members = yield* Effect.orElseSucceed(sessions.find({ name: ownStack }), () => [])
  return members.find(isUp)?.stack ?? undefined
})

/** Gives a test for the sessions of other workspaces, whose lines could be mistaken for those of this folder's. */
const elsewhereTest = Effect.gen(function* () {
  const here = Workspaces.folderOf()
  if (here === null || (yield* Sessions).isRemoteHost || (yield* ChosenWorkspace)) return undefined
  return ({ workspaceFolder }: Info) => workspaceFolder !== here
})

export const logs = Command.make(
  "logs",
  {
    names: flags.names(
      0,
      "Sessions, by name or id, or STACK/ for all of a stack (default: this folder's stack if it is up, else all)",
    ),
    follow: flags.toggle("follow", "Go on with new output, through restarts").pipe(Flag.withAlias("f")),
    previous: flags.toggle("previous", "The log of the session that had this name before"),
    tail: flags.maybe(flags.count("lines", "Only the last N lines of each").pipe(Flag.withAlias("n"))),
    from: flags.maybe(flags.count("from", "Only from this offset on, as commands or wait --json gives it")),
    to: flags.maybe(flags.count("to", "Only up to this offset")),
    since: flags.since,
    raw: flags.toggle("raw", "The exact bytes, of one session"),
    timestamps: flags.toggle("timestamps", "Show when each line was printed"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ names: given, previous, tail, raw, timestamps, json, ...request }) {
    if (previous && request.follow) return yield* usageError("--previous gives a log that has ended, so -f has no use")
    const stack = given.length === 0 && !previous ? yield* stackUpHere : undefined
    const names = stack === undefined ? given : [ownStack]
    const { infos, isWhole } = yield* previous ? previousNamed(names) : sessionsNamed(names)
    warnOfLogErrors(infos)
    const hosts = yield* hostsNow
    const [first = ""] = names
    const isOne = names.length === 1 && !first.endsWith("/") && infos.length === 1
    if (!isOne && (request.from ?? request.to) !== undefined)
      return yield* usageError("--from and --to take exactly one session")
    if (raw) {
      const [only] = infos
      if (!only || infos.length > 1) return yield* usageError("--raw takes exactly one session")
      if (tail !== undefined || timestamps || json)
        return yield* usageError("--raw goes with none of -n, --timestamps and --json")
      return yield* failingIfIncomplete(isWhole, printRaw(only, request))
    }
    const lines = mergeLogs(infos, { ...request, tail })
    const mayGrow =
      request.follow && (given.length === 0 || (hosts.length > 0 && names.some((name) => isBare(name, hosts))))
    const all = mayGrow ? Stream.merge(lines, laterSessions(infos, stack === undefined ? names : [`${stack}/`])) : lines
    const prefixes = isOne && !mayGrow && !spansHosts(first, hosts) ? undefined : infos
    const isElsewhere = names.length === 0 ? yield* elsewhereTest : undefined
    yield* failingIfIncomplete(isWhole, printLines(all, { prefixes, isElsewhere, timestamps, json }))
  }, withSessions),
).pipe(
  Command.withDescription("Print sessions' output as plain lines, earlier runs included"),
  Command.withExamples([{ command: "ptyard logs -f -n 20 api worker" }]),
)
