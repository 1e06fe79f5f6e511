// What the agents' records have in common: each is read into entries, and entries make a turn.
import * as Schema from "effect/Schema"
import type { TurnEnd } from "../../domain/agent-turn.ts"

/** One thing that a record says. */
export type Entry =
  | { readonly kind: "prompt"; readonly text: string; readonly time: number }
  /** A later message with the same `id` replaces this message. */
  | { readonly kind: "message"; readonly text: string; readonly id?: string }
  /** The agent goes on, as with a tool call. */
  | { readonly kind: "work" }
  /** Unless the end `isFinal`, the agent may yet go on. */
  | { readonly kind: "end"; readonly end: TurnEnd; readonly isFinal: boolean; readonly error?: string }

export type Prompt = Extract<Entry, { kind: "prompt" }>

/** A process in the foreground of a session. */
export interface AgentProcess {
  readonly pid: number
  /** Whether its command line is that of the agent that is looked for. */
  readonly isAgent: boolean
  readonly argv: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string | undefined>>
  readonly home: string
  readonly cwd: string
  /** The folders that the process may be working in: its own, and any that an argument names. */
  readonly folders: ReadonlyArray<string>
}

/** How much to read. */
export interface Search {
  /** Conversations that have not changed since this time are left out, but for the `known` conversation. */
  readonly changedSince: number
  readonly known: string | undefined
  /** A conversation is read back from its end to the first prompt for which this holds. */
  readonly isFarEnough: (prompt: Prompt) => boolean
  /** No turn before this time is wanted. */
  readonly since: number | undefined
}

/** The end of one conversation's record. */
export interface Conversation {
  readonly id: string
  /** The record has lost the agent's own id, and `id` only tells it from other records. */
  readonly isNameless?: boolean
  readonly entries: ReadonlyArray<Entry>
}

/** The records that an agent's process may be writing. */
export interface Records {
  /** The agent itself says which conversation is the process's, so `read` gives that conversation alone. */
  readonly isOwn: boolean
  readonly read: (search: Search) => Promise<ReadonlyArray<Conversation>>
  /** Whether a process that was started at this time to reopen the conversation `id` has yet to load it. */
  readonly isLoading?: (id: string, startedAt: number) => Promise<boolean>
}

/** Finds one agent's records. Undefined if the process is not that agent. */
export type Format = (process: AgentProcess) => Promise<Records | undefined>

/** A decoder that throws a short error, which quotes nothing of the record. */
export const shaped = <A>(schema: Schema.Codec<A, unknown>) => {
  const is = Schema.is(schema)
  return (value: unknown): A => {
    if (!is(value)) throw new Error("it has an unknown shape")
    return value
  }
}

/** A message's content, which is text or a list of parts. */
export const Content = Schema.Union([
  Schema.String,
  Schema.Array(Schema.Struct({ text: Schema.optional(Schema.String), thought: Schema.optional(Schema.Unknown) })),
])

/** The text of a message, without its thoughts. */
export const textIn = (content: typeof Content.Type): string =>
  typeof content === "string" ? content : content.map(({ text, thought }) => (thought ? "" : (text ?? ""))).join("")

/** A prompt and what followed it. */
export interface RecordedTurn {
  readonly conversation: string
  readonly prompt: string
  readonly messages: ReadonlyArray<string>
  readonly end: Extract<Entry, { kind: "end" }> | undefined
}

/** The turn that begins at the first prompt for which `isWanted` holds. */
export const turnIn = (
  { id, entries }: Conversation,
  isWanted: (prompt: Prompt) => boolean,
): RecordedTurn | undefined => {
  const prompt = entries.find((entry): entry is Prompt => entry.kind === "prompt" && isWanted(entry))
  if (!prompt) return undefined
  const messages = new Map<unknown, string>()
  let end: RecordedTurn["end"]
  for (const entry of entries.slice(entries.indexOf(prompt) + 1)) {
    if (entry.kind === "prompt") end = { ...(end ?? { kind: "end", end: "overtaken" }), isFinal: true }
    else if (entry.kind === "message") messages.set(entry.id ?? entry, entry.text)
    // The mark that a turn is over does not undo the error that ended it.
    if (entry.kind === "end") end = end && end.end !== "done" ? { ...end, isFinal: entry.isFinal } : entry
    else if (entry.kind !== "prompt") end = undefined
    if (end?.isFinal) break
  }
  return { conversation: id, prompt: prompt.text, messages: [...messages.values()].filter((text) => text.trim()), end }
}
