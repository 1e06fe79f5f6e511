// What the root script of a monorepo starts in its workspaces, and what would be different if ptyard started that itself.
import { existsSync } from "node:fs"
import { join, relative } from "node:path"
import picomatch from "picomatch"
import type { Env } from "../domain/basics.ts"
import { settingsDifferences, turboTask } from "./runner-settings.ts"
import type { Source } from "./source.ts"

/** A package.json, and where it is. */
export interface Package {
  readonly folder: string
  readonly name?: string
  readonly scripts?: Readonly<Record<string, unknown>>
}

/** A root package with its workspaces. */
export interface Monorepo {
  readonly root: Package
  readonly members: ReadonlyArray<Package>
  readonly manager: string
  readonly env: Source["env"]
}

/** A root script as one process for each workspace. It is the same only if `differences`, `wrapper` and `jobs` are empty. */
interface Split {
  readonly members: ReadonlyArray<Package>
  readonly env: Env
  /** A command that gives the processes their variables, such as `dotenv -e .env --`. */
  readonly wrapper?: string | undefined
  /** The commands that end, one after another, before the processes start. */
  readonly jobs: ReadonlyArray<{ readonly name: string; readonly line: string; readonly why: string }>
  /** What else the root script does, or may do. Each is a clause that can follow "because". */
  readonly differences: ReadonlyArray<string>
  /** Whether the root script may have work of its own, since it calls no tool that is known to run workspaces. */
  readonly standsAlone?: boolean
}

/** A package's script of this name, if it has one. */
export const scriptOf = ({ scripts = {} }: Package, script: string): string | undefined =>
  Object.hasOwn(scripts, script) && typeof scripts[script] === "string" ? scripts[script] : undefined

const word = /(?:[\w@%+=:,./^!-]|'[^']*'|"[^"$`\\]*")+/g

/** The words of a command line with their quotes, unless a shell would do more with the line than split it. */
const wordsOf = (line: string): Array<string> | undefined =>
  /^[ \t]*$/.test(line.replace(word, "")) ? (line.match(word) ?? []) : undefined

const unquoted = (text: string) => text.replace(/'([^']*)'|"([^"]*)"/g, "$1$2")

const quoted = (text: string) => (/^[\w@=./^-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`)

/** The tools whose command lines are understood: their options that choose workspaces, and those that are harmless. */
const runners: Readonly<Record<string, { readonly filter: RegExp; readonly flag: RegExp }>> = {
  npm: { filter: /^(?:-w|--workspace)(?:=(.+))?$/, flag: /^(?:-ws|--workspaces|--if-present)$/ },
  pnpm: { filter: /^(?:-F|--filter)(?:=(.+))?$/, flag: /^(?:-r|--recursive|--parallel|--stream|--if-present)$/ },
  turbo: {
    filter: /^(?:-F|--filter)(?:=(.+))?$/,
    flag: /^--(?:env-mode=loose|no-daemon|no-cache|continue|ui=(?:tui|stream))$/,
  },
}

/** The filters and flags of a command that runs `script` in workspaces, or else why it is not understood. */
const callOf = ([tool = "", ...args]: ReadonlyArray<string>, script: string) => {
  const runner = Object.hasOwn(runners, tool) ? runners[tool] : undefined
  if (!runner) return `ptyard does not know what \`${tool}\` starts`
  const filters: Array<string> = []
  const flags: Array<string> = []
  const plain: Array<string> = []
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    const filter = runner.filter.exec(arg)
    // What follows the script's name, pnpm hands to the script.
    if (tool === "pnpm" && plain.includes(script)) return `it gives the scripts the argument \`${arg}\``
    if (filter) filters.push(filter[1] ?? args.shift() ?? "")
    else if (runner.flag.test(arg)) flags.push(arg)
    else if (arg.startsWith("-")) return `ptyard does not follow ${tool}'s \`${arg}\``
    else plain.push(arg)
  }
  // Without `run`, another word may be one of the tool's own commands, as in `pnpm deploy`.
  const needsRun = tool === "npm" || !/^(?:dev|start|test|build|lint|typecheck|serve|preview)$/.test(script)
  const runsScript = plain.join(" ") === `run ${script}` || (!needsRun && plain.join(" ") === script)
  const choosesWorkspaces =
    tool === "turbo" ||
    filters.length > 0 ||
    flags.some((flag) => /^(?:-ws|--workspaces|-r|--recursive|--parallel)$/.test(flag))
  return runsScript && choosesWorkspaces
    ? { tool, filters, flags }
    : `it does not just run the workspaces' "${script}" scripts`
}

/** The workspaces that a filter names by name or by folder. None if it names the root, or is of another kind, such as `web...`. */
const matching = ({ root, members }: Monorepo, tool: string, filter: string): ReadonlyArray<Package> => {
  const isPlain = tool === "npm" ? /^[\w@./-]+$/ : /^[\w@./*-]+$/
  if (!isPlain.test(filter) || /\.\.|\*\*|^\.\/?$/.test(filter)) return []
  const isName = (name = "") => new RegExp(`^${filter.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(name)
  // npm also takes the workspaces below a folder.
  const folders = tool === "npm" ? [filter, `${filter}/**`] : [filter]
  const isFolder = (folder: string) =>
    (tool === "npm" || filter.startsWith("./")) && picomatch.isMatch(relative(root.folder, folder), folders)
  return isName(root.name) ? [] : members.filter(({ name, folder }) => isName(name) || isFolder(folder))
}

/** The signs of a script that starts those of the workspaces, in whatever way. */
const fansOut =
  /\b(?:turbo|lerna|nx|wsrun|ultra|moon|concurrently|npm-run-all2?|run-p|mprocs|ptyard|workspaces?)\b|\b(?:npm|pnpm|yarn|bun)\b.* (?:-r|-w|-ws|-F|-C|--(?:recursive|parallel|filter|prefix|cwd|dir))\b|\bcd \S/

/** Variables by which the tools are found or set up. */
const toolVariable = /^(?:PATH$|(?:p?npm_config|turbo|yarn|bun|corepack)_)/i

/** turbo's default limit, at which it refuses tasks that never end. */
const turboConcurrency = 10

/** Splits the root's `script`. Where the script is not understood, every workspace that has `script` is taken. */
export const splitScript = (repo: Monorepo, script: string): Split => {
  const { root, manager } = repo
  const line = scriptOf(root, script) ?? ""
  const all = repo.members.filter((member) => scriptOf(member, script))
  // Yarn runs no hooks from version 2 on.
  const hasHook = (name: string) => scriptOf(root, name) && !existsSync(join(root.folder, ".yarnrc.yml"))
  const [pre, post] = [`pre${script}`, `post${script}`]
  const jobs = hasHook(pre) ? [{ name: pre, line: `${manager} run ${quoted(pre)}`, why: `"${pre}" runs first` }] : []
  const differences = hasHook(post) ? [`"${post}" runs after it`] : []
  const unknown = (why: string): Split =>
    fansOut.test(line)
      ? { members: all, env: {}, jobs, differences: [why, ...differences] }
      : { members: all, env: {}, jobs: [], differences: [why], standsAlone: true }

  const words = wordsOf(line)
  if (!words) return unknown("it needs a shell")
  if (words[0] === "cross-env" && !line.includes("\\")) words.shift()
  const env: Record<string, string> = {}
  while (/^[A-Za-z_]\w*=[^$]*$/.test(words[0] ?? "")) {
    const [name = "", ...value] = unquoted(words.shift() ?? "").split("=")
    if (toolVariable.test(name)) return unknown(`it sets ${name}`)
    env[name] = value.join("=")
  }
  const wrapper = words[0] === "dotenv" ? words.splice(0, words.indexOf("--") + 1).join(" ") || undefined : undefined
  const call = callOf(words.map(unquoted), script)
  if (typeof call === "string") return unknown(call)
  const { tool, filters, flags } = call
  if (tool !== "turbo" && tool !== manager) return unknown(`it calls ${tool} in a project that uses ${manager}`)
  const unmatched = filters.find((filter) => matching(repo, tool, filter).length === 0)
  if (unmatched !== undefined) return unknown(`ptyard does not follow the filter \`${unmatched}\``)

  const named = new Set(filters.flatMap((filter) => matching(repo, tool, filter)))
  const chosen = repo.members.filter((member) => filters.length === 0 || named.has(member))
  const members = chosen.filter((member) => all.includes(member))
  if (members.length === 0) return unknown(`no workspace that it names has a "${script}" script`)
  if (tool === "npm" && members.length < chosen.length && !flags.includes("--if-present"))
    differences.push(`npm fails for the workspaces that have no "${script}" script`)
  if (tool === "npm" && members.length > 1) differences.push("npm runs the workspaces one after another")
  if (tool === "pnpm" && members.length > 1 && !flags.includes("--parallel"))
    differences.push("without --parallel, pnpm has a workspace wait for others to end")
  if (tool === "turbo") {
    const task = turboTask(repo, script, flags.includes("--env-mode=loose"))
    differences.push(...task.differences)
    if (members.length >= turboConcurrency) differences.push(`turbo runs only ${turboConcurrency} tasks at a time`)
    for (const need of task.dependsOn) {
      // `^build` is the task `build` of the packages that a workspace depends on.
      const [name, suffix] = need.startsWith("^") ? [need.slice(1), "^..."] : [need, ""]
      const only = chosen.map((member) => quoted(`--filter=${member.name}${suffix}`))
      const why = `turbo.json has it wait for "${need}"`
      if (name === script || name.includes("#") || chosen.some((member) => !member.name)) differences.push(why)
      else jobs.push({ name, line: [wrapper ?? [], "turbo run", quoted(name), only].flat().join(" "), why })
    }
  }
  // These variables say where and by what a script was started.
  const caller = /\b(?:INIT_CWD|TURBO_\w+)\b/.exec(members.map((each) => scriptOf(each, script)).join("\n"))
  if (caller) differences.push(`a workspace's script reads ${caller[0]}`)
  return { members, env, wrapper, jobs, differences: [...differences, ...settingsDifferences(repo, members)] }
}

/** Why a split is not certainly the same as its root script, unless it is. */
export const obstacleOf = ({ wrapper, jobs, differences }: Split): string | undefined =>
  jobs[0]?.why ?? (wrapper && "dotenv gives it variables") ?? differences[0]

const folderFlags: Readonly<Record<string, string>> = { npm: "--prefix", pnpm: "--dir", yarn: "--cwd", bun: "--cwd" }

/** The command line that runs a workspace's script from the root, whose env files `wrapper` reads. */
export const wrappedLine = ({ root, manager }: Monorepo, wrapper: string, member: Package, script: string): string => {
  const folder = quoted(`${folderFlags[manager]}=${relative(root.folder, member.folder)}`)
  return `${wrapper} ${manager} ${folder} run ${quoted(script)}`
}
