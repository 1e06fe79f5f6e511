// The settings of turbo and of the package managers, as far as they change how a workspace's script runs.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { join, relative } from "node:path"
import type { Monorepo, Package } from "./root-script.ts"
import { openSource, type Source } from "./source.ts"
import { isMapping, parseYaml } from "./yaml.ts"

/** What `parse` makes of a file. Undefined if the file cannot be read, which is for its own tool to explain. */
const parsed = <A>(path: string, parse: (source: Source) => Effect.Effect<A, unknown>) =>
  Effect.runSync(Effect.orElseSucceed(Effect.flatMap(openSource(path, {}), parse), () => undefined))

/** turbo's JSON may have comments, and a comma after the last item. */
const turboJson = (path: string): unknown =>
  parsed(path, ({ text }) =>
    Effect.try(() =>
      JSON.parse(
        text
          .replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[^]*?\*\//g, "$1")
          .replace(/("(?:[^"\\]|\\.)*")|,(?=\s*[}\]])/g, "$1"),
      ),
    ),
  )

const turboFilesIn = (folder: string) =>
  ["turbo.json", "turbo.jsonc"].map((name) => join(folder, name)).filter((path) => existsSync(path))

// The keys and variables that have no effect on a task that is not cached, and that gets all variables.
const harmlessTopKey =
  /^(?:\$schema|ui|tasks|envMode|global(?:Env|Dependencies|PassThroughEnv)|remoteCache|daemon|cacheDir|noUpdateNotifier)$/
const harmlessTaskKey =
  /^(?:cache|persistent|dependsOn|env|passThroughEnv|inputs|outputs|outputLogs|interactive|interruptible|description)$/
const harmlessTurboVariable = /^TURBO_(?:TOKEN|TEAM|TEAMID|API|UI|TELEMETRY_\w+|REMOTE_\w+|CACHE_DIR)$/

/** What turbo adds to a script: the tasks that it runs first, and whatever else it does, as clauses. */
export const turboTask = ({ root, members, env }: Monorepo, script: string, isLoose: boolean) => {
  const [path] = turboFilesIn(root.folder)
  const file = path === undefined ? undefined : turboJson(path)
  const tasks = isMapping(file) && isMapping(file.tasks) ? file.tasks : {}
  const task = tasks[script]
  if (!isMapping(file) || !isMapping(task))
    return { dependsOn: [], differences: [`ptyard finds no "${script}" under "tasks" in turbo.json`] }
  const keys = [
    ...Object.keys(file).filter((key) => !harmlessTopKey.test(key)),
    ...Object.keys(task).filter((key) => !harmlessTaskKey.test(key)),
    ...Object.keys(tasks).filter((key) => key.endsWith(`#${script}`)),
  ]
  const variables = Object.keys(env).filter((name) => name.startsWith("TURBO_") && !harmlessTurboVariable.test(name))
  const differences = [
    ...keys.map((key) => `turbo.json has "${key}"`),
    ...members
      .flatMap(({ folder }) => turboFilesIn(folder))
      .map((each) => `${relative(root.folder, each)} may change the task`),
    ...variables.map((name) => `${name} is set`),
    ...(task.cache === false ? [] : ["turbo may replay the task from its cache"]),
    ...(isLoose || file.envMode === "loose" ? [] : ['turbo hides most variables unless its envMode is "loose"']),
  ]
  return { dependsOn: Array.isArray(task.dependsOn) ? task.dependsOn.map(String) : [], differences }
}

/** The settings of npm and pnpm that only concern what is installed, and from where. Dashes are left out. */
const installSetting =
  /^(?:[@/_]|(?:packages|catalogs?|overrides|patcheddependencies|packageextensions|registry|alwaysauth|fund|audit|enginestrict|nodelinker|allowbuilds|packagelock)$|save|minimumreleaseage|catalog)|peer|hoist|builtdependencies|workspacepackages$/

const settingsIn = (path: string) =>
  path.endsWith(".yaml")
    ? parsed(path, (source) => Effect.map(parseYaml(source), ({ value }) => Object.keys(isMapping(value) ? value : {})))
    : parsed(path, ({ text }) => Effect.succeed(text.match(/(?<=^[ \t]*)[^\s#;=][^\s=]*/gm) ?? []))

/** How the package manager's settings may make a script that is run from the root differ from one run in its folder. */
export const settingsDifferences = ({ root, manager }: Monorepo, members: ReadonlyArray<Package>): Array<string> => {
  const pnpm = join(root.folder, "pnpm-workspace.yaml")
  // pnpm takes its workspaces from this file alone, and the others never do.
  if ((manager === "pnpm") !== Boolean(settingsIn(pnpm)?.includes("packages")))
    return [`${manager} may have other workspaces than ptyard has found`]
  const paths = [pnpm, ...[root, ...members].map(({ folder }) => join(folder, ".npmrc"))]
  return paths
    .filter((path) => existsSync(path))
    .flatMap((path) => {
      const name = relative(root.folder, path)
      const others = settingsIn(path)?.filter((key) => !installSetting.test(key.replaceAll("-", "").toLowerCase()))
      return others?.map((key) => `${name} sets ${key}`) ?? `${name} cannot be read`
    })
}
