// A package.json as a stack: a process for a script of it, or for each of the workspaces that the script runs.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optionalKey } from "effect/Schema"
import { existsSync } from "node:fs"
import { basename, dirname, join, relative } from "node:path"
import { globSync } from "#glob"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { didYouMean } from "../text/nearest.ts"
import { printable } from "../text/printable.ts"
import { decodeYaml } from "./decode.ts"
import { type Monorepo, obstacleOf, type Package, scriptOf, splitScript } from "./root-script.ts"
import { openSource, type ParsedStack, refuse, type Source, warn } from "./source.ts"
import { parseYaml } from "./yaml.ts"

const Globs = Schema.Array(Schema.String)

const Manifest = Schema.Struct({
  name: optionalKey(Schema.String),
  // A list under "//" is how people write comments here.
  scripts: optionalKey(Schema.Record(Schema.String, Schema.Unknown)),
  packageManager: optionalKey(Schema.String),
  dependencies: optionalKey(Schema.Unknown),
  devDependencies: optionalKey(Schema.Unknown),
  workspaces: optionalKey(Schema.Union([Globs, Schema.Struct({ packages: optionalKey(Globs) })])),
})

const PnpmWorkspace = Schema.Struct({ packages: optionalKey(Schema.NullOr(Globs)) })

/** Decodes a package manager's file. Its many other keys do not concern ptyard, so their warnings are dropped. */
const decode = <S extends Schema.Codec<unknown, unknown>>(source: Source, schema: S) =>
  Effect.flatMap(parseYaml(source), (yaml) =>
    decodeYaml({ ...source, warnings: [] }, yaml, schema, { otherKeys: "warning" }),
  )

/** JSON.parse tells where it failed only in its message, and not always. */
const syntaxProblem = ({ text }: Source, { message }: Error) => {
  const [cause = "", position] = message.split(/(?: in JSON)? at position (\d+)/)
  const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length
  return { line, message: `invalid JSON: ${printable(cause)}` }
}

const readManifest = Effect.fnUntraced(function* (folder: string) {
  const source = yield* openSource(join(folder, "package.json"), {})
  const json = yield* Effect.try({
    try: (): unknown => JSON.parse(source.text),
    catch: (error) => refuse(source.path, [syntaxProblem(source, error as Error)]),
  })
  // JSON is YAML, whose reader knows each line. But it is stricter about repeated keys, so it only explains a failure.
  return yield* Effect.catch(Schema.decodeUnknownEffect(Manifest)(json), ({ message }) =>
    Effect.andThen(decode(source, Manifest), refuse(source.path, [{ message }])),
  )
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

/** Whether a folder has a package.json with a `dev` script. */
export const hasDevScript = (folder: string): Effect.Effect<boolean> =>
  Effect.match(readManifest(folder), { onSuccess: ({ scripts }) => Boolean(scripts?.dev), onFailure: () => false })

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

/** Reads a package and its workspaces. */
export const readMonorepo = Effect.fnUntraced(function* ({ folder, env }: Pick<Source, "folder" | "env">) {
  const root = { folder, ...(yield* readManifest(folder)) }
  const members = yield* Effect.forEach(yield* workspacesOf(folder), (each) =>
    Effect.map(readManifest(each), (manifest) => ({ ...manifest, folder: each })),
  )
  return { root, members, manager: managerOf(folder, root.packageManager), env } satisfies Monorepo
})

const shortName = (member: Package) => basename(member.name || member.folder)

/** The name of the process that runs a script of the root or of a workspace. */
const nameOf = ({ root, members }: Monorepo, owner: Package, script: string) => {
  const labelOf = (member: Package) =>
    members.filter((other) => shortName(other) === shortName(member)).length > 1
      ? relative(root.folder, member.folder).replaceAll("/", "-")
      : shortName(member)
  if (owner === root) return members.some((member) => labelOf(member) === script) ? `root:${script}` : script
  return script === "dev" ? labelOf(owner) : `${labelOf(owner)}:${script}`
}

/** The process that runs a script of the root or of a workspace. */
export const scriptProcess = (repo: Monorepo, owner: Package, script: string): ProcessSpec => {
  const name = nameOf(repo, owner, script)
  const cwd = owner.folder
  const command = { command: repo.manager, args: ["run", script] }
  return { name: printable(name).slice(0, 128), ...command, cwd, replicaOf: script, ready: { auto: true } }
}

/** The processes that do what `npm run SCRIPT` does. Without such a script at the root, they are the workspaces' scripts. */
const scriptProcesses = (source: Source, repo: Monorepo, script: string): Array<ProcessSpec> => {
  const owners = repo.members.filter((member) => scriptOf(member, script))
  if (!scriptOf(repo.root, script)) return owners.map((member) => scriptProcess(repo, member, script))
  const whole = [scriptProcess(repo, repo.root, script)]
  if (owners.length === 0) return whole
  const split = splitScript(repo, script)
  const obstacle = obstacleOf(split)
  if (obstacle === undefined) {
    const env = Object.keys(split.env).length > 0 && { env: split.env }
    return split.members.map((member) => ({ ...scriptProcess(repo, member, script), ...env }))
  }
  const hint = script === "dev" ? "; `ptyard init` can split it" : ""
  warn(source, { message: `"${script}" runs as one process, because ${obstacle}${hint}` })
  return whole
}

/** Reads the `dev` script, and the scripts that `wanted` names. */
export const readPackageJson = Effect.fnUntraced(function* (source: Source, wanted: ReadonlyArray<string>) {
  const repo = yield* readMonorepo(source)
  const { root, members } = repo
  const dev = scriptProcesses(source, repo, "dev")
  const known = [
    ...new Set(
      [root, ...members].flatMap((each) => Object.keys(each.scripts ?? {}).filter((script) => scriptOf(each, script))),
    ),
  ]
  const processes = [...dev]
  const scripts: Array<string> = []
  const missing: Array<string> = []
  const has = (name: string) => processes.some((spec) => spec.name === name)
  // Scripts come first, since their processes may be among the other names.
  for (const script of known.filter((each) => each !== "dev" && wanted.includes(each) && !has(each))) {
    processes.push(...scriptProcesses(source, repo, script))
    scripts.push(script)
  }
  for (const name of wanted) {
    if (has(name) || known.includes(name)) continue
    // A name such as `api:test` means the script `test` of the workspace `api`, whatever the root's `test` does.
    const [spec] = known.flatMap((script) =>
      members
        .filter((member) => scriptOf(member, script) && nameOf(repo, member, script) === name)
        .map((member) => scriptProcess(repo, member, script)),
    )
    if (spec) {
      processes.push({ ...spec, replicaOf: undefined })
      scripts.push(name)
    } else missing.push(name)
  }
  const locate: ParsedStack["locate"] = ([name = ""]) => ({ label: name })
  const unknown = missing[0] ?? (processes.length === 0 ? "dev" : undefined)
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, [...known, ...dev.map(({ name }) => name)])
    const others = known.length > 0 ? `; \`ptyard up NAME\` runs one of: ${known.slice(0, 20).join(", ")}` : ""
    return yield* refuse(source.path, [{ message: `there is no "${unknown}" script${hint || others}` }])
  }
  return { processes, scripts, locate } satisfies ParsedStack
})
