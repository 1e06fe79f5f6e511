// `session.json`, as docs/daemon.md describes it. Its schema shares nothing with `Info`, which is free to grow.
import * as Schema from "effect/Schema"
import { describeExit, type Info, isOver } from "../domain/info.ts"
import type { Launch } from "../domain/program.ts"
import { withoutUndefined } from "../runtime/without-undefined.ts"

/** All that is known of a session, but for its output. */
export interface SessionRecord {
  readonly info: Info
  readonly launch: Launch
  /** Whether its supervisor lets a wait for readiness pass, while its state is `ready` or `completed`. */
  readonly ready: boolean
  /** It ends with the client that made it. */
  readonly owned?: boolean | undefined
  /** What marks its processes, if not its id: the session in a copied home must not share the original's mark. */
  readonly tag?: string | undefined
  /** For an ended session without a log: how many bytes it has printed. */
  readonly printed?: number | undefined
}

/** What the store knows of a session besides. `logLimit` is null without a log. */
export interface Filing {
  readonly createdAt: number
  readonly logLimit: number | null
  /** The identity of the home folder that the record was written in. Records before 0.3.0 have none. */
  readonly home?: string | undefined
}

const { Finite, Int, Literals, NullOr, String: Text } = Schema

const Version1 = Schema.Struct({
  version: Schema.Literal(1),
  createdAt: Finite,
  info: Schema.Struct({
    id: Text,
    name: Text,
    title: Text,
    command: Text,
    args: Schema.Array(Text),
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
        reason: Literals(["crashed", "crash-loop", "prompt", "bell", "finished"]),
        evidence: Text,
      }),
    ),
    stack: NullOr(Text),
    why: NullOr(Text),
    run: Int,
    startedAt: NullOr(Finite),
    endedAt: NullOr(Finite),
    endedBy: NullOr(Literals(["program", "stop", "restart", "daemon-crash"])),
    survivors: Schema.Array(Text),
    viewers: Int,
    autoSize: Schema.Boolean,
    logError: NullOr(Text),
  }),
  /** The whole environment, for as long as the session may run again without a caller. */
  env: Schema.optionalKey(Schema.Record(Text, Text)),
  logLimit: NullOr(Int),
  /** The variables that were set for the program, which a later caller's environment is overlaid with. */
  ownEnv: Schema.optional(Schema.Record(Text, Text)),
  home: Schema.optional(Text),
  tag: Schema.optional(Text),
  printed: Schema.optional(Int),
  resumable: Schema.optional(Schema.Boolean),
  archived: Schema.optional(Schema.Boolean),
  killed: Schema.optional(Schema.Array(Text)),
  spared: Schema.optional(Schema.Array(Text)),
  /** The result that an ended program reported. */
  result: Schema.optionalKey(Schema.Struct({ state: Literals(["done", "error"]), message: NullOr(Text) })),
  /** The evidence of the attention `problem`, for which `info` has no reason. */
  problem: Schema.optionalKey(Text),
  /** For a process of a stack: where that was read from, and its port. */
  source: Schema.optionalKey(
    Schema.Struct({ folder: Text, files: Schema.Array(Text), scripts: Schema.optionalKey(Schema.Array(Text)) }),
  ),
  port: Schema.optionalKey(Int),
  owned: Schema.optionalKey(Schema.Boolean),
  /** What its programs inherit beside `env`. */
  inherit: Schema.optionalKey(
    Schema.Struct({
      umask: Schema.optionalKey(Int),
      nice: Schema.optionalKey(Int),
      cpus: Schema.optionalKey(Text),
      limits: Schema.optionalKey(Schema.Record(Text, Schema.Tuple([NullOr(Int), NullOr(Int)]))),
    }),
  ),
})

const codec = Schema.fromJsonString(Version1)
const encodeFields = Schema.encodeSync(Version1)

/** Version 1 has no field for a process that completed without passing its probe, only these words in `why`. */
const neverReady = "before it was ready"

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

export const encodeRecord = (record: SessionRecord, filing: Filing): string => {
  const { info, launch, ready, owned, tag, printed } = record
  // Evidence quotes the output, so it is stored only where the output is.
  const mayQuote = filing.logLimit !== null && info.status === "exited"
  const unquoted = info.attention &&
    info.status === "exited" && { ...info.attention, evidence: `it ${describeExit(info)}` }
  const { reason, evidence = "" } = (mayQuote ? info.attention : unquoted) || {}
  const attention = reason && reason !== "problem" ? { reason, evidence } : null
  const problem = reason === "problem" ? { problem: evidence } : {}
  const { state, message = null } = (mayQuote && info.activity) || {}
  const result = state === "done" || state === "error" ? { result: { state, message } } : {}
  const unmarked = !ready && info.state === "completed" && !info.why?.includes(neverReady)
  const why = unmarked ? `${info.why ?? "it ended"} ${neverReady}` : info.why
  const stored = { ...info, viewers: 0, attention, why }
  const more = {
    ...result,
    ...problem,
    ...(info.source && { source: info.source }),
    ...(info.port && { port: info.port }),
    ...(owned && { owned }),
  }
  const { resumable, archived, killed, spared } = info
  const fields = { ...filing, info: stored, env: {}, tag, printed, resumable, archived, killed, spared, ...more }
  // The launch was checked when it came, and checking it again would be half the cost of every save.
  const { env, ownEnv } = storedEnv(record)
  return JSON.stringify({ ...encodeFields({ version: 1, ...fields }), env, ownEnv, inherit: launch.inherit })
}

/** It throws if the text is damaged, or of a later version. */
export const decodeRecord = (id: string, text: string): Filing & { readonly record: SessionRecord } => {
  const { info: stored, createdAt, logLimit, home, ...fields } = Schema.decodeSync(codec)(text)
  const { env, ownEnv, inherit, result, problem, source, port, owned, tag, printed } = fields
  const { resumable, archived, killed, spared } = fields
  const attention = problem === undefined ? stored.attention : ({ reason: "problem", evidence: problem } as const)
  const activity = result ? ({ ...result, kind: null, progress: null, source: "report" } as const) : null
  const optional = withoutUndefined({ source, port, resumable, archived, killed, spared })
  const info = { ...stored, id, attention, activity, ...optional }
  const { command, args, cwd } = info
  const launch = { command, args, cwd, env: env ?? {}, ownEnv, isEnvGone: env === undefined, inherit }
  return {
    createdAt,
    logLimit,
    home,
    record: { info, launch, ready: !info.why?.includes(neverReady), owned, tag, printed },
  }
}
