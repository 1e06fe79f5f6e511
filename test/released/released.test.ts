// What write.js recorded of the last release still holds. Its manual's programs run with today's, in test/docs.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeCli } from "../support/cli.ts"
import { runScript } from "./script.js"

const root = join(import.meta.dirname, "../..")
const fixtures = join(import.meta.dirname, "fixtures")

test.for(readdirSync(fixtures))(
  "a script for %s gets the same exit codes and text as it did, and JSON that has only gained fields",
  { timeout: 300_000 },
  (version) => {
    const script = JSON.parse(readFileSync(join(fixtures, version, "script.json"), "utf8"))
    const commands = script.map(({ command }) => command)
    expect(runScript(root, commands, makeCli())).toMatchObject(script)
  },
)
