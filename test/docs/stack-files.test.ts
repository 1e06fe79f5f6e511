import { StackFile } from "@ptyard/core/stack"
import { Effect } from "effect"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { tempFolder } from "../support/system.ts"
import { allBlocks } from "./pages.ts"

const samples = [
  ...allBlocks("yaml")
    .filter(({ text }) => /^(processes|procs):/m.test(text))
    .map((block) => ({ ...block, file: "stack.yaml" })),
  ...allBlocks("procfile").map((block) => ({ ...block, file: "Procfile" })),
]

const valuesOf = (text, key) => [...text.matchAll(new RegExp(`\\b${key}: ([\\w./-]+)`, "g"))].map(([, value]) => value)

test("the manual has a stack file", () => expect(samples).not.toEqual([]))

test.for(samples)("the stack file at $where loads", async ({ text, file }) => {
  // The project that the sample speaks of.
  const folder = tempFolder()
  for (const cwd of valuesOf(text, "cwd")) mkdirSync(join(folder, cwd), { recursive: true })
  for (const envFile of valuesOf(text, "envFile")) writeFileSync(join(folder, envFile), "")
  writeFileSync(join(folder, file), text)

  const { stack, warnings } = await Effect.runPromise(StackFile.load(join(folder, file)))
  expect(stack.processes).not.toEqual([])
  expect(warnings.filter((warning) => !/\.watch: .* does not exist/.test(warning))).toEqual([])
})
