import { launch } from "@ptyard/core/promise"
import { expect, it, onTestFinished } from "vitest"
import { fromPs, readForeground } from "../../packages/core/src/process/foreground.ts"

it("ps names the same foreground as this platform's own way", async () => {
  const shell = await launch({ command: "bash", args: ["--norc"] })
  onTestFinished(() => shell.close())
  await shell.send("sleep 600", { enter: true })
  const { pid } = await shell.info()
  await expect.poll(async () => (await fromPs(pid)).argv).toEqual(["sleep", "600"])
  expect(await readForeground(pid)).toEqual(await fromPs(pid))
})
