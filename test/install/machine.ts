// A stranger's machine: Node, npm, git and a shell, with no pnpm and no compiler.
import { execFile, execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"

const root = join(import.meta.dirname, "../..")

const output = (command, ...args) => execFileSync(command, args, { cwd: root, encoding: "utf8" }).trim()
const which = (name) => output("sh", "-c", 'command -v "$0"', name)

/** What npm, git, ptyard and the checks run. Nothing else is on PATH. */
const programs = "npm npx git sh bash env awk basename cat date dirname ps readlink sed sleep uname".split(" ")

/** What `npm run` and the test runner add to the user's own environment. */
const ours = /^(npm_(?!config_(registry|cache|userconfig|cafile|.*proxy))|PTYARD_|VITEST|NODE_(ENV|PATH)$|CI$|GIT_)/i

/** The shell integration, which both the command and the library must bring. */
export const shellScripts = [
  "marks.bash",
  "marks.fish",
  "marks.sh",
  "marks.zsh",
  "path.sh",
  "start.bash",
  "zsh/.zshenv",
].map((name) => `shell/${name}`)

export const makeMachine = async () => {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "ptyard-install-")))
  const folder = (name) => {
    mkdirSync(join(top, name), { recursive: true })
    return join(top, name)
  }

  const bin = folder("bin")
  for (const name of programs) symlinkSync(which(name), join(bin, name))
  symlinkSync(process.execPath, join(bin, "node"))
  // Link to Python's real executable: the `python3` on PATH may be a version manager's script.
  symlinkSync(output("python3", "-c", "import sys; print(sys.executable)"), join(bin, "python3"))

  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !ours.test(key))),
    PATH: bin,
    SHELL: "/bin/sh",
    // Whatever npm takes to be global stays in here.
    npm_config_prefix: folder("prefix"),
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
    npm_config_prefer_offline: "true",
  }

  /** Runs a program that must succeed. */
  const run = (cwd, [command, ...args], extra = {}) =>
    promisify(execFile)(command, args, { cwd, env: { ...env, ...extra }, maxBuffer: Infinity }).catch((error) => {
      throw new Error(`${error.message}\n${error.stdout}`)
    })

  // A repository of the files here as they are now, so that changes need not be committed to be checked.
  const repository = folder("repository")
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
  const git = ["git", ...author, "--git-dir", repository, "--work-tree", root]
  await run(repository, ["git", "init", "--bare"])
  await run(root, [...git, "add", "--all"])
  await run(root, [...git, "commit", "--message", "Snapshot"])

  const clone = async (name) => {
    await run(folder(name), ["git", "clone", repository, "."])
    return folder(name)
  }

  const newProject = (name) => {
    writeFileSync(join(folder(name), "package.json"), JSON.stringify({ private: true, type: "module" }))
    return folder(name)
  }

  const pack = async (cwd) => {
    const { stdout } = await run(cwd, ["npm", "pack", "--json", "--pack-destination", folder("tarballs")])
    const [{ filename, files }] = JSON.parse(stdout)
    return { tarball: join(folder("tarballs"), filename), files: files.map(({ path }) => path).sort() }
  }

  const remove = () => rmSync(top, { recursive: true, force: true })
  return { env, folder, run, repository, clone, newProject, pack, remove }
}
