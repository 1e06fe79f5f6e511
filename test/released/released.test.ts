// What write.js recorded of each release still holds. Its programs run with the manual's, and its home in `home.e2e`.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { makeCli } from "../support/cli.ts"
import { publicNames } from "./names.js"
import { runScript } from "./script.js"

const root = join(import.meta.dirname, "../..")
const fixtures = join(import.meta.dirname, "fixtures")

describe.for(readdirSync(fixtures))("release %s", (version) => {
  const recorded = (name) => JSON.parse(readFileSync(join(fixtures, version, name), "utf8"))

  test("none of its exports, commands, flags, routes, tools and fields is gone", () => {
    const now = publicNames(root)
    const gone = recorded("names.json").flatMap(([subject, parts]) =>
      now[subject] ? parts.filter((part) => !now[subject].includes(part)).map((part) => `${subject} ${part}`) : subject,
    )
    expect(gone).toEqual([])
  })

  test("a script gets the same exit codes and text as it did, and JSON that has only gained fields", () => {
    const script = recorded("script.json")
    const commands = script.map(({ command }) => command)
    expect(runScript(root, commands, makeCli())).toMatchObject(script)
  }, 300_000)
})
