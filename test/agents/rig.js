// One agent on a daemon of its own, with a mock model, driven through the built command.
import { execFile, execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, vi } from "vitest"
import { prepare } from "./agents.js"
import { startModel } from "./model.js"
import { isOffline } from "../support/offline.js"

export const bin = join(import.meta.dirname, "../../packages/cli/dist/ptyard.js")

export const openRig = async (agent) => {
  if (!isOffline()) throw new Error("the agents run only without a network: use npm run test:agents")
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ptyard-agents-")))
  const base = { PATH: process.env.PATH, LANG: "C.UTF-8", HOME: root, PTYARD_HOME: join(root, "ptyard") }
  const model = await startModel()

  const start = (args, options = {}) => {
    let child
    const done = new Promise((resolve) => {
      const all = { cwd: root, maxBuffer: Infinity, ...options, env: { ...base, ...options.env } }
      child = execFile(process.execPath, [bin, ...args], all, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? error?.signal ?? 0, stdout: stdout.replace(/\n$/, ""), stderr }),
      )
    })
    return { child, done }
  }
  const run = (...args) => start(args).done
  const ok = async (...args) => {
    const { code, stdout, stderr } = await run(...args)
    expect(code, `ptyard ${args.join(" ")}: ${stderr}`).toBe(0)
    return stdout
  }
  const info = async (name = "it") => JSON.parse(await ok("ls", "--json")).find((each) => each.name === name)
  /** How the last agent was started. */
  let launched
  const startSession = async (name, size, argv) => {
    const { code, stderr } = await start(["start", "-n", name, "--size", size, "--", ...argv], launched).done
    expect(code, stderr).toBe(0)
  }

  return {
    model,
    start,
    run,
    ok,
    info,
    ask: (...args) => run("ask", "it", "--timeout", "150s", ...args),
    /** Waits until the session's info has these parts. */
    reaches: (parts, name) =>
      vi.waitFor(async () => expect(await info(name)).toMatchObject(parts), { timeout: 60_000, interval: 400 }),
    shows: (regex) => ok("wait", "it", "--screen", "--regex", regex, "--timeout", "60s"),

    /** Presses Enter until the dialog has gone. Claude Code ignores keys in the first second of a dialog. */
    acceptDialog: () =>
      vi.waitFor(
        async () => {
          await ok("keys", "it", "Enter")
          await ok("wait", "it", "--activity", "working,done,idle", "--timeout", "2s")
        },
        { timeout: 60_000 },
      ),

    /** Starts the agent as the session `it`, in a fresh home and project. */
    async launch(size, { signedIn = true, args = [] } = {}) {
      if (launched) await run("rm", "other", "it", "--shared")
      const home = mkdtempSync(join(root, "home-"))
      const cwd = join(home, "project")
      mkdirSync(cwd)
      writeFileSync(join(cwd, "notes.md"), "Some notes.\n")
      writeFileSync(join(home, ".profile"), `PATH=${base.PATH}\n`)
      // Codex asks for trust only in a repository.
      execFileSync("git", ["init", "--quiet"], { cwd, env: base })
      const { argv, env } = prepare(agent, home, signedIn ? model.url : undefined)
      launched = { cwd, env, argv }
      await startSession("it", size, [...argv, ...args])
    },

    /** Starts the agent again in the same home and project, with a prompt, by hand in the shell of a session `other`. */
    async launchInShell(prompt) {
      await startSession("other", "80x24", ["bash"])
      await ok("wait", "other", "--activity", "idle")
      await ok("send", "other", [...launched.argv, ...agent.promptFlags, `"${prompt}"`].join(" "), "--enter")
    },

    async close() {
      await run("daemon", "stop")
      model.close()
      rmSync(root, { recursive: true, force: true, maxRetries: 3 })
    },
  }
}
