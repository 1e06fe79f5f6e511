// A session as its `session.json`, and back.
import * as Schema from "effect/Schema"
import { defaultWorkspace, describeExit, type Info, isOver } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import { parseRecord, type StoredConversation, Version2 } from "./record-schema.ts"

/** The conversation that a session's coding agent was last found to be in. */
type AgentConversation = typeof StoredConversation.Type

/** All that is known of a session, but for its output. */
export interface SessionRecord {
  readonly info: Info
  readonly launch: Launch
  /** Whether its supervisor lets a wait for readiness pass, while its state is `ready` or `completed`. */
  readonly ready: boolean
  /** The session ends with the client that made it. */
  readonly owned?: boolean | undefined
  /** The tag of the session's processes, if not its id: a copied home must not share the original's tags. */
  readonly tag?: string | undefined
  /** For an ended session without a log: how many bytes it has printed. */
  readonly printed?: number | undefined
  readonly conversation?: AgentConversation | undefined
  /** The session was stored without a workspace, and is in the default one until a registry has placed it. */
  readonly isUnplaced?: boolean | undefined
}

/** What the store keeps beside a session's record. `logLimit` is null without a log. */
export interface Filing {
  readonly createdAt: number
  readonly logLimit: number | null
  /** The identity of the home folder that the record was written in. Version 1 has none. */
  readonly home?: string | undefined
}

/**
 * What may be on disk of an environment, which often holds secrets. A stack's own variables come from its files, which
 * `up` reads again. Where it is not known which variables were the program's own, a restart needs them all.
 */
const storedEnv = ({ info, launch: { env, ownEnv, isEnvGone } }: SessionRecord) => {
  if (info.archived) return {}
  const isNeeded = !isOver(info) || info.resumable === true || ownEnv === undefined
  if (isNeeded && !isEnvGone) return { env, ownEnv }
  return info.stack === null ? { ownEnv } : {}
}

/** Evidence and results quote the output, so they are stored only where the output is, and only once the run has ended. */
const storedStatus = (info: Info, hasLog: boolean) => {
  if (info.status !== "exited") return { attention: null, result: undefined }
  if (!hasLog) return { attention: info.attention && { ...info.attention, evidence: `it ${describeExit(info)}` } }
  const { state, message = null } = info.activity ?? {}
  return { attention: info.attention, result: state === "done" || state === "error" ? { state, message } : undefined }
}

const encodeFields = Schema.encodeSync(Version2)

export const encodeRecord = (record: SessionRecord, filing: Filing): string => {
  const { info, launch, ready, owned, tag, printed, conversation } = record
  const { attention, result } = storedStatus(info, filing.logLimit !== null)
  const { source, port, replicaOf, workspaceFolder, ...plain } = info
  const storedInfo = {
    ...plain,
    ...(!record.isUnplaced && { workspaceFolder }),
    attention,
    ...(source && { source }),
    ...(port && { port }),
    ...(replicaOf && { replicaOf }),
  }
  const fields = encodeFields({
    ...filing,
    version: 2,
    info: storedInfo,
    ready,
    owned,
    tag,
    printed,
    // What was typed into a shell is stored only where its echo is.
    conversation: conversation?.typed && filing.logLimit === null ? undefined : conversation,
    result,
  })
  // The launch was checked when it came, and checking it again would be half the cost of every save.
  return JSON.stringify({ ...fields, ...storedEnv(record), inherit: launch.inherit })
}

/** Reads the text of a `session.json`. Throws if the text is damaged, or of a later version. */
export const decodeRecord = (id: string, text: string): Filing & { readonly record: SessionRecord } => {
  const stored = parseRecord(text)
  const { createdAt, logLimit, home, env, ownEnv, inherit, result, ready, owned, tag, printed, conversation } = stored
  const activity = result ? ({ ...result, kind: null, progress: null, source: "report" } as const) : null
  const info = { workspaceFolder: null, ...stored.info, id, viewers: 0, activity, workspace: defaultWorkspace }
  const isUnplaced = stored.info.workspaceFolder === undefined
  const { command, args, cwd } = info
  const launch = { command, args, cwd, env: env ?? {}, ownEnv, isEnvGone: env === undefined, inherit }
  return { createdAt, logLimit, home, record: { info, launch, ready, owned, tag, printed, conversation, isUnplaced } }
}
