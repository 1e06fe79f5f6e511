// Tests a real interactive command, `git add --patch`. Run it with `npx vitest run --root examples`.
import { launch } from "@ptyard/core/promise"
import "@ptyard/core/vitest"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"

test("git add --patch stages only the change that is agreed to", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "git-add-"))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const env = { PS1: "$ ", GIT_CONFIG_GLOBAL: "/dev/null", GIT_PAGER: "cat", LC_ALL: "C" }
  const shell = await launch({ command: "bash", args: ["--norc"], cwd, env })
  onTestFinished(() => shell.close())
  await shell.exec("git init --quiet && echo old | tee a b && git add . && echo new | tee a b")

  await shell.send("git add --patch", { enter: true })
  await expect(shell).toShow(/a\/a[^]*Stage this hunk/)
  await shell.send("y", { enter: true })
  await expect(shell).toShow(/a\/b[^]*Stage this hunk/)
  await shell.send("n", { enter: true })

  expect(await shell.exec("git diff --name-only")).toMatchObject({ output: "b\n", exitCode: 0 })

  await shell.send("clear; git status --short", { enter: true })
  await expect(shell).toShow("AM b\n$")
  expect(await shell.screen()).toMatchInlineSnapshot(`
    ┌── 80x24
    │ A  a
    │ AM b
    │ $
    └──
  `)
})
