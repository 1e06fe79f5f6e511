// Writes a first ptyard.yaml from what a folder has.
import * as Effect from "effect/Effect"
import { existsSync, writeFileSync } from "node:fs"
import { basename, join, relative, resolve } from "node:path"
import { stringify } from "yaml"
import { realPathOrSelf, stackFileIn } from "../process/folders.ts"
import type { ProcessSpec } from "../supervisor/spec.ts"
import { hasPackage } from "./find.ts"
import { readPackageJson } from "./package-json.ts"
import { readProcfile } from "./procfile.ts"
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

const entryOf = (folder: string, { name, command, args = [], cwd = folder, ready }: ProcessSpec) => {
  const line = command === "/bin/sh" ? (args[1] ?? "") : [command, ...args].join(" ")
  const needsPort = command === "/bin/sh" && (name === "web" || /\$\{?PORT\b/.test(line))
  return [
    `  ${scalar(name)}:`,
    `    command: ${scalar(line)}`,
    ...(cwd === folder ? [] : [`    cwd: ${scalar(relative(folder, cwd))}`]),
    ...(needsPort ? ["    port: auto"] : []),
    ...(ready?.auto ? ["    ready: auto"] : []),
  ]
}

/** The processes of a Procfile, or of the `dev` or else the `start` scripts. None if the folder has neither. */
const processesIn = Effect.fnUntraced(function* (folder: string, file: string | undefined) {
  if (file !== undefined) return (yield* readProcfile(yield* openSource(file, {}))).processes
  if (!hasPackage(folder)) return []
  const source = yield* openSource(join(folder, "package.json"), {})
  return (yield* readPackageJson(source, [], { orElse: "start" })).processes
})

/** What `init` has written. */
export interface Written {
  readonly path: string
  /** None if the folder had nothing to go by, and the file only has an example. */
  readonly processes: ReadonlyArray<string>
}

/** Writes a folder's ptyard.yaml. It overwrites no file, and hides none that it cannot stand in for. */
export const init: (folder: string) => Effect.Effect<Written, StackFileError> = Effect.fnUntraced(function* (given) {
  const folder = realPathOrSelf(resolve(given))
  const path = join(folder, "ptyard.yaml")
  const file = stackFileIn(folder)
  if (file !== undefined && !basename(file).startsWith("Procfile"))
    return yield* refuse(file, [
      { message: "this stack file exists already, and `ptyard up` reads it; nothing was written" },
    ])
  const specs = yield* processesIn(folder, file)
  // A package's scripts load .env themselves, if they want it.
  const skipsEnvFile = specs.length > 0 && file === undefined && existsSync(join(folder, ".env"))
  const lines = [
    ...heading,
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
  return { path, processes: specs.map(({ name }) => name) }
})
