// The versions of `session.json`, as docs/internals/formats.md describes them. They share nothing with `Info`, which is free to grow.
import * as Schema from "effect/Schema"
import { Array as List, Boolean as Flag, Finite, Int, Literals, NullOr, optional, String as Text } from "effect/Schema"
import * as Struct from "effect/Struct"

const Env = Schema.Record(Text, Text)

/** The lasting fields of `Info`, which domain/info.ts explains. */
const StoredInfo = Schema.Struct({
  id: Text,
  name: Text,
  title: Text,
  command: Text,
  args: List(Text),
  cwd: Text,
  status: Literals(["pending", "running", "exited"]),
  pid: NullOr(Int),
  exitCode: NullOr(Int),
  signal: NullOr(Text),
  cols: Int,
  rows: Int,
  state: NullOr(Literals(["waiting", "starting", "ready", "backoff", "completed", "stopped", "failed", "blocked"])),
  restarts: Int,
  attention: NullOr(
    Schema.Struct({
      reason: Literals(["crashed", "crash-loop", "prompt", "bell", "finished", "problem"]),
      evidence: Text,
    }),
  ),
  stack: NullOr(Text),
  why: NullOr(Text),
  run: Int,
  startedAt: NullOr(Finite),
  endedAt: NullOr(Finite),
  endedBy: NullOr(Literals(["program", "stop", "restart", "daemon-crash"])),
  survivors: List(Text),
  autoSize: Flag,
  logError: NullOr(Text),
  resumable: Schema.optionalKey(Flag),
  archived: Schema.optionalKey(Flag),
  killed: Schema.optionalKey(List(Text)),
  spared: Schema.optionalKey(List(Text)),
  /** For a process of a stack: where the stack was read from, and the process's port. */
  source: Schema.optionalKey(
    Schema.Struct({ folder: Text, files: List(Text), scripts: Schema.optionalKey(List(Text)) }),
  ),
  port: Schema.optionalKey(Int),
  replicaOf: Schema.optionalKey(Text),
  /** Version 1 has no workspaces. The name of a workspace is in `workspaces/`. */
  workspaceFolder: Schema.optionalKey(NullOr(Text)),
  repository: Schema.optionalKey(Text),
})

const Inheritance = Schema.Struct({
  umask: Schema.optionalKey(Int),
  nice: Schema.optionalKey(Int),
  cpus: Schema.optionalKey(Text),
  limits: Schema.optionalKey(Schema.Record(Text, Schema.Tuple([NullOr(Int), NullOr(Int)]))),
})

/** An id goes into a command line, so it must be a plain word. */
const ConversationId = Text.check(Schema.isPattern(/^\w[\w-]*$/))
export const isConversationId = Schema.is(ConversationId)

export const StoredConversation = Schema.Struct({
  agent: Text,
  /** The agent's own id for the conversation. Null if a turn was seen on the screen, but not found in a record. */
  id: NullOr(ConversationId),
  /** For an agent in a shell: the command that started it, that command's folder, and its offset in the output. */
  typed: optional(Schema.Struct({ line: Text, cwd: Text, from: Int })),
})

export const Version2 = Schema.Struct({
  version: Schema.Literal(2),
  createdAt: Finite,
  info: StoredInfo,
  logLimit: NullOr(Int),
  /** Whether a supervised process has really become ready. One can complete without having passed its probe. */
  ready: Flag,
  /** The whole environment, for as long as the session may run again without a caller. */
  env: optional(Env),
  /** The variables that were set for the program. They override the environment of whoever restarts it later. */
  ownEnv: optional(Env),
  /** What its programs inherit beside `env`. */
  inherit: optional(Inheritance),
  /** The device and inode of the home that this was written in, by which a copied home is recognised. */
  home: optional(Text),
  /** What identifies the session's processes, if not its id. */
  tag: optional(Text),
  /** How many bytes an ended session without a log has printed. */
  printed: optional(Int),
  /** Whether the session ends with the client that made it. */
  owned: optional(Flag),
  /** The conversation of its coding agent, for `resume`. */
  conversation: optional(StoredConversation),
  /** The result that an ended program reported. */
  result: optional(Schema.Struct({ state: Literals(["done", "error"]), message: NullOr(Text) })),
})
export type Version2 = typeof Version2.Type

/** What 0.1.0 and 0.2.0 wrote. */
const Version1 = Schema.Struct({
  ...Struct.pick(Version2.fields, ["createdAt", "info", "logLimit", "inherit", "owned", "result"]),
  ...Struct.pick(StoredInfo.fields, ["source", "port"]),
  version: Schema.Literal(1),
  env: Env,
  /** The evidence of the attention `problem`. */
  problem: Schema.optionalKey(Text),
})

/** Version 1 said only by these words in `why` that a process had completed without passing its probe. */
const neverReady = "before it was ready"

/** A record of 0.1.0 has no `inherit`. Its programs then get the daemon's own limits and private umask. */
const fromVersion1 = ({ info, problem, source, port, inherit = {}, ...rest }: typeof Version1.Type): Version2 => ({
  ...rest,
  version: 2,
  inherit,
  ready: !info.why?.includes(neverReady),
  info: {
    ...info,
    ...(problem !== undefined && { attention: { reason: "problem", evidence: problem } }),
    ...(source && { source }),
    ...(port !== undefined && { port }),
  },
})

const decodeAnyVersion = Schema.decodeSync(Schema.fromJsonString(Schema.Union([Version2, Version1])))

/** A record of any version, as version 2. Throws if the text is damaged, or of a later version. */
export const parseRecord = (text: string): Version2 => {
  const stored = decodeAnyVersion(text)
  return stored.version === 1 ? fromVersion1(stored) : stored
}
