// mprocs.yaml
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optionalKey as key } from "effect/Schema"
import { delimiter, resolve } from "node:path"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { decodeYaml, type Dialect, Flag, locator, Text, Texts } from "./decode.ts"
import { inShell, programOf, type ParsedStack, refuse, type Diagnostic, type Source } from "./source.ts"
import { isMapping, rewrite, type Yaml } from "./yaml.ts"

const Argv = Schema.NonEmptyArray(Text)

const Stop = Schema.Union([
  Schema.Literals(["SIGINT", "SIGTERM", "SIGKILL", "hard-kill"]),
  Schema.Struct({ "send-keys": key(Schema.Array(Text)), cmd: key(Text) }),
])

const Proc = Schema.Struct({
  shell: key(Text),
  cmd: key(Argv),
  cwd: key(Text),
  env: key(Schema.Record(Schema.String, Schema.NullOr(Text))),
  add_path: key(Texts),
  autostart: key(Flag),
  autorestart: key(Flag),
  stop: key(Stop),
  deps: key(Schema.Array(Text)),
}).check(
  Schema.makeFilter(({ shell, cmd }) => (shell === undefined) !== (cmd === undefined) || "needs either shell or cmd"),
)

const File = Schema.Struct({ procs: Schema.Record(Schema.String, Schema.Union([Schema.Null, Text, Argv, Proc])) })

const dialect: Dialect = { processes: "procs", otherKeys: "warning", keys: { dependsOn: "deps", command: "cmd" } }

/** mprocs restarts at once and without limit, but only after a failure that came over a second after the start. */
const autorestart = { policy: "on-failure", max: Infinity, minUptime: 1000, backoff: 0, maxBackoff: 0 } as const

const stopOf = (stop: typeof Stop.Type): ProcessSpec["stop"] => {
  if (typeof stop === "string") return { signal: stop === "hard-kill" ? "SIGKILL" : stop }
  const keys = stop["send-keys"]?.map((name) => name.replace(/^<(.+)>$/, "$1"))
  return { keys, command: stop.cmd === undefined ? undefined : inShell(stop.cmd) }
}

const specOf = (name: string, proc: typeof Proc.Type, source: Source): ProcessSpec => {
  const variables = Object.entries(proc.env ?? {})
  const path = proc.add_path && {
    PATH: [proc.env?.PATH ?? source.env.PATH ?? [], proc.add_path].flat().join(delimiter),
  }
  return {
    name,
    ...programOf(proc.cmd ?? inShell(proc.shell ?? "")),
    cwd: resolve(source.folder, proc.cwd?.replace(/^<CONFIG_DIR>/, ".") ?? "."),
    env: {
      ...Object.fromEntries(variables.flatMap(([variable, value]) => (value === null ? [] : [[variable, value]]))),
      ...path,
    },
    unsetEnv: variables.flatMap(([variable, value]) => (value === null ? variable : [])),
    dependsOn: Object.fromEntries((proc.deps ?? []).map((on) => [on, "started"])),
    autostart: proc.autostart,
    restart: proc.autorestart ? autorestart : undefined,
    stop: proc.stop && stopOf(proc.stop),
  }
}

/** Reads an mprocs.yaml. */
export const readMprocs = Effect.fnUntraced(function* (source: Source, yaml: Yaml) {
  const os = process.platform === "darwin" ? "macos" : process.platform
  const problems: Array<Diagnostic> = []
  const select = (part: unknown, path: ReadonlyArray<PropertyKey>): unknown => {
    if (!isMapping(part) || !("$select" in part)) return part
    if (part.$select === "os" && (os in part || "$else" in part)) return select(part[os in part ? os : "$else"], path)
    problems.push({ line: yaml.lineOf(path), message: `$select needs to be os, with a value for ${os} or $else` })
    return null
  }
  const value = rewrite(yaml.value, select)
  if (problems.length > 0) return yield* refuse(source.path, problems)
  const { procs } = yield* decodeYaml(source, { ...yaml, value }, File, dialect)
  const processes = Object.entries(procs).flatMap(([name, proc]) => {
    if (proc === null) return []
    return specOf(name, typeof proc === "string" ? { shell: proc } : "length" in proc ? { cmd: proc } : proc, source)
  })
  return { processes, locate: locator(yaml, dialect) } satisfies ParsedStack
})
