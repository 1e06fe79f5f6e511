// Finds the records of the agent that is in the foreground of a terminal.
import { readlinkSync } from "node:fs"
import { homedir } from "node:os"
import { resolve } from "node:path"
import { realPathOrSelf } from "../../process/folders.ts"
import { hasProc, kernelFile, readOrEmpty } from "../../process/platform.ts"
import type { ProcessRow } from "../../process/row.ts"
import { folderFromLsof } from "../../process/sampler.ts"
import { scanProcesses } from "../../process/table.ts"
import { outputOf } from "../../process/tool.ts"
import { claude } from "./claude.ts"
import { codex } from "./codex.ts"
import { agentIn, conversationIn } from "./command-line.ts"
import type { AgentProcess, Format, Records } from "./format.ts"
import { gemini } from "./gemini.ts"
import { opencode } from "./opencode.ts"

const formats: ReadonlyMap<string, Format> = new Map(Object.entries({ claude, codex, gemini, opencode }))

/**
 * A process's environment as `NAME=value`. `ps` prints the variables after the command line, with only blanks between
 * them.
 */
const variablesOf = async (pid: number) => {
  if (hasProc()) return kernelFile(`/proc/${pid}/environ`).split("\0")
  const flags = process.platform === "darwin" ? "-wwE" : "wwe"
  return (await outputOf("ps", [flags, "-o", "command=", "-p", `${pid}`])).trim().split(/ (?=\w+=)/)
}

const describe = async ({ pid, argv: readArgv }: ProcessRow, agent: string): Promise<AgentProcess> => {
  const argv = readArgv()
  const pairs = (await variablesOf(pid)).map((each) => /^(\w+)=(.*)$/s.exec(each))
  const env = Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1]!, pair[2]!]] : [])))
  const cwd = (hasProc() ? readOrEmpty(() => readlinkSync(`/proc/${pid}/cwd`)) : await folderFromLsof(pid)) || "/"
  const named = argv.slice(1).map((word) => resolve(cwd, word.replace(/^--\w+=/, "")))
  const folders = [...new Set([cwd, ...named].flatMap((path) => [path, realPathOrSelf(path)]))]
  return { pid, isAgent: agentIn(argv)?.agent === agent, argv, env, home: env.HOME || homedir(), cwd, folders }
}

export interface Located extends Records {
  /** The conversation that the agent was started in, if its command line says. */
  readonly named: string | undefined
}

/** The records of the agent in a process group. It throws if none can be found. */
export const locateRecords = async (agent: string, group: number | undefined): Promise<Located> => {
  const format = formats.get(agent)
  const all = group === undefined ? [] : (await scanProcesses()).byPid.values()
  const members = [...all].filter((row) => row.group === group)
  const depthOf = (row: ProcessRow): number => {
    const parent = members.find(({ pid }) => pid === row.parent)
    return parent ? 1 + depthOf(parent) : 0
  }
  // An agent may run another agent as a tool, so the outermost process comes first.
  for (const row of members.sort((a, b) => depthOf(a) - depthOf(b))) {
    const records = await format?.(await describe(row, agent))
    if (records) return { ...records, named: conversationIn(row.argv()) }
  }
  throw new Error("none was found on the session's machine")
}
