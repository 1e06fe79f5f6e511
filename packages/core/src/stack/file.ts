import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { existsSync, realpathSync, statSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { Name } from "../domain/basics.ts"
import { startWaves } from "../supervisor/order.ts"
import type { ProcessSpec, StackSpec } from "../supervisor/spec.ts"
import { type Flaw, flawsOf } from "../supervisor/validate.ts"
import { printable } from "../text/printable.ts"
import { sizeFlaws } from "./limits.ts"
import { readMprocs } from "./mprocs.ts"
import { overridesBeside } from "./process-compose-merge.ts"
import { readProcessCompose } from "./process-compose.ts"
import { readProcfile } from "./procfile.ts"
import { readPtyard } from "./ptyard.ts"
import { openSource, type Reading, refuse, type Source, type StackFileError, warn } from "./source.ts"
import { isMapping, parseYaml } from "./yaml.ts"

/** The files that are looked for, in this order. */
const names: ReadonlyArray<string> = [
  "ptyard.yaml",
  "ptyard.yml",
  "process-compose.yaml",
  "process-compose.yml",
  "mprocs.yaml",
  "mprocs.yml",
  "Procfile",
  "Procfile.dev",
]

/** The path of a folder's stack file, if it has one. */
export const find = (folder: string): Effect.Effect<string | undefined> =>
  Effect.sync(() => names.map((name) => resolve(folder, name)).find((path) => existsSync(path)))

const composeKeys = ["depends_on", "availability", "working_dir", "environment", "readiness_probe", "ready_log_line"]

/** A file's name gives its format; where it does not, the keys do. */
const read = Effect.fnUntraced(function* (source: Source): Effect.fn.Return<Reading, StackFileError> {
  const name = basename(source.path).toLowerCase()
  if (name.includes("procfile") && !/\.(ya?ml|json)$/.test(name)) return yield* readProcfile(source)
  const yaml = yield* parseYaml(source, { unquotedReferences: !/ptyard|mprocs/.test(name) })
  if (name.includes("ptyard")) return yield* readPtyard(source, yaml)
  const top = isMapping(yaml.value) ? yaml.value : {}
  if (name.includes("mprocs") || "procs" in top) return yield* readMprocs(source, yaml)
  const entries = Object.values(isMapping(top.processes) ? top.processes : {}).filter(isMapping)
  const compose =
    "version" in top || "extends" in top || entries.some((entry) => composeKeys.some((key) => key in entry))
  return yield* (compose || name.includes("compose") ? readProcessCompose : readPtyard)(source, yaml)
})

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory()

/** What only a file can get wrong, or only the disk can tell. */
function* fileFlaws({ name, cwd = "." }: ProcessSpec, startsLater = false): Generator<Flaw> {
  if (!Schema.is(Name)(name))
    yield { path: [name], message: "a name needs 1 to 128 characters, none of them a control character" }
  if (!startsLater && !isFolder(cwd)) yield { path: [name, "cwd"], message: `the folder ${cwd} does not exist` }
}

const fileAt = Effect.fnUntraced(function* (path: string) {
  const found = isFolder(path) ? yield* find(path) : resolve(path)
  if (found !== undefined) return found
  return yield* refuse(resolve(path), [{ message: `this folder has no stack file; looked for ${names.join(", ")}` }])
})

/** A stack file's content. */
export interface Loaded {
  readonly stack: StackSpec
  /** The processes' names in waves: each depends only on those of earlier waves. */
  readonly order: ReadonlyArray<ReadonlyArray<string>>
  /** Each is one line, as `file:line: remark`. */
  readonly warnings: ReadonlyArray<string>
}

/** How a stack file is read. */
export interface LoadOptions {
  /** What its variables are filled in from. Default: this process's environment. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined
  /** More files to lay over it, in order. Only process-compose has rules for that. */
  readonly overrides?: ReadonlyArray<string> | undefined
}

/** Reads and checks a stack file of any supported format, or the one that a folder has. */
export const load: (path: string, options?: LoadOptions) => Effect.Effect<Loaded, StackFileError> = Effect.fnUntraced(
  function* (path, options) {
    const opened = yield* openSource(yield* fileAt(path), options?.env ?? process.env)
    const beside = isFolder(path) ? overridesBeside(opened.path) : []
    const overrides = [...beside, ...(options?.overrides ?? []).map((each) => resolve(each))]
    // A stack is known by its folder, whichever link leads there.
    const source = { ...opened, overrides, folder: realpathSync(opened.folder) }
    const { name, processes, locate, startsLater } = yield* read(source)
    const remarkOf = ({ path: at, message }: Flaw) => {
      if (at.length === 0) return { message }
      const { label, ...place } = locate(at)
      return { ...place, message: `${label}: ${message}` }
    }
    const flaws = [
      ...flawsOf(processes),
      ...sizeFlaws(processes),
      ...processes.flatMap((spec) => [...fileFlaws(spec, startsLater?.(spec))]),
    ]
    if (flaws.length > 0) return yield* refuse(source.path, flaws.map(remarkOf))
    for (const { name: process, cwd = ".", watch = [] } of processes) {
      for (const missing of watch.filter((each) => !/[*?[{!]/.test(each) && !existsSync(resolve(cwd, each)))) {
        warn(source, remarkOf({ path: [process, "watch"], message: `${join(cwd, missing)} does not exist` }))
      }
    }
    const stack = {
      name: name ?? (printable(basename(source.folder)).slice(0, 128) || "stack"),
      folder: source.folder,
      processes,
    }
    const order = startWaves(processes).map((wave) => wave.map((spec) => spec.name))
    return { stack, order, warnings: [...new Set(source.warnings)] }
  },
)
