// Hands a caller's inheritance down to a child. The umask and the limit tag are set on this process for the duration of
// the fork. Other limits cannot be: a limit on memory, files or processor time would bring this process down. So where
// a limit, the priority or the processors differ from this process's, the system's tool for that setting (`prlimit`,
// `nice`, `taskset`) is run first, and replaces itself with the program.
import { getPriority, setPriority } from "node:os"
import type { Inheritance } from "../domain/basics.ts"
import type { Launch } from "../domain/program.ts"
import { ownCpus } from "./caller.ts"
import { libc } from "./libc.ts"
import { withLimitTag } from "./limit-tag.ts"
import { type Bounds, ownLimits, type Resource, resources } from "./limits.ts"
import { hasProc, systemTool } from "./platform.ts"

/** The words to put before a command line to apply a setting, and descriptions of what could not be applied. */
interface Step {
  readonly prefix: ReadonlyArray<string>
  readonly withheld: ReadonlyArray<string>
}

const nothing: Step = { prefix: [], withheld: [] }

const shown = (bound: number, unit = 1) => (bound === Infinity ? "unlimited" : `${Math.floor(bound / unit)}`)

const withTool = (name: string, what: string, args: ReadonlyArray<string>): Step => {
  const tool = systemTool(name)
  return tool ? { prefix: [tool, ...args], withheld: [] } : { prefix: [], withheld: [`${what} (there is no ${name})`] }
}

const priorityStep = (nice: number | undefined): Step => {
  if (nice === undefined) return nothing
  try {
    if (nice < getPriority()) setPriority(nice)
  } catch {
    return { prefix: [], withheld: [`nice ${nice} (it has ${getPriority()})`] }
  }
  const more = nice - getPriority()
  return more === 0 ? nothing : withTool("nice", `nice ${nice}`, ["-n", `${more}`, "--"])
}

const cpusStep = (cpus: string | undefined): Step =>
  cpus === undefined || cpus === ownCpus() ? nothing : withTool("taskset", `the processors ${cpus}`, ["-c", cpus])

type Change = Resource & Bounds

const ulimitLines = ({ ulimit: [letters, unit] = ["", 1], soft, hard }: Change) =>
  [`-S -@ ${shown(soft, unit)}`, `-H -@ ${shown(hard, unit)}`].flatMap((words) => {
    const tries = Array.from(letters, (letter) => `ulimit ${words.replace("@", letter)}`)
    return tries.length === 0 ? [] : tries.join(" 2>/dev/null || ")
  })

/** `prlimit` is preferred, because a shell tidies the environment that it passes on. */
const limitsPrefix = (changes: ReadonlyArray<Change>) => {
  const prlimit = hasProc() && systemTool("prlimit")
  if (prlimit)
    return [prlimit, ...changes.map(({ name, soft, hard }) => `--${name}=${shown(soft)}:${shown(hard)}`), "--"]
  return ["/bin/sh", "-c", [...changes.flatMap(ulimitLines), 'exec "$@"'].join("\n"), "sh"]
}

const limitsStep = (wanted: Inheritance["limits"] = {}): Step => {
  const own = ownLimits()
  const withheld: Array<string> = []
  const changes = resources.flatMap((resource) => {
    const { name, number } = resource
    const [soft, hard] = wanted[name]?.map((bound) => bound ?? Infinity) ?? []
    let ours = own[name]
    if (!ours || soft === undefined || hard === undefined) return []
    // A privileged process can undo the hard limit that it was started under.
    const raised = { soft: ours.soft === ours.hard ? hard : ours.soft, hard }
    if (hard > ours.hard && hasProc() && libc("limits")?.setLimit(number, raised)) ours = raised
    if (soft > ours.hard) withheld.push(`the limit ${name}=${shown(soft)} (it has ${shown(ours.hard)})`)
    const given = { soft: Math.min(soft, hard, ours.hard), hard: Math.min(hard, ours.hard) }
    return given.soft === ours.soft && given.hard === ours.hard ? [] : { ...resource, ...given }
  })
  return { prefix: changes.length === 0 ? [] : limitsPrefix(changes), withheld }
}

/** Calls `action`, whose files and children get this umask. */
export const withUmask = <A>(umask: number | undefined, action: () => A): A => {
  // A worker thread may read the umask, but not set it.
  if (umask === undefined || umask === process.umask()) return action()
  const own = process.umask(umask)
  try {
    return action()
  } finally {
    process.umask(own)
  }
}

/**
 * Has `spawn` start a program as its caller would have, as a member of the tree `tag`. `withheld` names what the
 * program could not be given: only a privileged process can lift a hard limit, or raise a priority.
 */
export const spawnWithLimits = <Child>(
  launch: Launch,
  tag: string,
  spawn: (launch: Launch) => Child,
): { readonly child: Child; readonly withheld: ReadonlyArray<string> } => {
  const { umask, nice, cpus, limits } = launch.inherit ?? {}
  const steps = [priorityStep(nice), cpusStep(cpus), limitsStep(limits)]
  const [command = "", ...args] = [...steps.flatMap(({ prefix }) => prefix), launch.command, ...launch.args]
  const child = withUmask(umask, () => withLimitTag(tag, () => spawn({ ...launch, command, args })))
  return { child, withheld: steps.flatMap(({ withheld }) => withheld) }
}
