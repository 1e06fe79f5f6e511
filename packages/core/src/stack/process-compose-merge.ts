// Several process-compose files as one: `extends`, the override file, and those named after the first.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { existsSync } from "node:fs"
import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import { maxProcesses, tooManyProcesses } from "../supervisor/spec.ts"
import { didYouMean } from "../text/nearest.ts"
import { decodeYaml } from "./decode.ts"
import type { Budget } from "./limits.ts"
import { expanded } from "./process-compose-expand.ts"
import { File, Process } from "./process-compose-file.ts"
import { readText, refuse, type Diagnostic, type Source, warn } from "./source.ts"
import { isMapping, parseYaml, type Yaml } from "./yaml.ts"

type Path = ReadonlyArray<string>

/** One of the files that are merged. */
interface Layer {
  readonly path: string
  /** Its content with the variables filled in. */
  readonly yaml: Yaml
  readonly file: File
}

/** What the files say together. */
export interface Project {
  readonly file: File
  /** The processes by name, each merged with the process that it extends. */
  readonly processes: ReadonlyMap<string, Process>
  /** The file and line that decide what is at a path from the top. */
  readonly locationOf: (path: Path) => { readonly file: string | undefined; readonly line: number | undefined }
}

/** The override file that goes with a stack file which was found, not named. */
export const overridesBeside = (path: string): ReadonlyArray<string> => {
  if (!/^process-compose\.ya?ml$/.test(basename(path))) return []
  const paths = ["yml", "yaml"].map((ending) => join(dirname(path), `process-compose.override.${ending}`))
  return paths.filter((each) => existsSync(each)).slice(0, 1)
}

/**
 * In the mappings under these keys, a later entry replaces an earlier entry of its name, instead of being merged with
 * it.
 */
const shallowKeys = new Set(["environment", "env_cmds", "vars", "depends_on", "headers"])

/** Go cannot tell these values from a key that was left out. `is_disabled` is text there, for that very reason. */
const isDefault = (value: unknown, key: string) =>
  (!value && key !== "is_disabled") || (key === "restart" && value === "no")

/** Lays one value over another. `kept` is told where a default did not undo an earlier value. */
const merged = (base: unknown, over: unknown, path: Path, kept: (path: Path) => void): unknown => {
  const key = path.length === 2 && path[0] === "processes" ? "" : (path.at(-1) ?? "")
  if (Array.isArray(base) && Array.isArray(over)) return key === "paths" && over.length > 0 ? over : [...base, ...over]
  if (isMapping(base) && isMapping(over)) {
    if (shallowKeys.has(key)) return { ...base, ...over }
    const entries = Object.entries(over).map(([name, value]) => [
      name,
      Object.hasOwn(base, name) ? merged(base[name], value, [...path, name], kept) : value,
    ])
    return { ...base, ...Object.fromEntries(entries) }
  }
  if (!isDefault(over, key)) return over
  if (!isDefault(base, key)) kept(path)
  return base
}

// Each key of the result has the value of one of the two, or lists or mappings of both joined, so the type holds.
const merge = <T extends File | Process>(base: T, over: T, path: Path, kept: (path: Path) => void) =>
  merged(base, over, path, kept) as T

const keptMessage = (path: Path): string => {
  const hint = path.at(-1) === "disabled" ? '; write is_disabled: "false"' : ""
  return `${path.join(".")}: as in process-compose, false, 0 and no do not undo an earlier value${hint}`
}

/** The processes of a file that another extends run in that file's folder. */
const rooted = (layer: Layer): Layer => {
  const processes = Object.entries(layer.file.processes ?? {}).map(([name, entry]) => {
    const { working_dir: folder = "." } = entry
    return [name, { ...entry, working_dir: isAbsolute(folder) ? folder : join(dirname(layer.path), folder) }] as const
  })
  return { ...layer, file: { ...layer.file, processes: Object.fromEntries(processes) } }
}

/** Reads the files, in the order in which they are merged. */
const readLayers = Effect.fnUntraced(function* (source: Source, first: Yaml, env: Source["env"], budget: Budget) {
  const read = Effect.fnUntraced(function* (path: string) {
    const own = path === source.path ? source : { ...source, path, text: yield* readText(path) }
    // An override file is often left empty.
    if (own.text.trim() === "") return { path, yaml: { value: {}, lineOf: () => undefined }, file: {} }
    const written = own === source ? first : yield* parseYaml(own, { unquotedReferences: true })
    const { value, problems, warnings } = expanded(written, env, budget)
    if (problems.length > 0) return yield* refuse(path, problems)
    for (const diagnostic of warnings) warn(own, diagnostic)
    const yaml = { ...written, value }
    return { path, yaml, file: yield* decodeYaml(own, yaml, File, { processes: "processes", otherKeys: "warning" }) }
  })

  const named = [source.path, ...source.overrides]
  const seen = new Set(named)
  const layers: Array<Layer> = []
  for (const [index, path] of named.entries()) {
    let layer: Layer = yield* read(path)
    layers.push(layer)
    while (layer.file.extends !== undefined) {
      const base = resolve(dirname(layer.path), layer.file.extends)
      if (seen.has(base) || !existsSync(base)) {
        const cause = seen.has(base) ? "is already one of this stack's files" : "does not exist"
        return yield* refuse(layer.path, [
          { line: layer.yaml.lineOf(["extends"]), message: `extends: ${base} ${cause}` },
        ])
      }
      seen.add(base)
      layer = rooted(yield* read(base))
      // This is where process-compose puts a base file, even if earlier files have brought their own bases.
      layers.splice(index, 0, layer)
    }
  }
  return layers
})

/** How many keys of `path` lead somewhere in a file. */
const depthIn = (part: unknown, [key, ...rest]: Path): number =>
  key !== undefined && Predicate.hasProperty(part, key) ? 1 + depthIn(part[key], rest) : 0

/** A process's name, then those of the processes that it extends. In a cycle, the last is there twice. */
const lineageOf = (processes: ReadonlyMap<string, Process>, name: string): ReadonlyArray<string> => {
  const names = new Set<string>()
  for (let next: string | undefined = name; next !== undefined; next = processes.get(next)?.extends) {
    if (names.has(next)) return [...names, next]
    names.add(next)
  }
  return [...names]
}

/** The keys that `is_strict` refuses: those at the top or in a process that process-compose does not have. */
function* unknownKeys({ path: file, yaml }: Layer): Generator<Diagnostic> {
  const top = isMapping(yaml.value) ? yaml.value : {}
  const entries = Object.entries(isMapping(top.processes) ? top.processes : {})
  const parts = [{ path: [], part: top }, ...entries.map(([name, part]) => ({ path: ["processes", name], part }))]
  for (const { path, part } of parts) {
    const known = Object.keys((path.length === 0 ? File : Process).fields)
    const key = Object.keys(isMapping(part) ? part : {}).find((each) => !known.includes(each) && !each.startsWith("x-"))
    if (key === undefined) continue
    const message = `is_strict is set, and the key "${key}" is unknown${didYouMean(key, known)}`
    yield {
      file,
      line: yaml.lineOf([...path, key]),
      message: path.length > 0 ? `${path.join(".")}: ${message}` : message,
    }
  }
}

/** Reads a process-compose file with all that it extends and that is laid over it. `env` fills in its variables. */
export const readProject = Effect.fnUntraced(function* (
  source: Source,
  yaml: Yaml,
  env: Source["env"],
  budget: Budget,
) {
  const layers = yield* readLayers(source, yaml, env, budget)
  const file = layers.reduce<File>(
    (base, layer) =>
      merge(base, layer.file, [], (path) =>
        warn(source, { line: layer.yaml.lineOf(path), message: keptMessage(path) }, layer.path),
      ),
    {},
  )
  const written = new Map(Object.entries(file.processes ?? {}))
  if (written.size > maxProcesses) return yield* refuse(source.path, [{ message: tooManyProcesses(written.size) }])

  const locationOf: Project["locationOf"] = (path) => {
    const [top, name, ...rest] = path
    const paths = top === "processes" && name ? lineageOf(written, name).map((each) => [top, each, ...rest]) : [path]
    // Of the files that say most of the path, the last; and a process's own keys before those that it inherits.
    const [best] = paths
      .flatMap((at) => layers.toReversed().map((layer) => ({ at, layer, depth: depthIn(layer.yaml.value, at) })))
      .toSorted((a, b) => b.depth - a.depth)
    return { file: best?.layer.path, line: best?.layer.yaml.lineOf(best.at) }
  }

  const problems = file.is_strict ? layers.flatMap((layer) => [...unknownKeys(layer)]) : []
  for (const [name, { extends: base }] of written) {
    const lineage = lineageOf(written, name)
    const path = ["processes", name, "extends"]
    const fault = (message: string) => problems.push({ ...locationOf(path), message: `${path.join(".")}: ${message}` })
    if (base === undefined) continue
    if (!written.has(base)) fault(`there is no process "${base}"${didYouMean(base, [...written.keys()])}`)
    else if (lineage.at(-1) === name) fault(`the processes extend each other in a cycle: ${lineage.join(" -> ")}`)
  }
  if (problems.length > 0) return yield* refuse(source.path, problems)

  const resolved = new Map<string, Process>()
  const inherited = (name: string): Process => {
    const own = written.get(name) ?? {}
    if (own.extends === undefined) return own
    const kept = (path: Path) => warn(source, { ...locationOf(path), message: keptMessage(path) })
    const entry = resolved.get(name) ?? merge(inherited(own.extends), own, ["processes", name], kept)
    resolved.set(name, entry)
    return entry
  }
  const processes = new Map([...written.keys()].map((name) => [name, inherited(name)]))
  return { file, processes, locationOf } satisfies Project
})
