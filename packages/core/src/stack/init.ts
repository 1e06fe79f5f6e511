// Writes a first ptyard.yaml from what a folder has.
import * as Effect from "effect/Effect"
import { existsSync, writeFileSync } from "node:fs"
import { basename, join, relative, resolve } from "node:path"
import { stringify } from "yaml"
import { realPathOrSelf } from "../process/folders.ts"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { printable } from "../text/printable.ts"
import { readEnvFile, references } from "./env-file.ts"
import { hasPackage, stackFilesIn } from "./find.ts"
import { readMonorepo, scriptProcess } from "./package-json.ts"
import { readProcfile } from "./procfile.ts"
import { type Monorepo, scriptOf, splitScript, wrappedLine } from "./root-script.ts"
import { openSource, refuse, type StackFileError } from "./source.ts"

const scalar = (text: string) => stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd()

const heading = ["# The processes that `ptyard up` runs. `ptyard check` says whether this file is valid."]

const hints = [
  "",
  "# More that a process can have:",
  "#   port: auto                     # a free port as PORT, and its probe; others say ${NAME.port}",
  "#   ready: { log: listening }      # or port, http or exec",
  "#   dependsOn: [db]                # start once db is ready",
  "#   restart: on-failure",
  "#   env: { NODE_ENV: development }",
]

const mappingOf = (key: string, values: Readonly<Record<string, string>> = {}) => {
  const lines = Object.entries(values).map(([name, value]) => `      ${scalar(name)}: ${scalar(value)}`)
  return lines.length > 0 ? [`    ${key}:`, ...lines] : []
}

const entryOf = (folder: string, spec: ProcessSpec) => {
  const { name, command, args = [], cwd = folder, ready } = spec
  const line = command === "/bin/sh" ? (args[1] ?? "") : [command, ...args].join(" ")
  const needsPort = command === "/bin/sh" && (name === "web" || /\$\{?PORT\b/.test(line))
  return [
    `  ${scalar(name)}:`,
    `    command: ${scalar(line)}`,
    ...(cwd === folder ? [] : [`    cwd: ${scalar(relative(folder, cwd))}`]),
    ...mappingOf("env", spec.env),
    ...mappingOf("dependsOn", spec.dependsOn),
    ...(spec.autostart === false ? ["    autostart: false"] : []),
    ...(needsPort ? ["    port: auto"] : []),
    ...(ready?.auto && !needsPort ? ["    ready: auto"] : []),
  ]
}

/** The processes to write, and the ways in which they may not do what their source did. */
interface Draft {
  readonly specs: ReadonlyArray<ProcessSpec>
  readonly notes: ReadonlyArray<string>
}

const fromProcfile = Effect.fnUntraced(function* (file: string, others: ReadonlyArray<string>) {
  const source = yield* openSource(file, {})
  const { processes, env } = yield* readProcfile(source)
  const ours = yield* readEnvFile(source, { syntax: references.ptyard })
  const changed = Object.keys({ ...env, ...ours }).filter((name) => env[name] !== ours[name])
  const notes = [
    ...others.map((other) => `This is made from ${basename(file)}, not from ${basename(other)}.`),
    ...(changed.length > 0 ? [`ptyard.yaml reads .env by other rules, which changes ${changed.join(", ")}.`] : []),
  ]
  return { specs: processes.map((spec) => ({ ...spec, env: {} })), notes } satisfies Draft
})

/** A process for each workspace that the root's script runs, after a job for each thing that it runs first. */
const fromScript = (repo: Monorepo, script: string): Draft => {
  const own = scriptOf(repo.root, script)
  const owners = repo.members.filter((member) => scriptOf(member, script))
  if (!own || owners.length === 0)
    return { specs: (own ? [repo.root] : owners).map((owner) => scriptProcess(repo, owner, script)), notes: [] }
  const { members, env, wrapper, jobs, differences, standsAlone } = splitScript(repo, script)
  if (standsAlone) {
    const specs = [repo.root, ...members].map((owner) => scriptProcess(repo, owner, script))
    return { specs, notes: [`The workspaces run beside the root's "${script}". Remove any that it starts itself.`] }
  }
  const processes = members.map((member): ProcessSpec => {
    const spec = { ...scriptProcess(repo, member, script), env }
    if (!wrapper) return spec
    return { ...spec, command: wrappedLine(repo, wrapper, member, script), args: [], cwd: repo.root.folder }
  })
  const specs: Array<ProcessSpec> = []
  let dependsOn: ProcessSpec["dependsOn"]
  for (const job of jobs) {
    let { name } = job
    while ([...specs, ...processes].some((spec) => spec.name === name)) name = `root:${name}`
    // The root script's variables do not reach its hook.
    specs.push({ name, command: job.line, dependsOn, env: job.name === `pre${script}` ? {} : env })
    dependsOn = { [name]: "completed" }
  }
  const notes = differences.map((why) => `This may not do the same as \`${own}\`, because ${why}.`)
  return { specs: [...specs, ...processes.map((spec) => ({ ...spec, dependsOn }))], notes }
}

/** The processes of a Procfile, or of the `dev` or else the `start` scripts. None if the folder has neither. */
const draftIn = Effect.fnUntraced(function* (folder: string, [file, ...others]: ReadonlyArray<string>) {
  if (file !== undefined) return yield* fromProcfile(file, others)
  if (!hasPackage(folder)) return { specs: [], notes: [] }
  const repo = yield* readMonorepo(yield* openSource(join(folder, "package.json"), process.env))
  const dev = fromScript(repo, "dev")
  return dev.specs.length > 0 ? dev : fromScript(repo, "start")
})

/** What `init` has written. */
export interface Written {
  readonly path: string
  /** None if the folder had nothing to go by, and the file only has an example. */
  readonly processes: ReadonlyArray<string>
  /** What to check, where the file may not do what its source did. The file has these as comments. */
  readonly notes: ReadonlyArray<string>
}

/** Writes a folder's ptyard.yaml. It overwrites no file, and hides none that it cannot stand in for. */
export const init: (folder: string) => Effect.Effect<Written, StackFileError> = Effect.fnUntraced(function* (given) {
  const folder = realPathOrSelf(resolve(given))
  const path = join(folder, "ptyard.yaml")
  const files = yield* stackFilesIn(folder, process.env)
  const [file] = files
  if (file !== undefined && !basename(file).startsWith("Procfile"))
    return yield* refuse(file, [
      { message: "this stack file exists already, and `ptyard up` reads it; nothing was written" },
    ])
  const draft: Draft = yield* draftIn(folder, files)
  const { specs } = draft
  const notes = draft.notes.map((note) => printable(note))
  // A package's scripts load .env themselves, if they want it.
  const skipsEnvFile = specs.length > 0 && file === undefined && existsSync(join(folder, ".env"))
  const lines = [
    ...heading,
    ...notes.map((note) => `# ${note}`),
    ...(skipsEnvFile ? ["envFile: [] # without this line, every process gets the variables of .env"] : []),
    "processes:",
    ...(specs.length > 0
      ? specs.flatMap((spec) => entryOf(folder, spec))
      : ["  hello:", "    command: echo Put your own command here"]),
    ...hints,
  ]
  yield* Effect.try({
    try: () => writeFileSync(path, `${lines.join("\n")}\n`, { flag: "wx" }),
    catch: (error) => refuse(path, [{ message: `cannot be written: ${(error as Error).message}` }]),
  })
  return { path, processes: specs.map(({ name }) => name), notes }
})
