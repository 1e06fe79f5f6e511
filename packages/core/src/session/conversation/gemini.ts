// Gemini CLI writes each conversation to `tmp/PROJECT/chats/session-TIME-ID.jsonl`, and marks no turn's end.
import * as Schema from "effect/Schema"
import { optional, Struct, String as Text, Unknown } from "effect/Schema"
import { readFile, stat } from "node:fs/promises"
import { basename, dirname, join, resolve } from "node:path"
import { Content, type Conversation, type Entry, type Format, shaped, textIn } from "./format.ts"
import { changedFiles, entriesAtEnd, firstLineOf, ifThere, parseJson } from "./json-lines.ts"

const projectsOf = shaped(Struct({ projects: Schema.Record(Text, Text) }))
const isHeader = Schema.is(Struct({ sessionId: Text, kind: optional(Schema.Literal("main")) }))
const isMessage = Schema.is(
  Schema.Union([Struct({ type: Text }), Struct({ $set: Unknown }), Struct({ $patch: Unknown })]),
)
const lineOf = shaped(Struct({ type: optional(Text) }))
const messageOf = shaped(
  Struct({ id: Text, timestamp: Text, content: Content, toolCalls: optional(Schema.Array(Unknown)) }),
)

/** What Gemini CLI tells its model in the user's name. */
const ownWords = /^(?:<session_context>|<state_snapshot>|System: |Please continue\.$)/
const cutShort = /Response (?:truncated|stopped)|request has been halted/

/**
 * `$patch` and `$rewindTo` lines have no `type`, and are passed over. They take failed turns out of what the model is
 * sent, and those turns are still to be reported.
 */
const entriesOf = (line: unknown): Array<Entry> => {
  const { type = "" } = lineOf(line)
  if (!["user", "gemini", "error", "info", "warning"].includes(type)) return []
  const { id, timestamp, content, toolCalls = [] } = messageOf(line)
  const text = textIn(content)
  if (type === "gemini") {
    const next: Entry = toolCalls.length > 0 ? { kind: "work" } : { kind: "end", end: "done", isFinal: false }
    return [{ kind: "message", id, text }, next]
  }
  if (type === "user")
    return [
      text === "" || ownWords.test(text) ? { kind: "work" } : { kind: "prompt", text, time: Date.parse(timestamp) },
    ]
  if (type === "error" || cutShort.test(text)) return [{ kind: "end", end: "error", isFinal: false, error: text }]
  return text.startsWith("Request cancelled") ? [{ kind: "end", end: "interrupted", isFinal: true }] : []
}

/** Gemini CLI's records. */
export const gemini: Format = async ({ isAgent, env, home, cwd }) => {
  if (!isAgent) return undefined
  const root = resolve(cwd, env.GEMINI_CLI_HOME || home, ".gemini")
  const text = await ifThere(readFile(join(root, "projects.json"), "utf8"))
  const project = text && projectsOf(parseJson(text)).projects[cwd]
  if (!project) return undefined
  const chats = join(root, "tmp", project, "chats")
  return {
    isOwn: false,
    // Gemini CLI shows its input box first, and loses a prompt that is sent before it has written to the record again.
    isLoading: async (id, startedAt) => {
      const [path] = (await changedFiles(chats, Infinity, `-${id.slice(0, 8)}.jsonl`)).toSorted()
      return path !== undefined && (await stat(path)).mtimeMs < startedAt
    },
    read: async (search) => {
      const found: Array<Conversation> = []
      for (const path of await changedFiles(chats, search.changedSince, search.known?.slice(0, 8))) {
        const header = await firstLineOf(path)
        // A Gemini CLI that starts deletes the empty records of the others, which then go on without a header.
        const isNameless = dirname(path) === chats && isMessage(header)
        const id = isHeader(header) ? header.sessionId : isNameless ? basename(path, ".jsonl").slice(-8) : undefined
        if (id) found.push({ id, isNameless, entries: await entriesAtEnd(path, entriesOf, search) })
      }
      return found
    },
  }
}
