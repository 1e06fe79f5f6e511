import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { expect, it } from "vitest"
import { tempFolder } from "../../support/system.ts"

const root = join(import.meta.dirname, "../../..")

// The checkout is installed by pnpm, so koffi is behind a link, and finds its addon only from its real folder.
it("loads its system calls in a program whose last stat was of a pipe", () => {
  const pipe = join(tempFolder(), "pipe")
  execFileSync("mkfifo", [pipe])
  const program = `
    import { statSync } from "node:fs"
    const [dist, pipe] = process.argv.slice(1)
    const { tryAbilities } = await import(dist + "/process/libc.js")
    statSync(pipe)
    console.log(tryAbilities().unavailable ?? "loaded")`
  const args = ["--input-type=module", "-e", program, join(root, "packages/core/dist"), pipe]
  // The NODE_PATH that pnpm gives to vitest would lead to the addon too.
  expect(execFileSync(process.execPath, args, { encoding: "utf8", env: {} })).toBe("loaded\n")
})
