import { expect, test } from "vitest"
import { readExports } from "./exports.ts"

test.for(readExports().entries)("every export of $name has a doc comment", ({ exports }) => {
  expect(exports).not.toEqual([])
  expect(exports.filter(({ documented }) => !documented).map(({ name }) => name)).toEqual([])
})
