import { mkdtempSync, rmSync } from "node:fs"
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
