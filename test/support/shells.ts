// Real shells, each with a home folder of its own.
import { Session } from "@ptyard/core"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { tempFolder } from "./system.ts"

/** A home with these files in it. fish would otherwise spend seconds on reading manuals. */
export const homeWith = (files = {}) => {
  const home = tempFolder()
  const all = { ".local/share/fish/generated_completions/.keep": "", ".zshrc": "", ...files }
  for (const [name, text] of Object.entries(all)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), text)
  }
  return home
}

export const spawnShell = ([command, ...args], { home = homeWith(), env = {}, ...request } = {}) =>
  Session.spawn({
    command,
    args,
    cwd: home,
    baseEnv: { HOME: home, PATH: process.env.PATH, LANG: "C.UTF-8", ...env },
    ...request,
  })
