// A project's folder, and the built command in it.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"

/** Writes `files` into the folder of a `makeCli`. Content that is not text is written as JSON. */
export const makeProject = (cli, files) => {
  const path = (name) => join(cli.cwd, name)
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true })
    writeFileSync(path(name), typeof content === "string" ? content : JSON.stringify(content), { mode: 0o755 })
  }
  for (const [name, content] of Object.entries(files)) write(name, content)
  const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "")
  /** Runs the command in a subfolder, as a shell that has gone there does. */
  const at = (folder, ...args) => cli.run(args, { cwd: path(folder), env: { PWD: path(folder) } })
  return { ...cli, path, write, read, at }
}
