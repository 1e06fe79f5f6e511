import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { existsSync, realpathSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { Name } from "../domain/basics.ts"
import { InvalidRequest } from "../domain/errors.ts"
import type { StackSource } from "../domain/info.ts"
import { asNamed } from "../process/caller.ts"
import { fileNames, isFolder, realPathOrSelf } from "../process/folders.ts"
import type { StackReader } from "../supervisor/api.ts"
import { startWaves } from "../supervisor/order.ts"
import type { ProcessSpec, StackSpec } from "../supervisor/spec.ts"
import { isSameFile } from "../supervisor/stack-names.ts"
import { type Flaw, flawsOf } from "../supervisor/validate.ts"
import { printable } from "../text/printable.ts"
import { hasPackage, isInWorktree, isOwnFile, stackFilesIn } from "./find.ts"
import { sizeFlaws } from "./limits.ts"
import { readMprocs } from "./mprocs.ts"
import { hasDevScript, readPackageJson } from "./package-json.ts"
import { readProcessCompose } from "./process-compose.ts"
import { overridesBeside } from "./process-compose-merge.ts"
import { configuredFiles } from "./process-compose-settings.ts"
import { readProcfile } from "./procfile.ts"
import { readPtyard } from "./ptyard.ts"
import { openSource, type ParsedStack, refuse, type Source, type StackFileError, warn } from "./source.ts"
import { isMapping, parseYaml } from "./yaml.ts"

export { enclosing, enclosingAt } from "./find.ts"
export { init, type Written } from "./init.ts"

/** The path of a folder's stack file, if it has one. A package.json is none. */
export const find = (folder: string): Effect.Effect<string | undefined> =>
  Effect.match(stackFilesIn(folder, process.env), { onSuccess: ([file]) => file, onFailure: ({ file }) => file })

/** Whether two sources are versions of one stack: the same file, or files that are found by default in one folder. */
export const isSameStack = (a: StackSource, b: StackSource): boolean =>
  realPathOrSelf(a.folder) === realPathOrSelf(b.folder) && isSameFile(a, b)

const composeKeys = ["depends_on", "availability", "working_dir", "environment", "readiness_probe", "ready_log_line"]

/** A file's name gives its format; where it does not, the keys do. */
const read = Effect.fnUntraced(function* (
  source: Source,
  scripts: ReadonlyArray<string>,
  isConfigured: boolean,
): Effect.fn.Return<ParsedStack, StackFileError> {
  const name = isConfigured ? "process-compose.yaml" : basename(source.path).toLowerCase()
  const alone = <A>(reading: Effect.Effect<A, StackFileError>) =>
    source.overrides.length === 0
      ? reading
      : Effect.fail(refuse(source.path, [{ message: "only process-compose files can be merged, and this is none" }]))
  if (name === "package.json") return yield* alone(readPackageJson(source, scripts))
  if (name.includes("procfile") && !/\.(ya?ml|json)$/.test(name)) return yield* alone(readProcfile(source))
  const yaml = yield* parseYaml(source, { unquotedReferences: !/ptyard|mprocs/.test(name) })
  if (name.includes("ptyard")) return yield* alone(readPtyard(source, yaml))
  const top = isMapping(yaml.value) ? yaml.value : {}
  if (name.includes("mprocs") || "procs" in top) return yield* alone(readMprocs(source, yaml))
  const entries = Object.values(isMapping(top.processes) ? top.processes : {}).filter(isMapping)
  const compose =
    "version" in top || "extends" in top || entries.some((entry) => composeKeys.some((key) => key in entry))
  // A file of commands alone is the same in both formats.
  const isCompose = compose || name.includes("compose") || source.overrides.length > 0
  return yield* (isCompose ? readProcessCompose : readPtyard)(source, yaml)
})

/** The flaws that `flawsOf` does not cover: a name that no Schema has checked yet, and a folder that does not exist. */
function* fileFlaws({ name, cwd = "." }: ProcessSpec, startsLater = false): Generator<Flaw> {
  if (!Schema.is(Name)(name))
    yield { path: [name], message: "a name needs 1 to 128 characters, none of them a control character" }
  if (!startsLater && !isFolder(cwd)) yield { path: [name, "cwd"], message: `the folder ${cwd} does not exist` }
}

/** The file that is meant by a folder, the files that are laid over it, and the stack files that are passed over. */
const chooseIn = Effect.fnUntraced(function* (folder: string, env: Source["env"]) {
  const [file = hasPackage(folder) ? join(folder, "package.json") : undefined, ...others] = yield* stackFilesIn(
    folder,
    env,
  )
  if (file === undefined) {
    const message = `this folder has no stack file; looked for ${fileNames.join(", ")} and package.json`
    return yield* refuse(folder, [{ message }])
  }
  if (isOwnFile(file)) return { file, beside: [], others, isConfigured: false }
  if (basename(file) !== "package.json" && (yield* hasDevScript(folder))) others.push(join(folder, "package.json"))
  const configured = yield* configuredFiles(folder, env)
  const isConfigured = configured.length > 0
  return { file, beside: isConfigured ? configured.slice(1) : overridesBeside(file), others, isConfigured }
})

/** A stack file's content. */
export interface Loaded {
  readonly stack: StackSpec
  /** Give it to `up` with the stack, so that a `restart` reads the file again. */
  readonly source: StackSource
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
  /** For a package.json: scripts to run beside `dev`. The names of its processes may be among them. */
  readonly scripts?: ReadonlyArray<string> | undefined
}

/** Reads and checks a stack file of any supported format, or the one that a folder has. */
export const load: (path: string, options?: LoadOptions) => Effect.Effect<Loaded, StackFileError> = Effect.fnUntraced(
  function* (given, options) {
    const path = asNamed(given)
    const callerEnv = options?.env ?? process.env
    const { file, beside, others, isConfigured } = isFolder(path)
      ? yield* chooseIn(path, callerEnv)
      : { file: path, beside: [], others: [], isConfigured: false }
    const opened = yield* openSource(file, callerEnv)
    // PC_CONFIG_FILES may name a file that is elsewhere, as Nix does, and the processes still run in the folder.
    const folder = isConfigured ? path : opened.folder
    const named = (options?.overrides ?? []).map(asNamed)
    const overrides = [...beside, ...named]
    // A stack is known by its folder, whichever link leads there.
    const source = { ...opened, overrides, folder: realpathSync(folder) }
    if (isConfigured) warn(source, { message: "this file is used, because PC_CONFIG_FILES names it" })
    else if (others.length > 0) {
      const names = others.map((other) => basename(other)).join(" or ")
      warn(source, { message: `this file is used, not ${names}; choose another with -f` })
    }
    const { name, processes, env, scripts, locate, startsLater } = yield* read(
      source,
      options?.scripts ?? [],
      isConfigured,
    )
    const diagnosticOf = ({ path: at, message }: Flaw) => {
      if (at.length === 0) return { message }
      const { label, ...location } = locate(at)
      return { ...location, message: `${label}: ${message}` }
    }
    const flaws = [
      ...flawsOf(processes),
      ...sizeFlaws(processes),
      ...processes.flatMap((spec) => [...fileFlaws(spec, startsLater?.(spec))]),
    ]
    if (flaws.length > 0) return yield* refuse(source.path, flaws.map(diagnosticOf))
    for (const { name: process, cwd = ".", watch = [] } of processes) {
      for (const missing of watch.filter((each) => !/[*?[{!]/.test(each) && !existsSync(resolve(cwd, each)))) {
        warn(source, diagnosticOf({ path: [process, "watch"], message: `${join(cwd, missing)} does not exist` }))
      }
    }
    const sideBySide = scripts || processes.some(({ port }) => port === "auto") || isInWorktree(source.folder)
    const stack = {
      name: name ?? (printable(basename(source.folder)).slice(0, 128) || "stack"),
      folder: source.folder,
      processes,
      ...(env && Object.keys(env).length > 0 && { env }),
      ...(sideBySide && { sideBySide: true }),
    }
    const files = isFolder(path) && named.length === 0 ? [] : [opened.path, ...overrides]
    const from = { folder, files, ...(scripts && { scripts }) }
    const order = startWaves(processes).map((wave) => wave.map((spec) => spec.name))
    return { stack, source: from, order, warnings: [...new Set(source.warnings)] }
  },
)

/** Reads a stack again from where it was read before, as that is now. */
export const reload = (
  { folder, files: [path = folder, ...overrides], scripts }: StackSource,
  env?: LoadOptions["env"],
) => load(path, { env, overrides, scripts })

/** `reload`, in the form of a supervisor's `StackReader`. */
export const reader: NonNullable<(typeof StackReader)["Service"]> = (source, env) =>
  Effect.mapBoth(reload(source, env), {
    onSuccess: ({ stack }) => stack,
    onFailure: ({ message }) => new InvalidRequest({ message }),
  })
