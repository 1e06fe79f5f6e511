// Codex writes each conversation to `sessions/Y/M/D/rollout-TIME-ID.jsonl`, through a server that all its windows share.
import * as Schema from "effect/Schema"
import { optional, Struct, String as Text, Unknown } from "effect/Schema"
import { join, resolve } from "node:path"
import { Content, type Conversation, type Entry, type Format, shaped, textIn } from "./format.ts"
import { changedFiles, entriesAtEnd, firstLineOf } from "./json-lines.ts"

/** Whether a line is the header of a main conversation. A subagent's header has an object for its `source`. */
const isHeader = Schema.is(Struct({ payload: Struct({ id: Text, cwd: Text, source: optional(Text) }) }))
const lineOf = shaped(Struct({ timestamp: Text, type: Text, payload: Unknown }))
const kindOf = shaped(Struct({ type: Text, role: optional(Unknown), item: optional(Struct({ type: optional(Text) })) }))
const contentOf = shaped(Struct({ content: Content }))
const messageOf = shaped(Struct({ message: Text }))
const endOf = shaped(Struct({ error: optional(Schema.NullOr(Struct({ message: Text }))) }))

const entriesOf = (line: unknown): Array<Entry> => {
  const { timestamp, type: outer, payload } = lineOf(line)
  if (outer !== "event_msg" && outer !== "response_item") return []
  const { type, role, item } = kindOf(payload)
  const prompt = (text: string): Array<Entry> => [{ kind: "prompt", text, time: Date.parse(timestamp) }]
  switch (type) {
    case "message":
      return role === "assistant" ? [{ kind: "message", text: textIn(contentOf(payload).content) }] : []
    // Codex also gives its model context as messages from the user, so only these two events tell a prompt.
    case "item_completed":
      return item?.type === "UserMessage" ? prompt(textIn(contentOf(item).content)) : []
    case "user_message":
      return prompt(messageOf(payload).message)
    case "turn_aborted":
      return [{ kind: "end", end: "interrupted", isFinal: true }]
    case "task_complete": {
      const error = endOf(payload).error?.message
      return [{ kind: "end", isFinal: true, ...(error === undefined ? { end: "done" } : { end: "error", error }) }]
    }
    default:
      return []
  }
}

/** Codex's records. */
export const codex: Format = async ({ isAgent, env, home, cwd, folders }) => {
  if (!isAgent) return undefined
  const root = resolve(cwd, env.CODEX_HOME || join(home, ".codex"), "sessions")
  return {
    isOwn: false,
    read: async (search) => {
      const found: Array<Conversation> = []
      for (const path of await changedFiles(root, search.changedSince, search.known)) {
        const header = await firstLineOf(path)
        if (!isHeader(header)) continue
        const { id, cwd: folder } = header.payload
        if (id === search.known || folders.includes(folder))
          found.push({ id, entries: await entriesAtEnd(path, entriesOf, search) })
      }
      return found
    },
  }
}
