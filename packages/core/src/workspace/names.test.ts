import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { tempFolder } from "../../../../test/support/system.ts"
import { makeWorkspaceNames } from "./names.ts"

test("a workspace whose folder's name is taken gets more of its path, and keeps that name", () => {
  const root = tempFolder()
  const [first, second, third, plain] = ["a/shop", "b/shop", "c/b/shop", "a/default"].map((path) => join(root, path))
  for (const folder of [first, second, third, plain]) mkdirSync(folder, { recursive: true })
  const claims = join(root, "workspaces")
  const names = ["shop", "shop@b", "shop@c-b", "default@a", "default"]
  expect([first, second, third, plain, null].map(makeWorkspaceNames(claims))).toEqual(names)

  rmSync(first, { recursive: true })
  const later = makeWorkspaceNames(claims)
  expect([third, second].map(later)).toEqual(["shop@c-b", "shop@b"])
  expect(later(join(root, "new/shop"))).toBe("shop")
})

test("without a folder for claims, names are still unique", () => {
  expect(["/a/shop", "/b/shop", "/a/shop", "/"].map(makeWorkspaceNames("/no/such/home"))).toEqual([
    "shop",
    "shop@b",
    "shop",
    "root",
  ])
})
