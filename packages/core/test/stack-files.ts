import { StackFile } from "@ptyard/core/stack"
import { Effect } from "effect"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { tempFolder } from "../../../test/support/system.ts"

/** Writes files into a new folder, and loads those `named` (default: the first). Messages come without the folder. */
export const load = (files, env = {}, named = Object.keys(files).slice(0, 1)) => {
  const folder = tempFolder()
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  const [path = folder, ...overrides] = named.map((name) => join(folder, name))
  const short = (text) => text.replaceAll(`${folder}/`, "")
  return Effect.runSync(
    Effect.match(StackFile.load(path, { env, overrides }), {
      onFailure: ({ message }) => ({ error: short(message) }),
      onSuccess: ({ stack, warnings }) => ({
        stack,
        folder,
        warnings: warnings.map(short),
        of: Object.fromEntries(stack.processes.map((each) => [each.name, each])),
      }),
    }),
  )
}
