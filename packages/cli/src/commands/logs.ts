import { type Info, type LogsRequest, Sessions } from "@ptyard/core"
import { describeGap } from "@ptyard/core/internal"
import * as Command from "effect/cli/Command"
import * as Flag from "effect/cli/Flag"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { withSessions } from "../connection.ts"
import { usageError } from "../finished.ts"
import * as flags from "../flags.ts"
import { mergeLogs } from "../logs/merge.ts"
import { printLines, warnOfLogErrors } from "../logs/print.ts"
import { warn, write } from "../output.ts"
import { sessionsNamed } from "../selection.ts"

const printRaw = ({ id, name }: Info, request: Omit<LogsRequest, "id">) =>
  Sessions.use((sessions) =>
    Stream.runForEachArray(sessions.logs({ ...request, id }), (records) => {
      for (const record of records) if (record._tag === "Gap") warn(`${name}: ${describeGap(record.bytes)}`)
      return write(Buffer.concat(records.flatMap((record) => (record._tag === "Output" ? [record.data] : []))))
    }),
  )

/** The lines of sessions that are not among `known`, as they are made. */
const laterSessions = (known: ReadonlyArray<Info>) =>
  Stream.unwrap(
    Sessions.useSync((sessions) => {
      const seen = new Set(known.map(({ id }) => id))
      return sessions.events({ listed: true }).pipe(
        Stream.map(({ type, properties }) =>
          type === "pty.listed" ? properties.sessions : type === "pty.created" ? [properties.info] : [],
        ),
        Stream.flattenIterable,
        Stream.filter(({ id }) => !seen.has(id) && Boolean(seen.add(id))),
        Stream.flatMap((info) => mergeLogs([info], { follow: true }), { concurrency: "unbounded" }),
      )
    }),
  )

export const logs = Command.make(
  "logs",
  {
    names: flags.names(0, "Sessions, by name or id, or STACK/ for all of a stack (default: all)"),
    follow: flags.toggle("follow", "Go on with new output, through restarts").pipe(Flag.withAlias("f")),
    tail: flags.maybe(flags.count("lines", "Only the last N lines of each").pipe(Flag.withAlias("n"))),
    from: flags.maybe(flags.count("from", "Only from this offset on, as commands or wait --json gives it")),
    to: flags.maybe(flags.count("to", "Only up to this offset")),
    since: flags.duration("since", "Only what was printed in this last stretch of time"),
    raw: flags.toggle("raw", "The exact bytes, of one session"),
    timestamps: flags.toggle("timestamps", "Show when each line was printed"),
    json: flags.json,
  },
  Effect.fnUntraced(function* ({ names, tail, raw, timestamps, json, ...request }) {
    const infos = yield* sessionsNamed(names)
    warnOfLogErrors(infos)
    const isOne = names.length === 1 && !names[0]?.endsWith("/")
    if (!isOne && (request.from ?? request.to) !== undefined)
      return yield* usageError("--from and --to take exactly one session")
    if (raw) {
      const [only] = infos
      if (!only || infos.length > 1) return yield* usageError("--raw takes exactly one session")
      if (tail !== undefined || timestamps || json)
        return yield* usageError("--raw goes with none of -n, --timestamps and --json")
      return yield* printRaw(only, request)
    }
    const lines = mergeLogs(infos, { ...request, tail })
    const all = request.follow && names.length === 0 ? Stream.merge(lines, laterSessions(infos)) : lines
    yield* printLines(all, { prefixes: isOne ? undefined : infos, timestamps, json })
  }, withSessions),
).pipe(
  Command.withDescription("Print sessions' output as plain lines, earlier runs included"),
  Command.withExamples([{ command: "ptyard logs -f -n 20 api worker" }]),
)
