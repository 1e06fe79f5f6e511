import { spawnSync } from "node:child_process"
import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"

/** Fields of JSON that differ from run to run. Only their type is compared. */
const varying = /^(id|pid|time|startedAt|endedAt|cwd|folder|files|file|home|socket|version|protocol|\w+(Ms|Pid))$/

const comparable = (stdout) => {
  const text = stdout.replace(/pty_[0-9a-f]+/g, "pty_ID")
  if (!/^[[{]/.test(text)) return text
  const documents = text.trim().split(/\n(?=[[{])/)
  return documents.map((each) => JSON.parse(each, (key, value) => (varying.test(key) ? typeof value : value)))
}

/** Runs shell commands in turn, with a checkout's built command on the PATH, and gives what a script could see of each. */
export const runScript = (checkout, commands, { cwd, env }) => {
  const bin = join(cwd, "bin")
  mkdirSync(bin)
  symlinkSync(join(checkout, "packages/cli/dist/ptyard.js"), join(bin, "ptyard"))
  const options = { cwd, env: { ...env, PATH: `${bin}:${env.PATH}` }, encoding: "utf8", timeout: 60_000 }
  return commands.map((command) => {
    const { status, stdout } = spawnSync("sh", ["-c", command], options)
    return { command, status, stdout: comparable(stdout) }
  })
}
