// opencode keeps all conversations in one SQLite database: a row for each message, and one for each part of a message.
import * as Schema from "effect/Schema"
import { optional, NullOr, Struct, String as Text, Unknown } from "effect/Schema"
import { once } from "node:events"
import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { text as readText } from "node:stream/consumers"
import { spawnMasked } from "../../process/masked.ts"
import { hasProc } from "../../process/platform.ts"
import { agentIn } from "./command-line.ts"
import { type AgentProcess, type Entry, type Format, type Search, shaped } from "./format.ts"
import { parseJson } from "./json-lines.ts"

const rowsOf = shaped(Schema.Array(Struct({ conversation: Text, message: Text, parts: Text })))
const partsOf = shaped(Schema.Array(Struct({ type: Text, text: NullOr(Text), synthetic: Unknown })))
const messageOf = shaped(
  Struct({
    role: Text,
    time: Struct({ created: Schema.Finite, completed: optional(Schema.Finite) }),
    finish: optional(Text),
    summary: optional(Unknown),
    error: optional(Struct({ name: Text, data: optional(Struct({ message: optional(Text) })) })),
  }),
)

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`

/** The SQL for a search. It has no parameters, because `opencode db` takes none. */
const queryOf = (folders: ReadonlyArray<string>, { since, changedSince, known = "" }: Search) => {
  const lastPrompt = `(select max(time_created) from message where session_id = s.id and data ->> 'role' = 'user')`
  return `select s.id as conversation, m.data as message,
      (select json_group_array(json_object(
          'type', data ->> 'type', 'text', data ->> 'text', 'synthetic', data ->> 'synthetic'))
        from (select data from part where message_id = m.id order by id)) as parts
    from session s cross join message m on m.session_id = s.id and m.time_created >= ${since ?? lastPrompt}
    where s.parent_id is null and (s.id = ${quoted(known)} or (s.directory in (${folders.map(quoted).join()})
      and exists (select 1 from message where session_id = s.id and time_created >= ${changedSince})))
    order by m.time_created, m.id`
}

/** Runs a query. Node 20 has no SQLite, so there the agent's own program runs it, which takes about a second. */
const query = async (path: string, sql: string, { pid, argv, env, cwd }: AgentProcess): Promise<unknown> => {
  const sqlite = process.getBuiltinModule("node:sqlite") as typeof import("node:sqlite") | undefined
  if (sqlite) {
    const database = new sqlite.DatabaseSync(path, { readOnly: true })
    try {
      return database.prepare(sql).all()
    } finally {
      database.close()
    }
  }
  const launch = argv.slice(1, (agentIn(argv)?.at ?? 0) + 1)
  const child = spawnMasked(hasProc() ? `/proc/${pid}/exe` : argv[0]!, [...launch, "db", sql, "--format", "json"], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "ignore"],
    timeout: 30_000,
    killSignal: "SIGKILL",
  })
  const [output, [code]] = await Promise.all([readText(child.stdout!), once(child, "close")])
  if (code !== 0) throw new Error("`opencode db` failed")
  return parseJson(output)
}

const entriesOf = (rows: ReturnType<typeof rowsOf>): Array<Entry> => {
  let isPatched = false
  return rows.flatMap((row): Array<Entry> => {
    const { role, time, finish, summary, error } = messageOf(parseJson(row.message))
    const all = partsOf(parseJson(row.parts))
    // Each try at a message begins with a `step-start`, and the broken tries stay.
    const parts = all.slice(all.findLastIndex(({ type }) => type === "step-start") + 1)
    const text = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("")
    if (role === "user") {
      if (text === "") return [{ kind: "work" }]
      isPatched = false
      return [{ kind: "prompt", text, time: time.created }]
    }
    if (summary === true) return [{ kind: "work" }]
    const message: Entry = { kind: "message", text }
    if (error?.name === "MessageAbortedError") return [message, { kind: "end", end: "interrupted", isFinal: true }]
    // After some errors, such as a full context, opencode mends the conversation and goes on.
    if (error) return [message, { kind: "end", end: "error", isFinal: false, error: error.data?.message ?? error.name }]
    const callsTool = parts.some(({ type }) => type === "tool")
    isPatched ||= finish === "unknown" && !callsTool && text !== ""
    if (!time.completed || !finish || callsTool || finish === "tool-calls" || finish === "unknown") return [message]
    if (finish === "stop") return [message, { kind: "end", end: isPatched ? "patched" : "done", isFinal: true }]
    return [message, { kind: "end", end: "error", isFinal: true, error: `the model stopped early: ${finish}` }]
  })
}

/** opencode's records. */
export const opencode: Format = async (process) => {
  const { isAgent, env, home, cwd, folders } = process
  const root = resolve(cwd, env.XDG_DATA_HOME || join(home, ".local/share"), "opencode")
  const path = resolve(root, env.OPENCODE_DB || "opencode.db")
  if (!isAgent || !existsSync(path)) return undefined
  return {
    isOwn: false,
    read: async (search) => {
      const rows = rowsOf(await query(path, queryOf(folders, search), process))
      return Array.from(new Set(rows.map(({ conversation }) => conversation)), (id) => ({
        id,
        entries: entriesOf(rows.filter(({ conversation }) => conversation === id)),
      }))
    },
  }
}
