// A package.json as a stack: a process for a script of it, and for that script of each of its workspaces.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { existsSync } from "node:fs"
import { basename, dirname, join, relative } from "node:path"
import { globSync } from "tinyglobby"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { didYouMean } from "../text/nearest.ts"
import { printable } from "../text/printable.ts"
import { decodeYaml } from "./decode.ts"
import { openSource, type ParsedStack, refuse, type Source, warn } from "./source.ts"
import { parseYaml } from "./yaml.ts"

const { optionalKey } = Schema
const Globs = Schema.Array(Schema.String)

const Manifest = Schema.Struct({
  name: optionalKey(Schema.String),
  // A list under "//" is how people write comments here.
  scripts: optionalKey(Schema.Record(Schema.String, Schema.Unknown)),
  packageManager: optionalKey(Schema.String),
  workspaces: optionalKey(Schema.Union([Globs, Schema.Struct({ packages: optionalKey(Globs) })])),
})

const PnpmWorkspace = Schema.Struct({ packages: optionalKey(Schema.NullOr(Globs)) })

/** Decodes a package manager's file. Its many other keys do not concern ptyard, so their warnings are dropped. */
const decode = <S extends Schema.Codec<unknown, unknown>>(source: Source, schema: S) =>
  Effect.flatMap(parseYaml(source), (yaml) =>
    decodeYaml({ ...source, warnings: [] }, yaml, schema, { otherKeys: "warning" }),
  )

const readManifest = Effect.fnUntraced(function* (folder: string) {
  const source = yield* openSource(join(folder, "package.json"), {})
  // JSON is YAML, whose reader knows each line. But it is stricter about repeated keys, so it only explains a failure.
  const value = yield* Effect.orElseSucceed(
    Schema.decodeEffect(Schema.fromJsonString(Manifest))(source.text),
    () => undefined,
  )
  if (value) return value
  yield* decode(source, Manifest)
  return yield* refuse(source.path, [{ message: "this is not valid JSON" }])
})

/** The folders of a package's workspaces, in the order of their paths. */
export const workspacesOf = Effect.fnUntraced(function* (folder: string) {
  const pnpm = join(folder, "pnpm-workspace.yaml")
  const text = existsSync(pnpm) ? yield* openSource(pnpm, {}) : undefined
  const { workspaces = [] } = yield* readManifest(folder)
  const ofPnpm = text && /^packages\b/m.test(text.text) ? (yield* decode(text, PnpmWorkspace)).packages : undefined
  const globs = ofPnpm ?? ("length" in workspaces ? workspaces : (workspaces.packages ?? []))
  // As in npm, a leading slash is the package's own folder. As a path, it would have the whole disk searched.
  const patterns = globs.map((glob) => `${glob.replace(/\/+$/, "")}/package.json`.replace(/^(!?)\/+/, "$1"))
  return globSync(patterns, { cwd: folder, absolute: true, ignore: ["**/node_modules/**"], expandDirectories: false })
    .map((path) => dirname(path))
    .filter((each) => each !== folder)
    .sort()
})

const managerFiles = {
  pnpm: ["pnpm-lock.yaml", "pnpm-workspace.yaml"],
  yarn: ["yarn.lock", ".yarnrc.yml"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json"],
}

const managerOf = (folder: string, declared = "") =>
  Object.keys(managerFiles).find((name) => declared.split("@")[0] === name) ??
  Object.entries(managerFiles).find(([, files]) => files.some((file) => existsSync(join(folder, file))))?.[0] ??
  "npm"

/** A root script that starts those of the workspaces, each of which would then run twice. */
const fansOut =
  /\b(?:turbo|lerna|nx|wsrun|ultra|moon|concurrently|npm-run-all2?|run-p|mprocs|ptyard|workspaces?)\b|\b(?:npm|pnpm|yarn|bun)\b.* (?:-r|-w|-ws|-F|-C|--(?:recursive|parallel|filter|prefix|cwd|dir))\b|\bcd \S/

/** Reads the `dev` scripts, and those that `wanted` names. With `orElse`, having no `dev` script is no error. */
export const readPackageJson = Effect.fnUntraced(function* (
  source: Source,
  wanted: ReadonlyArray<string>,
  { orElse }: { readonly orElse?: string } = {},
) {
  const { folder } = source
  const root = { folder, ...(yield* readManifest(folder)) }
  const members = yield* Effect.forEach(yield* workspacesOf(folder), (each) =>
    Effect.map(readManifest(each), (manifest) => ({ ...manifest, folder: each })),
  )
  const scriptOf = ({ scripts = {} }: typeof root, script: string) =>
    Object.hasOwn(scripts, script) && typeof scripts[script] === "string" ? scripts[script] : undefined
  const shortName = (member: typeof root) => basename(member.name || member.folder)
  const nameOf = (member: typeof root) =>
    members.filter((other) => shortName(other) === shortName(member)).length > 1
      ? relative(folder, member.folder).replaceAll("/", "-")
      : shortName(member)

  const manager = managerOf(folder, root.packageManager)
  const processesOf = (script: string): Array<ProcessSpec> => {
    const specOf = (name: string, cwd: string): ProcessSpec => {
      const command = { command: manager, args: ["run", script] }
      return { name: printable(name).slice(0, 128), ...command, cwd, replicaOf: script, ready: { auto: true } }
    }
    const specs = members
      .filter((member) => scriptOf(member, script))
      .map((member) => specOf(script === "dev" ? nameOf(member) : `${nameOf(member)}:${script}`, member.folder))
    const own = scriptOf(root, script)
    if (!own) return specs
    if (specs.length === 0 || !fansOut.test(own))
      return [specOf(members.some((member) => nameOf(member) === script) ? `root:${script}` : script, folder), ...specs]
    // Warn only if the root script may do more than start the workspaces' scripts.
    if (/&|\b(?:concurrently|npm-run-all2?|run-p)\b/.test(own))
      warn(source, {
        message: `the workspaces' "${script}" scripts run in place of this one, which may do more: ${own}`,
      })
    return specs
  }

  const dev = processesOf("dev")
  const known = [
    ...new Set(
      [root, ...members].flatMap((each) => Object.keys(each.scripts ?? {}).filter((script) => scriptOf(each, script))),
    ),
  ]
  // A name such as `api:test` means the script `test` of the workspace `api`.
  const scriptNamed = (name: string) =>
    known.find((script) => script === name) ??
    known.find((script) => members.some((member) => `${nameOf(member)}:${script}` === name))
  const asked = wanted.filter((name) => !dev.some((spec) => spec.name === name))
  const scripts = [...new Set(asked.flatMap((name) => scriptNamed(name) ?? []))].filter((script) => script !== "dev")
  const processes = [...dev, ...scripts.flatMap(processesOf)]
  const locate: ParsedStack["locate"] = ([name = ""]) => ({ label: name })
  if (orElse !== undefined && processes.length === 0) return { processes: processesOf(orElse), scripts, locate }
  const unknown = asked.find((name) => !scriptNamed(name)) ?? (processes.length === 0 ? "dev" : undefined)
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, [...known, ...dev.map(({ name }) => name)])
    const others = known.length > 0 ? `; \`ptyard up NAME\` runs one of: ${known.slice(0, 20).join(", ")}` : ""
    return yield* refuse(source.path, [{ message: `there is no "${unknown}" script${hint || others}` }])
  }
  return { processes, scripts, locate } satisfies ParsedStack
})
