import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { readViewerState, writeViewerState } from "./viewer-state.ts"

test("the place is kept on a machine where no daemon has made the home", () => {
  const folder = mkdtempSync(join(tmpdir(), "ptyard-test-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, "home", "viewer.json")
  writeViewerState(path, { hidesList: true })
  expect(readViewerState(path)).toEqual({ hidesList: true })
})

test("the one layout of 0.2.0 becomes that of all workspaces, and stays when another is saved", () => {
  const folder = mkdtempSync(join(tmpdir(), "ptyard-test-"))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const path = join(folder, "viewer.json")
  const layout = { split: { axis: "x", share: 0.4, parts: [{ id: "a" }, { id: "b" }] }, focused: "b" }
  writeFileSync(path, JSON.stringify({ attached: "a", ...layout, hidesList: true }))
  expect(readViewerState(path)).toEqual({ attached: "a", hidesList: true, layouts: { "*": layout } })
  writeViewerState(path, { layouts: { ":/shop": { focused: "c" } } })
  expect(readViewerState(path).layouts).toEqual({ "*": layout, ":/shop": { focused: "c" } })
  writeViewerState(path, { layouts: { "*": { focused: "a" } } })
  expect(readViewerState(path).layouts["*"]).toEqual({ focused: "a" })
})
