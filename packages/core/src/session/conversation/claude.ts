// Claude Code names each process's conversation in `sessions/PID.json`, and writes it to `projects/FOLDER/ID.jsonl`.
import * as Schema from "effect/Schema"
import { optional, Struct, String as Text, Unknown } from "effect/Schema"
import { existsSync } from "node:fs"
import { readdir, readFile } from "node:fs/promises"
import { join, resolve } from "node:path"
import { Content, type Entry, type Format, shaped, textIn } from "./format.ts"
import { entriesAtEnd, ifThere, parseJson } from "./json-lines.ts"

const processOf = shaped(Struct({ sessionId: Text.check(Schema.isPattern(/^[\w-]+$/)), cwd: Text }))
const lineOf = shaped(Struct({ type: optional(Text), subtype: optional(Unknown), isSidechain: optional(Unknown) }))
const messageOf = shaped(
  Struct({
    timestamp: Text,
    message: Struct({ content: Content, stop_reason: optional(Unknown), model: optional(Unknown) }),
    origin: optional(Schema.NullOr(Struct({ kind: optional(Unknown) }))),
    isMeta: optional(Unknown),
    isCompactSummary: optional(Unknown),
    isApiErrorMessage: optional(Unknown),
    toolUseResult: optional(Unknown),
  }),
)
const isQueuedPrompt = Schema.is(
  Struct({
    timestamp: Text,
    attachment: Struct({ type: Schema.Literal("queued_command"), commandMode: Schema.Literal("prompt") }),
  }),
)

/** What a command that never reaches the model leaves in the record, such as `/model` or `!ls`. */
const localOutput = /^<(?:command-name|local-command|bash-)/

const entriesOf = (line: unknown): Array<Entry> => {
  const { type, subtype, isSidechain } = lineOf(line)
  if (isSidechain) return []
  if (type === "system" && subtype === "turn_duration") return [{ kind: "end", end: "done", isFinal: true }]
  if (isQueuedPrompt(line)) return [{ kind: "prompt", text: "", time: Date.parse(line.timestamp) }]
  if (type !== "user" && type !== "assistant") return []
  const { timestamp, message, origin, isMeta, isCompactSummary, isApiErrorMessage, toolUseResult } = messageOf(line)
  const text = textIn(message.content)
  if (type === "assistant") {
    if (isApiErrorMessage) return [{ kind: "end", end: "error", isFinal: false, error: text }]
    if (message.model === "<synthetic>") return []
    // A hook can make the model go on, and a setting can leave out `turn_duration`.
    const end: Array<Entry> = message.stop_reason === "end_turn" ? [{ kind: "end", end: "done", isFinal: false }] : []
    return [{ kind: "message", text }, ...end]
  }
  if (text.startsWith("[Request interrupted by user")) return [{ kind: "end", end: "interrupted", isFinal: true }]
  if (isMeta || isCompactSummary || localOutput.test(text)) return []
  if (toolUseResult !== undefined || text === "" || (origin && origin.kind !== "human")) return [{ kind: "work" }]
  return [{ kind: "prompt", text, time: Date.parse(timestamp) }]
}

/**
 * The path of a conversation's record. All projects may need a search: the name of a long folder is shortened, and a
 * conversation can be resumed from another folder.
 */
const pathOf = async (projects: string, cwd: string, id: string) => {
  const within = (folder: string) => join(projects, folder, `${id}.jsonl`)
  const usual = within(cwd.replace(/[^a-zA-Z\d]/g, "-"))
  return existsSync(usual) ? usual : (await ifThere(readdir(projects)))?.map(within).find(existsSync)
}

/** Claude Code's records. */
export const claude: Format = async ({ pid, env, home, cwd }) => {
  const root = resolve(cwd, env.CLAUDE_CONFIG_DIR || join(home, ".claude"))
  const status = join(root, "sessions", `${pid}.json`)
  if (!existsSync(status)) return undefined
  return {
    isOwn: true,
    read: async (search) => {
      const { sessionId: id, cwd: folder } = processOf(parseJson(await readFile(status, "utf8")))
      const path = await pathOf(join(root, "projects"), folder, id)
      return path ? [{ id, entries: await entriesAtEnd(path, entriesOf, search) }] : []
    },
  }
}
